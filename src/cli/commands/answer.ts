import { Command, Option } from 'commander';
import { UsageError } from '../exit.ts';
import { type FollowFlags, follow, withFollowFlags } from '../follow.ts';
import { parseJson } from '../request.ts';
import { withSession } from '../session.ts';

interface Flags extends FollowFlags {
  wait?: string;
  value?: string;
  decline?: boolean;
}

export const command: Command = withFollowFlags(new Command('answer'))
  .description('answer a waiting run, and follow it')
  .argument('<run>')
  .option('--wait <id>', 'which wait, if several are open')
  .addOption(new Option('--value <json>', 'the answer').conflicts('decline'))
  .option('--decline', 'refuse to answer')
  .action(answer);

function answer(id: string, flags: Flags): Promise<void> {
  if (flags.value === undefined && !flags.decline) throw new UsageError('Give either --value JSON or --decline.');
  const value = flags.value === undefined ? undefined : parseJson('--value', flags.value);
  return withSession(command, async (session) => {
    const run = session.stepwell.runs.get(id);
    const send = (): Promise<void> => (value === undefined ? run.decline(flags.wait) : run.answer(value, flags.wait));
    await follow(session, flags, { earlier: run, act: () => send().then(() => run) });
  });
}
