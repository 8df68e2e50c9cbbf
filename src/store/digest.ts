import { hash } from 'node:crypto';

/** 128 bits of SHA-256, in hex. */
export function digest(data: string | Uint8Array): string {
  return hash('sha256', data).slice(0, 32);
}

export function digestOf(value: unknown): string {
  return digest(JSON.stringify(value));
}
