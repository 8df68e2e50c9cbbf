import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { forkWorker } from '../chaos/cluster.ts';
import { http, set } from '../pipeline/steps.ts';
import { useStepwell } from '../support/stepwell.ts';
import { storeOf } from './databases.ts';
import { expectSoundLog, flow } from './scenarios.ts';
import { historyOf, temporalOf } from './temporal.ts';

const sw = useStepwell({ worker: false, config: { Ceilings: { LostTurnCheck: 'PT2S', FailedAttempts: 1 } } });

/** Runs a chain of quick calls to `/get`, whose worker is killed during the `nth` and replaced. */
async function loseAt(nth, workflow, meanwhile = () => {}) {
  const [{ name }] = await sw.push(workflow);
  const first = await forkWorker(sw);
  onTestFinished(() => Promise.all([first.kill(), sw.stopWorker()]));
  const killed = new Promise((resolve) => {
    sw.http.on('/get', (_, count) => (count === nth ? resolve(first.kill()) : count));
  });
  const id = randomUUID();
  const start = { workflowId: id, taskQueue: sw.config.temporal.taskQueue, args: [{}], workflowTaskTimeout: 2500 };
  const execution = await (await temporalOf(sw)).workflow.start(name, start);
  await killed;
  await meanwhile(execution);
  await sw.startWorker();
  return sw.client.runs.get(id).result();
}

test('the time that a template read, and a call has sent, stays the same when a task is lost', async () => {
  const steps = [
    ...['a', 'b', 'c', 'd'].map((name) => http(name, '/get')),
    set('stamp', { at: '{{ "now" | date: "%s%L" }}' }),
    http('send', '/get?at={{ steps.stamp.output.at }}'),
    http('last', '/get'),
  ];
  const run = await loseAt(6, {
    name: 'stamped',
    settings: { concurrency: 1 },
    steps,
    output: '{{ steps.stamp.output.at }}',
  });
  expect(run).toMatchObject({ status: 'completed', output: sw.http.requests[4].query.at });
});

test('a turn that is given up after a lost task ends the steps which that task had opened, and no others', async () => {
  const steps = [...'ABCDEFG'].map((name) => `{ ExecuteTool: ${name}, Operations: [Get] }`);
  const run = await loseAt(7, flow(`Steps: [${steps}]`));
  expect(run).toMatchObject({ status: 'unrecoverable', error: { code: 'turn_lost' } });
  expectSoundLog(await sw.events(run));
});

// On a busy machine the calls may not be quick, and then no task is lost.
test('a task that runs again keeps its course despite a new signal, and takes no outcome of another request', {
  retry: 2,
}, async () => {
  const steps = [...'abcdefgh'].map((name) => http(name, '/get'));
  const output = ['{{ steps.e.output.body }}', '{{ steps.f.output.body }}'].join();
  const run = await loseAt(7, { name: 'signalled', settings: { concurrency: 1 }, steps, output }, async (lost) => {
    await lost.signal('answer', { value: 1 });
    const { db } = await storeOf(sw);
    const row = db.updateTable('calls').where('run_id', '=', lost.workflowId).where('step', '=', '"f"');
    await row.set({ fingerprint: 'another' }).execute();
  });
  expect(run).toMatchObject({ status: 'completed', output: '5,8' });
  const events = await historyOf(sw, run);
  const signalled = events.findIndex((event) => event.workflowExecutionSignaledEventAttributes);
  const next = events
    .slice(signalled)
    .find((event) => event.markerRecordedEventAttributes ?? event.activityTaskScheduledEventAttributes);
  expect(next.markerRecordedEventAttributes).toBeTruthy();
});
