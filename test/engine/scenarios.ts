import { describe, expect } from 'vitest';
import { parse } from 'yaml';
import { useStepwell } from '../support/stepwell.ts';

/** Runs the same tests twice: as usual, and with the turn continuing as new after every call. */
export function scenarios(options, define) {
  describe.each([
    ['in one execution', undefined],
    ['continuing as new after every call', 1],
  ])('%s', (_, handOverAfter) => define(useStepwell({ ...options, worker: { handOverAfter } })));
}

const tools = [
  { Tool: 'Get', Locator: '$HTTP/get', Method: 'GET' },
  { Tool: 'Flaky', Locator: '$HTTP/flaky', Method: 'GET' },
  { Tool: 'Post', Locator: '$HTTP/post' },
];

/** A workflow from the keys that matter to a test. It has the tools Get, Flaky and Post, and gives its last output. */
export function flow(yaml) {
  const { Operations = [], ...given } = parse(yaml);
  return {
    Workflow: 'Test',
    Triggers: [{ New: 'Start' }, { Continue: 'More' }],
    Operations: [...tools, ...Operations],
    Output: { Value: { Field: 'Feed' } },
    ...given,
  };
}

/** The log is in order, and every step that started has ended once for each start. */
export function expectSoundLog(events) {
  expect(events.map((event) => event.seq)).toEqual(events.map((_, i) => i + 1));
  const open = new Set();
  for (const { type, turn, address } of events) {
    const key = `${turn} ${address}`;
    if (type === 'step.started') expect(open.has(key), `${key} started twice`).toBe(false);
    if (type === 'step.started') open.add(key);
    if (type === 'step.completed' || type === 'step.failed') expect(open.has(key), `${key} never started`).toBe(true);
    if (['step.completed', 'step.failed', 'step.skipped'].includes(type)) open.delete(key);
  }
  expect([...open]).toEqual([]);
}
