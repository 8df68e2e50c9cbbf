import { describe, expect, test } from 'vitest';
import { scenarios } from '../engine/scenarios.ts';
import { Reply, useStepwell } from '../support/stepwell.ts';

/** Gives a function that runs a workflow whose `Triggers`, and an echoing tool named Echo, are filled in. */
function runnerOf(stepwell) {
  const echo = '  - { Tool: Echo, Locator: $HTTP/echo }';
  return (yaml, { input = { Prompt: 'The request.' }, operations = '', ...options } = {}) =>
    stepwell.run(`Workflow: Kinds\nTriggers: [New]\nOperations:\n${echo}${operations}\n${yaml}`, { input, ...options });
}

const stepwell = useStepwell();
const { model, http } = stepwell;
const run = runnerOf(stepwell);
const output = 'Output: { Value: { Field: Feed } }';

describe('the closing reply', () => {
  test('is asked for after delivered data, with no tools', async () => {
    model.replies('Done.');
    const result = await run(`
Instructions: Answer "{{ Trigger.Prompt }}"
Steps:
  - { ExecuteTool: Stock, Operations: [Echo], Input: { left: 7 } }
  - DeliverResults`);
    expect(result.output).toEqual({ Content: 'Done.' });
    expect(model.requests).toMatchObject([{ system: 'Answer "The request."', offered: [] }]);
    expect(model.requests[0].last).toMatch(/Stock.*"left": ?7/s);
  });

  test.each([
    ['is not asked for after text', '{ ModelCall: Reply }', 1],
    ['is asked for after a reply to a schema', '{ ModelCall: Reply, Schema: { type: object } }', 2],
  ])('%s', async (_, step, requests) => {
    model.replies((_request, count) => ({ json: { count } }));
    expect((await run(`Steps: [${step}]`)).output).toEqual({ Content: `{"count":${requests}}` });
    expect(model.requests).toHaveLength(requests);
  });

  test.each([
    ['BestEffort', { Content: '{"left":7}' }],
    ['{ Return: Sorry. }', { Content: 'Sorry.' }],
    ['{ Return: { Field: Trigger.Prompt } }', { Content: 'The request.' }],
    ['{ Return: { Field: Stock } }', { left: 7 }],
  ])('is replaced under %s', async (policy, expected) => {
    const result = await run(`
Budget: { Rounds: 0 }
OnExhausted: ${policy}
Steps: [{ ExecuteTool: Stock, Operations: [Echo], Input: { left: 7 } }]`);
    expect(result).toMatchObject({ output: expected, partial: true });
    expect(model.requests).toEqual([]);
  });
});

test('Branch runs the first true case, else Default, else passes the feed on', async () => {
  const say = (word) => `[{ ExecuteTool: null, Operations: [Echo], Input: { took: ${word} } }]`;
  const result = await run(`
Steps:
  - ForEach:
    Items: [9, 5, 1]
    Steps:
      - Branch:
        Cases:
          - { Case: Large, When: { GreaterThan: [{ Field: Item }, 6] }, Steps: ${say('large')} }
          - { Case: Medium, When: { GreaterThan: [{ Field: Item }, 3] }, Steps: ${say('medium')} }
        Default: ${say('small')}
      - Branch:
        Cases: [{ Case: Never, When: false, Steps: ${say('never')} }]
${output}`);
  expect(result.output).toEqual([{ took: 'large' }, { took: 'medium' }, { took: 'small' }]);
  expect(http.requests).toHaveLength(3);
});

describe('loops', () => {
  const add = '{ ExecuteTool: null, Operations: [Echo], Input: { n: { Add: [{ Field: Feed.n }, { Field: Round }] } } }';
  const above = (n) => `{ GreaterThan: [{ Field: Feed.n }, ${n}] }`;
  const exit = (n) => `{ Exit: null, When: ${above(n)}, Value: { Text: "round {{ Round }}" } }`;
  const done = (value, partial = false) => ({ status: 'completed', output: value, partial });

  test.each([
    ['Repeat with no Exit ends after its rounds', `Repeat: L, Rounds: 3, Steps: [${add}]`, done({ n: 6 })],
    ['Exit gives its value', `Repeat: L, Rounds: 9, Steps: [${add}, ${exit(2)}]`, done('round 2')],
    [
      'Repeat that never takes its Exit runs out',
      `Repeat: L, Rounds: 2, Steps: [${add}, ${exit(99)}]`,
      { status: 'failed' },
    ],
    [
      "an inner loop's Exit is not the outer one's",
      `Repeat: L, Rounds: 2, Steps: [${add}, { Repeat: M, Rounds: 1, Steps: [Exit] }]`,
      done({ n: 3 }),
    ],
    ['While reads the last output', `While: L, Condition: { Not: ${above(5)} }, Steps: [${add}]`, done({ n: 6 })],
    ['While that is false at once gives its feed', `While: L, Condition: false, Steps: [${add}]`, done({ n: 0 })],
    [
      'While that is still true runs out',
      `While: L, Condition: true, Rounds: 2, OnExhausted: BestEffort, Steps: [${add}]`,
      done({ n: 3 }, true),
    ],
  ])('%s', async (_, step, expected) => {
    expect(await run(`Steps: [{ ${step} }]\n${output}`, { input: { n: 0 } })).toMatchObject(expected);
  });
});

