import { statSync } from 'node:fs';
import { Command } from 'commander';
import type { Stepwell, WorkflowInfo } from '../../client/stepwell.ts';
import { noteDiagnostics } from '../exit.ts';
import { type FollowFlags, follow, withFollowFlags } from '../follow.ts';
import { type RequestFlags, requestOf, withRequestFlags } from '../request.ts';
import { withSession } from '../session.ts';

export const command: Command = withFollowFlags(withRequestFlags(new Command('run')))
  .description('run a workflow until its turn ends or waits')
  .argument('<workflow>', 'a file, or the name of a pushed workflow')
  .option('--id <id>', 'the id of the run; the same id and request give the same run')
  .action((target: string, flags: RequestFlags & FollowFlags & { id?: string }) =>
    withSession(command, async (session) => {
      const request = await requestOf(flags, session.config);
      const workflow = await workflowOf(session.stepwell, target);
      await follow(session, flags, { act: () => session.stepwell.runs.start(workflow, { ...request, id: flags.id }) });
    }),
  );

/** Checks and stages a file. Anything else names a pushed workflow. */
export async function workflowOf(stepwell: Stepwell, target: string): Promise<string | WorkflowInfo> {
  if (!/[/\\]|\.ya?ml$/i.test(target) && !statSync(target, { throwIfNoEntry: false })?.isFile()) return target;
  const workflow = await stepwell.workflows.stage(target);
  await noteDiagnostics(workflow.warnings ?? []);
  return workflow;
}
