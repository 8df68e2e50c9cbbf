import { Command } from 'commander';
import type { RunEvent } from '../../plan/event.ts';
import { detailOf, stepOf } from '../describe.ts';
import { type Session, withSession } from '../session.ts';
import { oneLine, print, printJson } from '../terminal.ts';

export const command: Command = new Command('events')
  .description("list a run's events")
  .argument('<run>')
  .option('--follow', 'go on until the turn ends or waits')
  .action((id: string, { follow }: { follow?: boolean }) =>
    withSession(command, (session) => list(session, id, follow), { anySettings: true }),
  );

async function list({ stepwell, config, json, signal }: Session, id: string, follow?: boolean): Promise<void> {
  const events: RunEvent[] = [];
  const run = stepwell.runs.get(id);
  // With the embedded server, nothing works on a run unless the host is up.
  const needsHost = follow && !config.temporal.address && ['queued', 'running'].includes((await run.read()).status);
  if (needsHost) await stepwell.attach();
  for await (const event of run.events({ follow, signal })) {
    if (event.type === 'model.delta') continue;
    if (json) events.push(event);
    else print(lineOf(event));
  }
  if (json) printJson(events);
}

function lineOf(event: RunEvent): string {
  const about = oneLine([stepOf(event), detailOf(event)].filter(Boolean).join(': '), 400);
  return `${String(event.seq).padStart(4)}  ${event.time}  ${event.type.padEnd(19)}  ${about}`.trimEnd();
}
