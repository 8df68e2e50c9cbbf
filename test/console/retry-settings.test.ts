import { expect, test } from 'vitest';
import { retrySettings, withEveryRetry } from '../../console/src/editor/retry-settings.ts';
import { check } from '../../src/language/index.ts';

// The console's build defines this.
globalThis.KINDS_WITH_ATTEMPTS = ['ModelCall'];

const settingsOf = (text) => retrySettings(text, check(text.startsWith('name') ? withEveryRetry(text) : text).plan);
const get = "type: action.http, with: { url: 'https://example.com' }";
const withStep = (lines) =>
  `name: a\nsteps:\n  - name: b\n    type: action.http # why\n${lines}    with: { url: 'https://example.com' }\n`;
const flow = `name: a\nsteps: [{ name: b, ${get} }]`;
const twice = { mode: 'automatic', tries: 2 };
const never = { mode: 'never' };
const talk = 'Workflow: A\nTriggers: [{ New: Ask }]\nSteps:\n';

test.each([
  ['a new key', withStep(''), 'b', never, withStep('    retry: never\n')],
  [
    'a value with a comment',
    withStep('    retry: automatic  # kept\n'),
    'b',
    never,
    withStep('    retry: never  # kept\n'),
  ],
  [
    'a block, in place',
    withStep('    retry:\n      # kept\n      mode: automatic\n      maxAttempts: 3\n'),
    'b',
    twice,
    withStep('    retry:\n      # kept\n      mode: automatic\n      maxAttempts: 2\n'),
  ],
  [
    'a block, replaced',
    withStep('    retry:\n      mode: never # kept\n'),
    'b',
    { mode: 'inherit' },
    withStep('    retry: inherit # kept\n'),
  ],
  ['a flow map', flow, 'b', never, flow.replace(', with', ', retry: never, with')],
  ['empty settings', `${flow}\nsettings: {}`, undefined, never, `${flow}\nsettings: { retry: never }`],
  [
    'settings that hold only a block',
    `${flow}\nsettings:\n  budget:\n    Calls: 3 # kept\n  onExhausted: Wait`,
    undefined,
    never,
    `${flow}\nsettings:\n  budget:\n    Calls: 3 # kept\n  onExhausted: Wait\n  retry: never`,
  ],
  ['a named step', `${talk}  - ModelCall: B\n`, 'B', twice, `${talk}  - ModelCall: B\n    Attempts: 2\n`],
  [
    'a step with no name',
    `${talk}  - ModelCall:\n    Prompt: |\n      Hi\n`,
    'ModelCall#1',
    twice,
    `${talk}  - ModelCall:\n    Attempts: 2\n    Prompt: |\n      Hi\n`,
  ],
  [
    'a bare kind',
    `${talk}  - ModelCall # kept\n`,
    'ModelCall#1',
    twice,
    `${talk}  - { ModelCall: , Attempts: 2 } # kept\n`,
  ],
])('a retry control edits %s', (_, text, step, retry, expected) => {
  const settingIn = (source) => settingsOf(source).find((setting) => setting.step === step);
  const { from, to, insert } = settingIn(text).change(retry);
  const edited = text.slice(0, from) + insert + text.slice(to);
  expect(edited).toBe(expected);
  expect(settingIn(edited).current).toEqual(retry);
});

test('only the steps that the checker would retry get a control', () => {
  const text = `name: a
steps:
  - { name: opted-out, retry: never, ${get} }
  - { name: post, type: action.http, with: { url: 'https://example.com', method: POST } }
  - { name: maybe, type: control.if, condition: 'true', then: [{ name: nested, ${get} }] }
  - { name: both, type: control.parallel, branches: [{ name: one, steps: [{ name: concurrent, ${get} }] }] }`;
  expect(settingsOf(text).map(({ step }) => step)).toEqual([undefined, 'opted-out', 'nested']);
});
