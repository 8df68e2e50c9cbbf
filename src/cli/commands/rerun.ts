import { Command } from 'commander';
import { type FollowFlags, follow, withFollowFlags } from '../follow.ts';
import { type ChoiceFlags, choicesOf, withChoiceFlags } from '../request.ts';
import { withSession } from '../session.ts';

export const command: Command = withFollowFlags(withChoiceFlags(new Command('rerun')))
  .description("start a new run that reuses a run's finished calls")
  .argument('<run>')
  .option('--from <step>', 'reuse only the calls before this step')
  .option('--latest', 'use the latest pushed version of the workflow')
  .action((id: string, flags: FollowFlags & ChoiceFlags & { from?: string; latest?: boolean }) =>
    withSession(command, async (session) => {
      const options = { from: flags.from, latest: flags.latest, ...choicesOf(flags, session.config) };
      await follow(session, flags, { act: () => session.stepwell.runs.get(id).rerun(options) });
    }),
  );
