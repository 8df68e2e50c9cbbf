import { Command } from 'commander';
import { gatherPages } from '../../client/pages.ts';
import type { ExperimentHandle } from '../../evals/evaluations.ts';
import {
  followExperiment,
  prepareReports,
  type ReportFlags,
  reportExperiment,
  withReportFlags,
} from '../evals/follow.ts';
import { experimentsTable } from '../evals/tables.ts';
import { wholeNumber } from '../request.ts';
import { type Session, withSession } from '../session.ts';
import { note, print, printJson } from '../terminal.ts';

interface ListFlags {
  workflow?: string;
  limit: number;
}

export const command: Command = new Command('experiments')
  .description('list experiments, newest first, or act on one')
  .option('--workflow <name>', 'only the experiments of this workflow')
  .option('--limit <n>', 'the most to list', wholeNumber, 50)
  .exitOverride()
  .action((flags: ListFlags) => withSession(command, (session) => list(session, flags)));

async function list({ stepwell, json }: Session, { workflow, limit }: ListFlags): Promise<void> {
  const { items: found, next } = await gatherPages(
    (paging) => stepwell.experiments.list({ workflow, ...paging }),
    limit,
  );
  if (json) printJson(found);
  else if (found.length) print(experimentsTable(found));
  else note('There are no experiments to list. "stepwell eval" runs one.');
  if (next) note('There are more; raise --limit to see them.', 'dim');
}

function add(
  name: string,
  description: string,
  act: (session: Session, handle: ExperimentHandle, flags: ReportFlags) => Promise<void>,
): Command {
  return command
    .command(name)
    .description(description)
    .argument('<experiment>')
    .action((id: string, flags: ReportFlags) =>
      withSession(command, (session) => act(session, session.stepwell.experiments.get(id), flags), {
        anySettings: name !== 'resume',
      }),
    );
}

withReportFlags(
  add('show', "print an experiment's results", async ({ json }, handle, flags) => {
    prepareReports(flags);
    reportExperiment(await handle.read(), json, flags);
  }),
);

withReportFlags(
  add('resume', 'go on with an interrupted experiment', async (session, handle, flags) => {
    prepareReports(flags);
    await handle.resume();
    await followExperiment(session, handle, flags);
  }),
);

add('cancel', 'cancel an experiment and its runs', async ({ json }, handle) => {
  await handle.cancel();
  const progress = await handle.progress();
  if (json) printJson(progress);
  else print(`${handle.id} is ${progress.status}`);
});

add('delete', 'delete an experiment and its runs', async ({ json }, handle) => {
  await handle.delete();
  if (json) printJson({ id: handle.id, deleted: true });
  else print(`Deleted ${handle.id}`);
});