describe('agents', () => {
  const operations = `
  - { Agent: Clerk, Instructions: Look things up., Operations: [Echo], Rounds: 3 }
  - { Agent: Counter, Instructions: Count., Schema: { type: object, required: [Total] } }`;

  test("an agent calls operations until it answers, and sees nothing of the caller's", async () => {
    model.replies({ calls: [['Echo', { key: 'k1' }]] }, 'Found it.');
    const result = await run(
      `Instructions: Private.\nSteps: [{ AgentCall: null, Operations: [Clerk], Task: Find k1. }]\n${output}`,
      { operations },
    );
    expect(result.output).toEqual({ Content: 'Found it.' });
    expect(model.requests[1].messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool']);
    expect(model.requests[0].all).toBe('Look things up.\nFind k1.');
  });

  test('its last round offers nothing and asks for the answer', async () => {
    model.replies(({ offered, tool_choice }) =>
      offered.length && tool_choice !== 'none' ? { calls: [['Echo', {}]] } : 'Enough.',
    );
    const result = await run(`Steps: [{ AgentCall: null, Operations: [Clerk] }]\n${output}`, { operations });
    expect(result.output).toEqual({ Content: 'Enough.' });
    expect(http.requests).toHaveLength(2);
    expect(model.requests.map(({ last }) => last.includes('Give your answer now'))).toEqual([false, false, true]);
  });

  test('several answer by name, and BestEffort gives null for one that fails', async () => {
    model.replies(({ system }) => (system.startsWith('Count.') ? { json: { Total: 2 } } : new Reply(400)));
    const result = await run(
      `Steps: [{ AgentCall: null, Operations: [Clerk, Counter], OnExhausted: BestEffort }]\n${output}`,
      { operations },
    );
    expect(result).toMatchObject({ output: { Clerk: null, Counter: { Total: 2 } }, partial: true });
  });

  test('a model hands an agent its Task', async () => {
    model.replies({ calls: [['Counter', { Task: 'Count the pears.' }]] }, { json: { Total: 5 } }, 'Five.');
    const result = await run(
      'Steps: [{ ModelCall: null, Operations: [Counter] }, ExecuteModelToolCall, DeliverResults]',
      { operations },
    );
    expect(result.output).toEqual({ Content: 'Five.' });
    expect(model.requests.map(({ last }) => last).slice(1)).toEqual(['Count the pears.', '{"Total":5}']);
  });
});

const isJudge = (request) => request.system.includes('you are a judge');
const verdict = (Done, Score, Feedback = '') => ({ json: { Done, Score, Feedback } });

scenarios({}, (sw) => {
  const { model, http } = sw;
  const run = runnerOf(sw);

  describe('RefineLoop', () => {
    const refine = (keys, options) => run(`Steps: [{ RefineLoop: null, Rounds: 3, ${keys} }]\n${output}`, options);
    const grow = 'Operations: [Echo], Input: { n: { Add: [{ Coalesce: [{ Field: Previous.n }, 0] }, 2] } }';

    test('ends when Until holds', async () => {
      expect((await refine(`${grow}, Until: { Equals: [{ Field: Feed.n }, 4] }`)).output).toEqual({ n: 4 });
      expect(http.requests).toHaveLength(2);
    });

    test('BestEffort keeps the result with the best Score', async () => {
      const result = await refine(
        `${grow}, Until: false, Score: { Subtract: [0, { Field: Feed.n }] }, OnExhausted: BestEffort`,
      );
      expect(result).toMatchObject({ output: { n: 2 }, partial: true });
    });

    test("passes on the judge's feedback, and takes a malformed verdict as a failed attempt", async () => {
      model.replies(verdict(false, 0.2, 'Shorter.'), verdict(true, 7), verdict(true, 0.9));
      const result = await refine(
        'Operations: [Echo], Input: { round: { Field: Round }, note: { Field: Feedback } }, Judge: Is it short?, Attempts: 2',
      );
      expect(http.requests.map(({ body }) => body)).toEqual([{ round: 1 }, { round: 2, note: 'Shorter.' }]);
      expect(result.output).toEqual({ round: 2, note: 'Shorter.' });
      expect(model.requests).toHaveLength(3);
      expect(model.requests[1].all).toMatch(/Is it short\?.*The request\..*"round":2/s);
      expect(model.requests[1].all).not.toContain('"round":1');
    });

    test('an agent with no Input revises its own draft', async () => {
      model.replies('Draft one.', verdict(false, 0.2, 'Shorter.'), 'Two.', verdict(true, 1));
      const result = await refine('Operations: [Writer], Judge: Is it short?', {
        operations: '\n  - { Agent: Writer, Instructions: Write. }',
      });
      expect(result.output).toEqual({ Content: 'Two.' });
      expect(model.requests[2].all).toMatch(/The request\..*Draft one\..*Shorter\./s);
    });
  });

  describe('Supervise', () => {
    const operations = '\n  - { Agent: Pro, Instructions: Pro }\n  - { Agent: Con, Instructions: Con }';
    function supervise(keys, ...verdicts) {
      model.replies((request) =>
        isJudge(request) ? verdicts.shift() : `${request.system} ${request.messages.length / 2}`,
      );
      return run(
        `Steps: [{ Supervise: null, Operations: [Pro, Con], Task: Argue., Judge: Is it fair?, ${keys} }]\n${output}`,
        { operations },
      );
    }
    const answers = (round) => ({ Pro: { Content: `Pro ${round}` }, Con: { Content: `Con ${round}` } });

    test('agents keep their conversations and get the feedback', async () => {
      const result = await supervise(
        'Rounds: 3, Model: mock/judge',
        verdict(false, 0.3, 'Cite more.'),
        verdict(true, 0.8),
      );
      expect(result.output).toEqual({ Answers: answers(2), Verdict: verdict(true, 0.8).json, Rounds: 2 });
      expect(model.requests.findLast(({ system }) => system === 'Con').all).toMatch(
        /^Con\nArgue\.\nCon 1\n.*Cite more\.$/s,
      );
      expect(model.requests.filter(isJudge).map((request) => request.model)).toEqual(['judge', 'judge']);
    });

    test('BestEffort keeps the best-scored round', async () => {
      const result = await supervise(
        'Rounds: 3, OnExhausted: BestEffort',
        verdict(false, 0.3),
        verdict(false, 0.6),
        verdict(false, 0.4),
      );
      expect(result).toMatchObject({ output: { Answers: answers(2), Verdict: { Score: 0.6 } }, partial: true });
    });
  });

  describe('Debate', () => {
    function debate(keys, agrees) {
      model.replies((request) => {
        const round = model.requests.filter((earlier) => earlier.model === request.model).length;
        return { json: { Position: `${request.model}-${round}`, Agrees: agrees(request.model, round) } };
      });
      return run(`Steps: [{ Debate: null, Instructions: Decide., Models: [mock/a, mock/b], ${keys} }]\n${output}`);
    }

    test('ends when both agree in one round after the first', async () => {
      const result = await debate('Rounds: 5', (side, round) => side === 'a' || round !== 2);
      expect(result.output).toEqual({ Agreed: true, Content: 'a-3', Positions: ['a-3', 'b-3'], Rounds: 3 });
      const seenByB = model.requests.filter((request) => request.model === 'b').map(({ all }) => all.match(/\ba-\d/g));
      expect(seenByB).toEqual([null, ['a-1'], ['a-2']]);
    });

    test('BestEffort gives the last positions', async () => {
      const result = await debate('Rounds: 2, OnExhausted: BestEffort', () => false);
      expect(result).toMatchObject({ output: { Agreed: false, Positions: ['a-2', 'b-2'], Rounds: 2 }, partial: true });
    });
  });
});

test('embedded://action.invoke-workflow runs the workflow that the data names', async () => {
  const callee =
    'Workflow: Twice\nTriggers: [{ New: Ask, Schema: { properties: { n: {} } } }]\nSteps: []\nOutput: { Value: { n: { Multiply: [{ Field: Trigger.n }, 2] } } }';
  const result = await run(
    `Steps: [{ ExecuteTool: null, Operations: [Invoke], Input: { workflow: { Field: Trigger.Name }, input: { n: 4 } } }]\n${output}`,
    {
      input: { Name: 'Twice' },
      callees: [callee],
      operations: '\n  - { Tool: Invoke, Locator: embedded://action.invoke-workflow }',
    },
  );
  expect(result.output).toMatchObject({ n: 8 });
});
