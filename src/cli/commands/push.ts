import { Command } from 'commander';
import { noteDiagnostics } from '../exit.ts';
import { withSession } from '../session.ts';
import { print, printJson } from '../terminal.ts';

export const command: Command = new Command('push')
  .description('check workflow files and make each the latest version of its workflow')
  .argument('<file...>')
  .action((files: string[]) =>
    withSession(command, async ({ stepwell, json }) => {
      const pushed = await stepwell.workflows.push(...files);
      await noteDiagnostics(pushed.flatMap(({ warnings }) => warnings ?? []));
      if (json) printJson(pushed);
      else for (const { name, id, version } of pushed) print(`Pushed ${name} (${id}), version ${version}`);
    }),
  );
