import type { Command } from 'commander';
import type { RunHandle } from '../client/stepwell.ts';
import { Refusal } from '../plan/refusal.ts';
import { hasEnded, type Run } from '../plan/run.ts';
import { isHosted } from '../worker/host/probe.ts';
import { UsageError } from './exit.ts';
import { LiveView } from './live-view.ts';
import { ensureOutFolder, outOption, saveFiles } from './out-folder.ts';
import { reportOutcome, shellWord } from './outcome.ts';
import { PlainProgress, type Progress } from './progress.ts';
import { askInPlace } from './question.ts';
import type { Session } from './session.ts';
import { note, print, printJson } from './terminal.ts';

export interface FollowFlags {
  detach?: boolean;
  out?: string;
}

/** Sets a run going. `earlier` is the run whose events so far are not news. */
export interface Action {
  earlier?: RunHandle;
  act(): Promise<RunHandle>;
}

export function withFollowFlags(command: Command): Command {
  return command
    .option('--detach', 'print the run id and return; needs "stepwell serve" or a worker')
    .addOption(outOption().conflicts('detach'));
}

/** Acts, then follows the run until its turn ends or waits, and reports it. */
export async function follow(session: Session, flags: FollowFlags, { earlier, act }: Action): Promise<void> {
  if (flags.detach) return detach(session, act);
  if (flags.out !== undefined) await ensureOutFolder(flags.out);
  const live = !session.json && process.stderr.isTTY && process.env.TERM !== 'dumb';
  const progress: Progress = live ? new LiveView(() => handle.read()) : new PlainProgress();
  let after = 0;
  for await (const event of earlier?.events() ?? []) {
    if (event.type === 'model.delta') continue;
    progress.recall(event);
    after = event.seq;
  }
  const handle: RunHandle = await unlessStopped(session.signal, act);
  if (!live) note(`Following ${handle.id}`);
  const resume = `stepwell resume ${shellWord(handle.id)}`;
  const watch = async (): Promise<Run> => {
    try {
      for await (const event of handle.events({ after, follow: true, deltas: live, signal: session.signal })) {
        if (event.type !== 'model.delta') after = event.seq;
        progress.show(event);
      }
    } finally {
      progress.settle();
    }
    session.signal.throwIfAborted();
    const run = await handle.read();
    if (run.status === 'created')
      throw new UsageError(`${run.id} has not been started, so there is nothing to follow.`);
    return run;
  };
  try {
    let run = await watch();
    const asks = live && process.stdin.isTTY;
    while (run.status === 'waiting' ? asks && (await answerInPlace(session, handle, run)) : !hasEnded(run.status)) {
      run = await watch();
    }
    if (flags.out !== undefined) await saveFiles(handle, run.files, flags.out);
    reportOutcome(run, session.json);
  } catch (error) {
    if (error instanceof Refusal && error.code === 'unavailable') {
      throw new Refusal(error.code, `${error.message}\n  ${resume}`);
    }
    if (!session.signal.aborted) throw error;
    if (session.json) printJson(await handle.read());
    note(`Stopped following. The run is kept:\n  ${resume}\n  stepwell cancel ${shellWord(handle.id)}`);
  }
}

/** Acting cannot be aborted and can take long, as when Temporal is installed, so Ctrl-C ends the command there. */
async function unlessStopped(signal: AbortSignal, act: Action['act']): Promise<RunHandle> {
  signal.throwIfAborted();
  const stop = (): never => {
    note('Stopped. If the request had gone through, "stepwell runs" lists the run and "stepwell resume" follows it.');
    process.exit();
  };
  signal.addEventListener('abort', stop);
  try {
    return await act();
  } finally {
    signal.removeEventListener('abort', stop);
  }
}

/** False if the person left the wait open. */
async function answerInPlace({ signal }: Session, handle: RunHandle, { waits: [wait] }: Run): Promise<boolean> {
  if (!wait) return false;
  const answer = await askInPlace(wait, signal);
  if (!answer) return false;
  try {
    await ('value' in answer ? handle.answer(answer.value, wait.id) : handle.decline(wait.id));
  } catch (error) {
    if (!(error instanceof Refusal) || error.code === 'unavailable') throw error;
    note(error.message, 'red');
  }
  return true;
}

async function detach({ stepwell, config, json }: Session, act: Action['act']): Promise<void> {
  // This command's own embedded worker does not count, since it ends with the command.
  const worked = config.url || config.temporal.address ? (await stepwell.attach()).hasWorker() : isHosted(config.home);
  if (!(await worked)) {
    throw new UsageError('--detach needs something that will work the run. Start "stepwell serve" or a worker first.');
  }
  const handle = await act();
  if (json) printJson(await handle.read());
  else print(handle.id);
}
