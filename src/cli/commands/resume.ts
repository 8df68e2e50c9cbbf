import { Command } from 'commander';
import type { RunHandle } from '../../client/stepwell.ts';
import { hasEnded } from '../../plan/run.ts';
import { follow } from '../follow.ts';
import { outOption } from '../out-folder.ts';
import { withSession } from '../session.ts';

export const command: Command = new Command('resume')
  .description('follow a run whose command was stopped or killed')
  .argument('<run>')
  .addOption(outOption())
  .action((id: string, flags: { out?: string }) =>
    withSession(command, async (session) => {
      const run = session.stepwell.runs.get(id);
      const act = async (): Promise<RunHandle> => {
        const { status } = await run.read();
        if (status !== 'created' && !hasEnded(status)) await session.stepwell.attach();
        return run;
      };
      await follow(session, flags, { earlier: run, act });
    }),
  );
