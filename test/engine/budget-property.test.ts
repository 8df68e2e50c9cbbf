import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Reply } from '../support/stepwell.ts';
import { expectSoundLog, flow, scenarios } from './scenarios.ts';

const budget = fc.record(
  { Calls: fc.integer({ min: 1, max: 6 }), Rounds: fc.integer({ min: 1, max: 4 }) },
  { requiredKeys: ['Calls'] },
);
const policy = fc.constantFrom('BestEffort', 'Wait', { Return: 'stand-in' });
const { steps } = fc.letrec((tie) => ({
  steps: fc.array(tie('step'), { minLength: 1, maxLength: 3 }),
  step: fc.oneof(
    { maxDepth: 3, depthSize: 'large' },
    fc.record({ kind: fc.constantFrom('tool', 'tools', 'model', 'failing') }),
    fc.record({
      kind: fc.constant('each'),
      count: fc.nat(3),
      concurrency: fc.integer({ min: 1, max: 4 }),
      body: tie('steps'),
    }),
    fc.record({ kind: fc.constant('repeat'), count: fc.integer({ min: 1, max: 2 }), body: tie('steps') }),
    fc.record({ kind: fc.constant('scope'), budget, policy, body: tie('steps') }),
  ),
}));

/** Every request says which budgets it is under, one tag for each time that a Scope was entered. */
function build(tree, limits) {
  let names = 0;
  const stepsOf = (body, tags, place) =>
    body.map((step) => {
      const name = `S${++names}`;
      const Input = { tags: { Text: tags.join(' ') } };
      switch (step.kind) {
        case 'tool':
          return { ExecuteTool: name, Operations: ['Post'], Input };
        case 'tools':
          return { ExecuteTool: name, Operations: ['Get', 'Post'], Input };
        case 'failing':
          return { ExecuteTool: name, Operations: ['Flaky'], Input, Attempts: 2, OnExhausted: { Return: null } };
        case 'model':
          return { ModelCall: name, Prompt: tags.join(' ') };
        case 'each': {
          const Steps = stepsOf(step.body, tags, `${place}/{{ I${name} }}`);
          return {
            ForEach: name,
            Items: [...Array(step.count).keys()],
            As: `I${name}`,
            Concurrency: step.concurrency,
            Steps,
          };
        }
        case 'repeat':
          // The round is carried in as an item, so that an inner loop's Round does not hide it.
          return {
            Repeat: name,
            Rounds: step.count,
            Steps: [
              {
                ForEach: `${name}R`,
                Items: [{ Field: 'Round' }],
                As: `I${name}`,
                Steps: stepsOf(step.body, tags, `${place}/{{ I${name} }}`),
              },
            ],
          };
        default:
          limits.set(name, step.budget);
          return {
            Scope: name,
            Budget: step.budget,
            OnExhausted: step.policy,
            Steps: stepsOf(step.body, [...tags, `${name}${place}`], place),
          };
      }
    });
  return stepsOf(tree, ['Turn'], '');
}

function countByTag(texts) {
  const counts = new Map();
  for (const tag of texts.flatMap((text) => text.split(' '))) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  return counts;
}

scenarios({}, (sw) => {
  test('random trees never send more than any budget allows, usage is what was sent, and every step ends', async () => {
    let exhaustions = 0;
    const outer = fc.record({ Calls: fc.integer({ min: 1, max: 14 }), Rounds: fc.integer({ min: 1, max: 8 }) });
    const property = fc.asyncProperty(steps, outer, policy, async (tree, Budget, OnExhausted) => {
      sw.http.reset();
      sw.model.reset();
      sw.http.on('/flaky', new Reply(503));
      const limits = new Map([['Turn', Budget]]);
      let run = await sw.run({ ...flow('{}'), Budget, OnExhausted, Steps: build(tree, limits) });
      while (run.status === 'waiting') run = await sw.decline(run, run.waits[0].id);
      expect(run.error?.code ?? 'budget_exhausted').toBe('budget_exhausted');

      const calls = sw.http.requests.map(({ body, query }) => body.tags ?? query.tags);
      const rounds = sw.model.requests.map(({ last }) => last);
      expect(run.usage).toMatchObject({ calls: calls.length, rounds: rounds.length });
      for (const [counter, texts] of Object.entries({ Calls: calls, Rounds: rounds })) {
        for (const [tag, count] of countByTag(texts)) {
          expect(count, `${counter} under ${tag}`).toBeLessThanOrEqual(limits.get(tag.split('/')[0])[counter] ?? count);
        }
      }
      const events = await sw.events(run);
      expectSoundLog(events);
      exhaustions += Number(events.some(({ type, counter }) => type === 'limit.exhausted' && counter !== 'Attempts'));
    });
    await fc.assert(property, {
      seed: 20_270_102,
      numRuns: Number(process.env.PROPERTY_RUNS ?? 16),
      endOnFailure: true,
    });
    expect(exhaustions).toBeGreaterThan(3);
  }, 600_000);
});
