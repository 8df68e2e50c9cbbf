/** The wait that a response asks for, from its headers by lower-case name. */
export function retryAfter(headers: Record<string, string | undefined>): { retryAfterMs?: number } {
  const { 'retry-after-ms': exact, 'retry-after': value = '' } = headers;
  const standard = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  const ms = Number(exact) || standard;
  return Number.isFinite(ms) ? { retryAfterMs: Math.max(0, Math.ceil(ms)) } : {};
}
