import { Command } from 'commander';
import { counted } from '../describe.ts';
import { besideEach, pushBeside } from '../evals/beside.ts';
import { noteDiagnostics } from '../exit.ts';
import { withSession } from '../session.ts';
import { print, printJson } from '../terminal.ts';

export const command: Command = new Command('push')
  .description('make each file the latest version of its workflow, with the dataset and evaluators beside it')
  .argument('<file...>')
  .action((files: string[]) =>
    withSession(command, async ({ stepwell, json }) => {
      const suites = await besideEach(files);
      const workflows = await stepwell.workflows.push(...files);
      const pushed = await Promise.all(
        workflows.map(async (one, i) => ({ ...one, ...(await pushBeside(stepwell, one.name, suites[i])) })),
      );
      await noteDiagnostics(pushed.flatMap(({ warnings }) => warnings ?? []));
      if (json) return printJson(pushed);
      for (const { name, id, version, examples, evaluators } of pushed) {
        const counts = Object.entries({ example: examples, evaluator: evaluators }).map(([noun, count]) =>
          count ? `, ${counted(count, noun)}` : '',
        );
        print(`Pushed ${name} (${id}), version ${version}${counts.join('')}`);
      }
    }),
  );
