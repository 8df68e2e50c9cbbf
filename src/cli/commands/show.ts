import { Command } from 'commander';
import { describeError } from '../../client/run-state.ts';
import { asText } from '../../plan/json.ts';
import type { Run } from '../../plan/run.ts';
import { describeOutput, describeUsage } from '../describe.ts';
import { outOption, saveFiles } from '../out-folder.ts';
import { howToAnswer, scriptedNotice } from '../outcome.ts';
import { withSession } from '../session.ts';
import { print, printJson, table } from '../terminal.ts';

export const command: Command = new Command('show')
  .description('show one run')
  .argument('<run>')
  .addOption(outOption())
  .action((id: string, { out }: { out?: string }) =>
    withSession(command, async ({ stepwell, json }) => {
      const handle = stepwell.runs.get(id);
      const run = await handle.read();
      if (out !== undefined) await saveFiles(handle, run.files, out);
      if (json) printJson(run);
      else print(describeRun(run));
    }),
  );

function describeRun(run: Run): string {
  const facts = table([
    ['Run', run.id],
    ['Workflow', `${run.workflow.name}, version ${run.workflow.version}`],
    ['Status', `${run.status}${run.partial ? ', partial' : ''} (turn ${run.turn})`],
    ['Started', run.createdAt],
    ['Usage', describeUsage(run)],
    ['Input', asText(run.input)],
  ]);
  const sections = {
    Steps: table(
      Object.entries(run.steps).map(([name, { status, output }]) => [
        name,
        status,
        status === 'completed' ? asText(output) : '',
      ]),
    ),
    Hooks: table(Object.entries(run.hooks).map(([name, output]) => [name, asText(output)])),
    Files: table(run.files.map(({ filename, size, fileId }) => [filename, `${size} bytes`, fileId])),
    Waits: howToAnswer(run),
    Error: run.error && describeError(run.error),
    Output: run.status === 'completed' && describeOutput(run.output),
  };
  const shown = Object.entries(sections).map(([title, body]) => body && `${title}\n${body.replace(/^/gm, '  ')}`);
  return [facts, ...shown, run.scripted && scriptedNotice].filter(Boolean).join('\n\n');
}
