import { Command } from 'commander';
import { type Session, withSession } from '../session.ts';
import { print, printJson } from '../terminal.ts';

export const command: Command = new Command('delete')
  .description('remove a run, with its history and files')
  .argument('<run>')
  .action((id: string) => withSession(command, (session) => remove(session, id), { anySettings: true }));

async function remove({ stepwell, json }: Session, id: string): Promise<void> {
  await stepwell.runs.get(id).delete();
  if (json) printJson({ id, deleted: true });
  else print(`${id} is deleted.`);
}
