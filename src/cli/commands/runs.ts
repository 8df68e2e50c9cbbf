import { Command, Option } from 'commander';
import { gatherPages } from '../../client/pages.ts';
import { type RunStatus, type RunSummary, runStatuses } from '../../plan/run.ts';
import { describeUsage } from '../describe.ts';
import { wholeNumber } from '../request.ts';
import { type Session, withSession } from '../session.ts';
import { note, print, printJson, table } from '../terminal.ts';

interface Flags {
  workflow?: string;
  status?: RunStatus;
  limit: number;
}

export const command: Command = new Command('runs')
  .description('list runs, newest first')
  .option('--workflow <name>', 'only the runs of this workflow')
  .addOption(new Option('--status <status>', 'only the runs with this status').choices(runStatuses))
  .option('--limit <n>', 'the most to list', wholeNumber, 50)
  .action((flags: Flags) => withSession(command, (session) => list(session, flags)));

async function list({ stepwell, json }: Session, { limit, ...filter }: Flags): Promise<void> {
  const { items: runs, next } = await gatherPages((paging) => stepwell.runs.list({ ...filter, ...paging }), limit);
  if (json) printJson(runs);
  else if (runs.length) print(table([['RUN', 'WORKFLOW', 'STATUS', 'STARTED', 'USAGE'], ...runs.map(rowOf)]));
  else note('There are no runs to list.');
  if (next) note('There are more; raise --limit to see them.', 'dim');
}

function rowOf(run: RunSummary): string[] {
  const status = [run.status, run.partial && 'partial', run.scripted && 'scripted'].filter(Boolean).join(', ');
  return [run.id, run.workflow.name, status, run.createdAt, describeUsage(run)];
}
