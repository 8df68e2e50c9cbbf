import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { check, conversationFileSchema } from '../../src/language/index.ts';
import { conform } from '../../src/plan/schema.ts';
import { referencePage } from './reference-page.ts';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
const examples = Array.from(
  read('../../docs/conversations.md').matchAll(/```yaml\n(Workflow: (\w+).*?)```/gs),
  ([, text, name]) => [name, text],
);

test('the reference page is current', async () => {
  await expect(referencePage()).toMatchFileSnapshot('../../docs/reference/conversations.md');
});

test.each(examples)("the guide's %s has no mistake", (_, text) => {
  expect(check(text).diagnostics).toEqual([]);
});

test("the editor's schema passes valid files and marks an unknown key", () => {
  const schema = conversationFileSchema();
  const valid = [read('../fixtures/conversation/every-kind.yaml'), ...examples.map(([, text]) => text)];
  expect(valid.flatMap((text) => conform(schema, parse(text)).problems)).toEqual([]);
  expect(conform(schema, { ...parse(valid[0]), Steps: [{ ModelCall: null, Promt: 'Hi' }] }).problems).not.toEqual([]);
});
