import { Command } from 'commander';
import { type FollowFlags, follow, withFollowFlags } from '../follow.ts';
import { type RequestFlags, requestOf, withRequestFlags } from '../request.ts';
import { withSession } from '../session.ts';

export const command: Command = withFollowFlags(withRequestFlags(new Command('send')))
  .description('open the next turn of a run, and follow it')
  .argument('<run>')
  .action((id: string, flags: RequestFlags & FollowFlags) =>
    withSession(command, async (session) => {
      const request = await requestOf(flags, session.config);
      const run = session.stepwell.runs.get(id);
      await follow(session, flags, { earlier: run, act: () => run.send(request).then(() => run) });
    }),
  );
