import { Readable } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { howToAnswer } from '../../src/cli/outcome.ts';
import { askInPlace } from '../../src/cli/question.ts';
import { editType } from '../../src/client/review-edits.ts';
import { useStepwell } from '../support/stepwell.ts';

const stepwell = useStepwell();

const receipt = `
name: receipt
steps:
  - name: confirm
    type: control.human_review
    with:
      data: { code: A1, total: 12, postcode: null, note: old }
      schema: { type: object, properties: { postcode: { type: string } } }
      selection: { mode: explicit, include: [/total] }
output: '{{ steps.confirm.output }}'
`;

/** The answer that a person gives by typing `lines`, and all that they were shown. */
async function typing(wait, lines) {
  const stdin = vi.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from(lines.map((line) => `${line}\n`)));
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  try {
    const answer = await askInPlace(wait, new AbortController().signal);
    return { answer, shown: stderr.mock.calls.map(([text]) => text).join('') };
  } finally {
    stdin.mockRestore();
    stderr.mockRestore();
  }
}

test("a review is approved, rejected, left open or edited in place, and an edit keeps its field's type", async () => {
  const { id, waits } = await stepwell.run(receipt);
  const [wait] = waits;
  expect((await typing(wait, ['maybe', 'a'])).answer).toEqual({ value: { edits: {} } });
  expect((await typing(wait, ['reject'])).answer).toEqual({ decline: true });
  expect((await typing(wait, ['edit', 'total', '/decline'])).answer).toEqual({ decline: true });
  expect((await typing(wait, ['edit', 'total'])).answer).toBeUndefined();

  const edits = ['sum', 'total', 'many', '84.5', '/code', '42', 'postcode', '10115', 'note', ''];
  const { answer, shown } = await typing(wait, ['edit', ...edits, '']);
  for (const text of ['* /total: 12  [explicit]', 'There is no field sum.', 'must be number']) {
    expect(shown).toContain(text);
  }
  const run = stepwell.client.runs.get(id);
  await run.answer(answer.value);
  expect((await run.result()).output).toEqual({ code: '42', total: 84.5, postcode: '10115', note: null });
});

test('a null with no schema is edited as the type that the rest of its column has', () => {
  const data = { rows: [{ sum: null, code: null, mixed: null }, { sum: 2, code: 'a', mixed: 1 }, { mixed: 'b' }] };
  const typeAt = (key, schema) => editType({ pointer: `/rows/0/${key}`, value: null }, { data, schema });
  expect(['sum', 'code', 'mixed'].map((key) => typeAt(key))).toEqual(['number', 'string', undefined]);
  expect(typeAt('sum', { properties: { rows: { items: { properties: { sum: { type: 'string' } } } } } })).toBe(
    'string',
  );
});

test("the result of a call that was cut off is asked for by its tool's Returns", async () => {
  stepwell.http.on('/pay', ({ response }) => response.destroy());
  const run = await stepwell.run(`
Workflow: Payment
Triggers: [{ New: Ask }]
Operations:
  - Tool: Pay
    Locator: $HTTP/pay
    Returns: { required: [receipt], properties: { receipt: { type: string } } }
Steps: [{ ExecuteTool: Paid, Operations: [Pay] }]
Output: { Value: { Field: Paid } }
`);
  expect(howToAnswer(run)).toMatch(/VALUE must match \{.*"receipt":\{"type":"string"\}/);
  expect((await typing(run.waits[0], ['give', '42'])).answer).toEqual({ value: { Result: { receipt: '42' } } });
});
