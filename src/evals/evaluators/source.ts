import { readFileSync } from 'node:fs';
import type { Source } from '../../language/source.ts';
import { messageOf } from '../../plan/failure.ts';
import { Refusal } from '../../plan/refusal.ts';

/** An evaluators file, read from disk if it is given by its path. */
export function evaluatorsSource(file: string | Source): Source {
  if (typeof file !== 'string') return file;
  try {
    return { file, text: new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)) };
  } catch (error) {
    throw new Refusal('invalid_input', `The evaluators file ${file} cannot be read: ${messageOf(error)}.`);
  }
}
