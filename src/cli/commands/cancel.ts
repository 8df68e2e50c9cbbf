import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import { hasEnded } from '../../plan/run.ts';
import { type Session, withSession } from '../session.ts';
import { print, printJson } from '../terminal.ts';

const patienceMs = 20_000;

export const command: Command = new Command('cancel')
  .description("end a run's turn, closing its calls in flight")
  .argument('<run>')
  .action((id: string) => withSession(command, (session) => cancel(session, id), { anySettings: true }));

async function cancel({ stepwell, json, signal }: Session, id: string): Promise<void> {
  const handle = stepwell.runs.get(id);
  await handle.cancel();
  const deadline = Date.now() + patienceMs;
  let run = await handle.read();
  while (!hasEnded(run.status) && Date.now() < deadline) {
    await sleep(50, undefined, { signal });
    run = await handle.read();
  }
  if (json) printJson(run);
  else if (run.status === 'cancelled') print(`${id} is cancelled.`);
  else if (hasEnded(run.status)) print(`${id} had already ended: ${run.status}.`);
  else print(`${id} will be cancelled when a worker takes it up.`);
}
