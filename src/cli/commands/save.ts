import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command, Option } from 'commander';
import { readDataset } from '../../evals/datasets/source.ts';
import { messageOf } from '../../plan/failure.ts';
import { UsageError } from '../exit.ts';
import { withSession } from '../session.ts';
import { print, printJson } from '../terminal.ts';

export const command: Command = new Command('save')
  .description('save a finished run as an example that expects the same result')
  .argument('<run>')
  .argument('<name>', "the example's name")
  .option('--dataset <dir>', 'the dataset to add it to', 'dataset')
  .addOption(new Option('--push', "add it to the workflow's pushed dataset instead").conflicts('dataset'))
  .action((runId: string, name: string, { dataset, push }: { dataset: string; push?: boolean }) =>
    withSession(command, async ({ stepwell, json }) => {
      const zip = await stepwell.datasets.fromRun(runId, name);
      if (push) {
        const { workflow } = await stepwell.runs.get(runId).read();
        await stepwell.datasets.push(workflow.name, zip, { append: true });
        return json
          ? printJson({ name, workflow: workflow.name })
          : print(`Added ${name} to the dataset of ${workflow.name}`);
      }
      const path = write(join(dataset, 'examples'), name, zip);
      return json ? printJson({ name, path }) : print(`Saved ${path}`);
    }),
  );

function write(examples: string, name: string, zip: Uint8Array): string {
  const folder = join(examples, name);
  if (existsSync(folder)) throw new UsageError(`${folder} exists already. Remove it, or choose another name.`);
  try {
    for (const [path, bytes] of readDataset(zip)) {
      mkdirSync(dirname(join(examples, path)), { recursive: true });
      writeFileSync(join(examples, path), bytes, { flag: 'wx' });
    }
  } catch (error) {
    throw new UsageError(`${folder} cannot be written: ${messageOf(error)}.`);
  }
  return folder;
}
