import { expect, test } from 'vitest';
import { Reply } from '../support/stepwell.ts';
import { expectSoundLog, flow, scenarios } from './scenarios.ts';

const operations = `Operations: [{ Workflow: Sub }, { Workflow: Fine }, { Agent: Helper, Instructions: Help. }, { Agent: Steady, Instructions: Help., Model: mock/steady }]`;
const callees = [
  flow('{ Workflow: Sub, Steps: [{ ExecuteTool: T, Operations: [Flaky], Input: {} }] }'),
  flow('{ Workflow: Fine, Steps: [] }'),
];
const flaky = '{ ExecuteTool: T, Operations: [Flaky], Input: {} }';
const get = '{ ExecuteTool: T, Operations: [Get], Input: {} }';
const done = '{ Equals: [{ Field: Feed }, fine] }';
const all = ['Return', 'Wait', 'BestEffort'];

/** Each runs out while the mocks are broken, and finishes once they are mended. `broken` says how they are broken. */
const kinds = [
  ['ModelCall', 'ModelCall: S', 'errors', ['Return', 'Wait']],
  ['ExecuteTool', 'ExecuteTool: S, Operations: [Flaky], Input: {}', 'errors', ['Return', 'Wait']],
  ['ExecuteTool with several', 'ExecuteTool: S, Operations: [Get, Flaky], Input: {}', 'errors', all],
  ['WorkflowCall', 'WorkflowCall: S, Operations: [Sub]', 'errors', ['Return', 'Wait']],
  ['WorkflowCall with several', 'WorkflowCall: S, Operations: [Fine, Sub]', 'errors', all],
  ['AgentCall', 'AgentCall: S, Operations: [Helper], Task: Go', 'errors', ['Return', 'Wait']],
  ['AgentCall with several', 'AgentCall: S, Operations: [Steady, Helper], Task: Go', 'errors', all],
  ['ForEach of operations', 'ForEach: S, Items: [1], Operations: [Flaky], Input: {}', 'errors', all],
  ['ForEach of steps', `ForEach: S, Items: [1], Steps: [${flaky}]`, 'errors', all],
  ['RefineLoop', `RefineLoop: S, Operations: [Flaky], Input: {}, Rounds: 1, Until: ${done}`, 'answers', all],
  ['Supervise', 'Supervise: S, Operations: [Steady], Task: Go, Judge: Good?, Rounds: 1', 'answers', all],
  ['Debate', 'Debate: S, Instructions: Argue., Models: [mock/a, mock/b], Rounds: 2', 'answers', all],
  ['Repeat', `Repeat: S, Rounds: 1, Steps: [${flaky}, { Exit: X, When: ${done} }]`, 'answers', all],
  ['While', `While: S, Rounds: 1, Condition: { Not: ${done} }, Steps: [${flaky}]`, 'answers', all],
  ['Scope', `Scope: S, Budget: { Calls: 1 }, Steps: [${get}, { ExecuteTool: U, Operations: [Get] }]`, 'answers', all],
];

function setMocks(sw, state) {
  const good = state === 'mended';
  const error = new Reply(400, { error: { message: 'no' } });
  sw.http.on('/flaky', state === 'errors' ? error : good ? 'fine' : 'not yet');
  sw.model.replies(({ model, response_format }) => {
    if (state === 'errors' && model !== 'steady') return error;
    const schema = JSON.stringify(response_format ?? null);
    if (schema.includes('Done')) return { json: { Done: good, Score: 0.5, Feedback: 'More.' } };
    if (schema.includes('Agrees')) return { json: { Position: 'Mine', Agrees: good } };
    return schema.includes('Position') ? { json: { Position: 'Mine' } } : 'Text';
  });
}

const pairs = kinds.flatMap(([kind, step, broken, policies]) => policies.map((policy) => [kind, policy, step, broken]));

scenarios({}, (sw) => {
  test.each(pairs)('%s honours %s', async (_, policy, step, broken) => {
    setMocks(sw, broken);
    const written = policy === 'Return' ? '{ Return: stand-in }' : policy;
    let run = await sw.run(flow(`{ ${operations}, Steps: [{ ${step}, OnExhausted: ${written} }] }`), { callees });
    if (policy === 'Wait') {
      expect(run.waits).toMatchObject([{ kind: 'Clarification', step: 'S' }]);
      setMocks(sw, 'mended');
      run = await sw.answer(run, {});
    }
    expect(run).toMatchObject({
      status: 'completed',
      partial: policy !== 'Wait',
      steps: { S: { status: 'completed' } },
    });
    if (policy === 'Return') expect(run.output).toBe('stand-in');
    else expect(run.output).not.toBeNull();
    const events = await sw.events(run);
    expect(events.filter(({ type }) => type === 'step.exhausted')).toMatchObject([{ step: 'S', policy }]);
    expect(events.filter(({ type }) => type === 'limit.exhausted')).toHaveLength(1);
    expectSoundLog(events);
  });
});
