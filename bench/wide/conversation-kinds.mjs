import { range } from '../support/figures.mjs';
import { line } from './samples.mjs';

/** Each has its `large` size, the `unit` of that, and `make(n)`: a workflow and a request whose output must be `n`. */
export function conversationKinds(mock) {
  const Operations = [
    { Tool: 'Next', Locator: `${mock.tools}/next`, Method: 'GET' },
    { Tool: 'Send', Locator: `${mock.tools}/next` },
    { Tool: 'Page', Locator: `${mock.tools}/page`, Method: 'GET', Schema: { type: 'object' } },
    ...['fetchPage', 'readMemory', 'writeMemory', 'forgetMemory'].map((name) => ({
      Tool: name,
      Locator: `embedded://${name}`,
    })),
    { Workflow: 'callee' },
    { Agent: 'Writer', Instructions: 'Write.' },
  ];
  const kind = (large, unit, Steps, Value) => ({
    large,
    unit,
    make: (n) => ({
      workflow: {
        Workflow: 'Kind',
        Triggers: [{ New: 'Start', Schema: { type: 'object' } }],
        Operations,
        Steps: Steps(n),
        Output: { Value },
      },
      input: { items: range(n) },
    }),
  });
  const each = (large, ...Steps) =>
    kind(large, 'passes', () => [{ ForEach: 'All', Items: { Field: 'Trigger.items' }, Steps }], {
      Length: { Field: 'All' },
    });
  const loop = (large, step) => kind(large, 'rounds', (n) => [step(n)], { Field: 'All' });
  const item = { n: { Field: 'Item' } };
  const tool = (name, Input) => ({ ExecuteTool: name.toUpperCase().concat('1'), Operations: [name], Input });
  const deliver = { DeliverResults: 'Delivered', From: { Field: 'Round' } };
  const give = { Exit: 'Leave', Value: { Field: 'Item' } };
  const key = { key: { Text: 'entry {{ Item }}' } };
  const write = tool('writeMemory', { ...key, text: line(0) });
  const lastRound = (n) => ({ Exit: 'Leave', When: { Equals: [{ Field: 'Round' }, n] }, Value: { Field: 'Round' } });
  return {
    'ForEach and Exit': each(10_000, give),
    Branch: each(5000, {
      Branch: 'Choice',
      Cases: [{ Case: 'Large', When: { GreaterThan: [{ Field: 'Item' }, 5] }, Steps: [give] }],
    }),
    Scope: each(5000, { Scope: 'Inner', Budget: { Calls: 1 }, OnExhausted: 'BestEffort', Steps: [give] }),
    Repeat: loop(10_000, (n) => ({ Repeat: 'All', Rounds: n, Steps: [lastRound(n)] })),
    While: loop(10_000, (n) => ({ While: 'All', Condition: true, Steps: [lastRound(n)] })),
    DeliverResults: loop(2000, (n) => ({ Repeat: 'All', Rounds: n, Steps: [deliver, lastRound(n)] })),
    'ExecuteTool, GET': each(100, tool('Next', item)),
    'ExecuteTool, POST': each(100, tool('Send', item)),
    ModelCall: each(100, { ModelCall: 'Reply', Prompt: 'Item {{ Item }}' }),
    ExecuteModelToolCall: each(
      50,
      { ModelCall: 'Reply', Prompt: 'Read 1 pages', Operations: ['Page'] },
      'ExecuteModelToolCall',
    ),
    Wait: { ...each(50, { Wait: 'Answer', Question: 'Go on?' }), answer: true },
    WorkflowCall: each(1000, { WorkflowCall: 'Called', Operations: ['callee'], Input: item }),
    Guard: each(100, { Guard: 'Kept', Key: 'same', Step: tool('Next', { n: 1 }) }),
    RefineLoop: each(100, { RefineLoop: 'Refined', Operations: ['Next'], Input: item, Rounds: 2, Until: true }),
    AgentCall: each(100, { AgentCall: 'Answer', Operations: ['Writer'], Task: 'Item {{ Item }}' }),
    Supervise: each(50, {
      Supervise: 'Judged',
      Operations: ['Writer'],
      Task: 'Write.',
      Judge: 'It is good.',
      Rounds: 2,
    }),
    Debate: each(30, { Debate: 'Agreed', Instructions: 'Decide.', Models: ['mock/one', 'mock/two'], Rounds: 2 }),
    fetchPage: each(50, tool('fetchPage', { url: `${mock.tools}/article?n=20` })),
    writeMemory: each(100, write),
    readMemory: each(50, write, tool('readMemory', { query: 'pine crates' })),
    forgetMemory: each(50, write, tool('forgetMemory', key)),
  };
}
