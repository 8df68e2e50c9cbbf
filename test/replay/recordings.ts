import { setTimeout as sleep } from 'node:timers/promises';
import { flow } from '../engine/scenarios.ts';
import { Reply } from '../support/stepwell.ts';

const judged = ({ response_format, offered, messages }) => {
  const schema = JSON.stringify(response_format ?? null);
  if (schema.includes('Done')) return { json: { Done: true, Score: 1, Feedback: '' } };
  if (schema.includes('label')) return { json: { label: 'b', confidence: 'high', reason: 'It is.' } };
  return offered.length && messages.at(-1).role !== 'tool' ? { calls: [['Get', { q: 1 }]] } : 'Text';
};

const callee =
  'name: double\ninputs: [{ name: n, type: number }]\nsteps: []\noutput: { twice: "{{ input.n | times: 2 }}" }';

/** Runs that between them use every kind of node and every lane. Each gives its run when it has ended or waits. */
export const recordings = {
  async conversation(sw) {
    sw.model.replies(judged);
    sw.http.on('/flaky', (_, count) => (count < 3 ? new Reply(503) : 'x'.repeat(20_000)));
    const run = await sw.run(
      flow(`
Workflow: Conversation
Output: Content
Operations: [{ Workflow: double }, { Agent: Helper, Instructions: Help., Operations: [Get] }]
Hooks: [{ Hook: Note, Steps: [{ ExecuteTool: N, Operations: [Post], Input: {} }] }]
Steps:
  - { ExecuteTool: Retried, Operations: [Flaky], Input: {}, Attempts: 2 }
  - DeliverResults
  - { Guard: Kept, Key: k, Step: { ExecuteTool: Both, Operations: [Get, Post], Input: {} } }
  - { Branch: B, Cases: [{ Case: Always, When: true, Steps: [{ WorkflowCall: C, Operations: [double], Input: { n: 2 } }] }] }
  - { Supervise: S, Operations: [Helper], Task: Go, Judge: Good?, Rounds: 2 }
  - { Repeat: R, Rounds: 3, Delay: PT0.05S, Steps: [{ Exit: X, When: { Equals: [{ Field: Round }, 2] } }] }
  - { Wait: Brief, Question: Anyone?, Timeout: PT0.05S, OnExhausted: { Return: null } }
  - { Wait: Asked, Question: Go on? }`),
      { input: 'Hello', callees: [callee] },
    );
    let current = run;
    while (current.waits[0]?.step !== 'Asked')
      current = await sleep(50).then(() => sw.client.runs.get(run.id).result());
    return sw.answer(current, true);
  },

  async lanes(sw) {
    sw.http.on('/post', ({ body }) => sleep(body.n === 21 ? 700 : 0, body));
    const items = (name, concurrency, count) =>
      `{ ForEach: ${name}, Items: ${JSON.stringify([...Array(count).keys()])}, Concurrency: ${concurrency}, Operations: [Post], Input: { n: { Field: Item } } }`;
    return sw.run(flow(`{ Workflow: Lanes, Steps: [${items('Wide', 6, 24)}, ${items('Chain', 1, 5)}] }`));
  },

  async waiting(sw) {
    const first = await sw.run(
      flow(`
Workflow: Waiting
Steps:
  - Scope: Capped
    Budget: { Calls: 2 }
    OnExhausted: Wait
    Steps: [{ ForEach: E, Items: [1, 2, 3, 4, 5], Concurrency: 3, Operations: [Get], Input: { n: { Field: Item } } }]`),
    );
    return sw.answer(first, {});
  },

  pipeline(sw) {
    sw.model.replies(judged);
    return sw.run(
      `
name: pipeline
inputs: [{ name: note, type: file }]
steps:
  - { name: read, type: ai.parse, with: { input: "{{ input.note }}" } }
  - { name: sort, type: ai.classify, with: { input: "{{ steps.read.output.text }}", labels: [{ name: a }, { name: b }] } }
  - { name: sheet, type: transform.json-to-xlsx, with: { columns: [{ key: a }], rows: [{ a: 1 }] } }
  - { name: inline, type: action.invoke-workflow, with: { workflow: double, input: { n: 1 } } }
  - { name: child, type: action.invoke-workflow, with: { workflow: double, input: { n: 2 }, execution: child } }
  - { name: pause, type: control.wait, duration: 20 }
  - { name: stop, type: control.fail, message: "Got {{ steps.child.output.twice }}" }`,
      { files: { note: { filename: 'note.txt', bytes: Buffer.from('A note') } }, callees: [callee] },
    );
  },

  async continued(sw) {
    await sw.stopWorker();
    await sw.startWorker({ handOverAfter: 1 });
    const run = await sw.run(
      flow(
        '{ Workflow: Continued, Steps: [{ ForEach: E, Items: [1, 2], Steps: [{ ModelCall: M }, { Wait: W, Question: Next? }] }] }',
      ),
    );
    return sw.answer(run, 1);
  },
};
