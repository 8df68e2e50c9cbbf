import { existsSync } from 'node:fs';
import { Command } from 'commander';
import type { Stepwell } from '../../client/stepwell.ts';
import type { Config } from '../../config/config.ts';
import { type Compiled, compileFiles, deploymentOf, formatDiagnostic } from '../../language/index.ts';
import type { Plan } from '../../plan/plan.ts';
import { Refusal } from '../../plan/refusal.ts';
import { counted } from '../describe.ts';
import { exitCodes } from '../exit.ts';
import { configOf, type GlobalFlags, withSession } from '../session.ts';
import { print, printJson } from '../terminal.ts';

export const command: Command = new Command('validate')
  .description('check workflow files, with no server')
  .argument('<file...>')
  .action(validate);

async function validate(files: string[]): Promise<void> {
  const config = configOf(command);
  if (config.url === undefined) return report(files, await checkHere(files, config));
  await withSession(command, async ({ stepwell }) => report(files, await stepwell.workflows.check(...files)));
}

async function checkHere(files: string[], config: Config): Promise<Compiled> {
  let client: Promise<Stepwell> | undefined;
  // The store is opened only for a callee that is not in its caller's folder.
  const pushed = async (ref: string): Promise<Plan | undefined> => {
    if (!config.database && !existsSync(config.home)) return undefined;
    client ??= import('../../evals/connect.ts').then(({ connect }) => connect({ config }));
    try {
      return (await (await client).workflows.get(ref)).plan;
    } catch (error) {
      if (error instanceof Refusal && error.code === 'not_found') return undefined;
      throw error;
    }
  };
  const compiled = await compileFiles(files, { deployment: deploymentOf(config), pushed });
  await (await client)?.close();
  return compiled;
}

function report(files: string[], { diagnostics }: Pick<Compiled, 'diagnostics'>): void {
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  if (errors) process.exitCode = exitCodes.usage;
  const warnings = diagnostics.length > errors ? `, ${counted(diagnostics.length - errors, 'warning')}` : '';
  const summary = `Checked ${counted(files.length, 'file')}: ${counted(errors || 'no', 'error')}${warnings}.`;
  if (command.optsWithGlobals<GlobalFlags>().json) printJson({ diagnostics });
  else print([...diagnostics.map(formatDiagnostic), summary].join('\n\n'));
}
