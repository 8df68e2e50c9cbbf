#!/usr/bin/env node
import { exitCodes, reportError } from './exit.ts';
import { createProgram } from './program.ts';
import { flush } from './terminal.ts';

const words = process.argv.slice(2);

try {
  await (await createProgram(words)).parseAsync();
} catch (error) {
  process.exitCode = await reportError(error, words.includes('--json'));
}
await flush();
process.exit(process.exitCode ?? exitCodes.done);
