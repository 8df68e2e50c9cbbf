import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { useStepwell } from '../support/stepwell.ts';

/** A deployment with an example's own settings, and the path of its workflow. */
function useExample(name) {
  const at = (file) => resolve('examples', name, file);
  const { Tools, ...config } = parse(readFileSync(at('stepwell.yaml'), 'utf8'));
  config.Providers.scripted.Replies = at('replies.yaml');
  return {
    sw: useStepwell({ config: { ...config, ...(Tools && { Tools: at(Tools) }) } }),
    file: at('workflow.yaml'),
    at,
  };
}

describe('support', () => {
  const { sw, file } = useExample('support');
  const input = { Customer: 'c-204', Prompt: 'The kettle from order A-1042 leaks.' };

  test('refunds once a person approves, and takes a follow-up', async () => {
    const waiting = await sw.runFile(file, { input });
    expect(waiting.waits).toMatchObject([
      { kind: 'Approval', input: { customer: 'c-204', order: 'A-1042', amount: 64 } },
    ]);
    expect(await sw.answer(waiting, {})).toMatchObject({
      output: { Content: expect.stringContaining('refunded 64') },
      scripted: true,
    });
    const handle = sw.client.runs.get(waiting.id);
    await handle.send({ input: { Prompt: 'When will the money arrive?' } });
    expect(await handle.result()).toMatchObject({
      turn: 2,
      output: { Content: expect.stringContaining('five working days') },
    });
  });

  test("neither refunds when declined nor shows another customer's order", async () => {
    const declined = await sw.decline(await sw.runFile(file, { input }));
    expect(declined).toMatchObject({
      output: { Content: expect.stringContaining('could not refund') },
      usage: { calls: 1 },
    });
    const stranger = await sw.runFile(file, { input: { ...input, Customer: 'c-999' } });
    expect(stranger.output.Content).toContain('cannot find that order');
  });
});

describe('research', () => {
  const { sw, file, at } = useExample('research');
  const input = { Prompt: 'Should the bakery switch to electric ovens?' };

  test('takes a second round on feedback, and keeps the first when the cap is too low for that', async () => {
    const whole = await sw.runFile(file, { input });
    expect(whole).toMatchObject({ partial: false, steps: { Study: { output: { Rounds: 2 } } } });
    expect(whole.output.Content).toContain('pay back');

    const cap = whole.usage.cost * 0.6;
    const text = readFileSync(at('workflow.yaml'), 'utf8').replace('Cost: 0.25', `Cost: ${cap.toFixed(6)}`);
    const capped = await sw.run(text, { input });
    expect(capped).toMatchObject({
      status: 'completed',
      partial: true,
      steps: { Evidence: { output: { Rounds: 1 } } },
    });
    expect((await sw.events(capped, 'limit.exhausted'))[0].spent).toBeLessThanOrEqual(cap);
  });
});

describe('enrichment', () => {
  const { sw, file, at } = useExample('enrichment');

  test('pays for each merchant of a long list once', async () => {
    const { Lines } = JSON.parse(readFileSync(at('statement.json'), 'utf8'));
    const first = await sw.runFile(file, { input: { Lines } });
    expect(first.output.map(({ Category }) => Category)).toEqual([
      'Groceries',
      'Transport',
      'Eating out',
      'Other',
      'Transport',
    ]);
    const long = await sw.runFile(file, { input: { Lines: Array(60).fill(Lines).flat() } });
    expect(long).toMatchObject({ output: Array(60).fill(first.output).flat(), usage: { calls: 0, rounds: 0 } });
  });
});
