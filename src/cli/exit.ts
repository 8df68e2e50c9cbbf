import { CommanderError } from 'commander';
import { ConfigError } from '../config/error.ts';
import type { Diagnostic } from '../language/index.ts';
import { messageOf } from '../plan/failure.ts';
import { Refusal } from '../plan/refusal.ts';
import { note, printJson } from './terminal.ts';

export const exitCodes = { done: 0, failed: 1, usage: 2, waiting: 3 } as const;

/** A mistake in a command's arguments. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

export async function noteDiagnostics(diagnostics: Diagnostic[]): Promise<void> {
  if (!diagnostics.length) return;
  const { formatDiagnostic } = await import('../language/index.ts');
  note(diagnostics.map(formatDiagnostic).join('\n\n'));
}

/** Says what went wrong, with no stack trace unless `STEPWELL_DEBUG` is set, and gives the exit code. */
export async function reportError(error: unknown, json: boolean): Promise<number> {
  if (error instanceof CommanderError && error.exitCode === 0) return exitCodes.done;
  const code = codeOf(error);
  const { diagnostics, problems } = Object(error) as { diagnostics?: Diagnostic[]; problems?: unknown[] };
  if (json) printJson({ error: { code, message: messageOf(error), problems, diagnostics } });
  if (diagnostics) await noteDiagnostics(diagnostics);
  else if (!(error instanceof CommanderError)) note(`error: ${messageOf(error)}`, 'red');
  if (process.env.STEPWELL_DEBUG && error instanceof Error) note(String(error.stack));
  return code === 'error' || code === 'unavailable' ? exitCodes.failed : exitCodes.usage;
}

function codeOf(error: unknown): string {
  if (error instanceof Refusal) return error.code;
  if (error instanceof ConfigError) return 'invalid_config';
  return error instanceof UsageError || error instanceof CommanderError ? 'bad_usage' : 'error';
}
