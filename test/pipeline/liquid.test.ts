import { afterEach, describe, expect, test, vi } from 'vitest';
import { renderLiquid } from '../../src/plan/liquid.ts';

const input = {
  n: 3,
  text: 'a',
  list: [{ id: 1 }, { id: 2 }, {}],
  map: { k: 'v' },
  none: null,
  braces: '{{ input.n }}',
};

function render(source, scope = { input }, condition = false) {
  const warnings = [];
  return { value: renderLiquid(source, scope, { condition, warn: (message) => warnings.push(message) }), warnings };
}

afterEach(() => vi.unstubAllEnvs());

describe('a template', () => {
  test.each([
    ['{{ input.n }}', 3],
    ['{{ input.n | times: 1.5 }}', 4.5],
    ['{{ input.map }}', { k: 'v' }],
    ['{{ input.list | map: "id" }}', [1, 2, null]],
    ['{{ input.n > 2 and input.text == "a" }}', true],
    ['{{ input.none }}', null],
    ['{{ input.absent | default: null }}', null],
    ['{{ input.absent | default: input.map }}', { k: 'v' }],
    ['{{ input.n }}{{ input.n }}', '33'],
    ['Got {{ input.map }} and {{ input.list | map: "id" | compact }}{{ input.none }}.', 'Got {"k":"v"} and [1,2].'],
    ['{% for one in input.list limit: 2 %}{{ one }};{% endfor %}', '{"id":1};{"id":2};'],
    ['{{ input.braces }} <&>', '{{ input.n }} <&>'],
  ])('%s gives %j', (source, value) => {
    expect(render(source)).toEqual({ value, warnings: [] });
  });

  test('reads a missing path as null, and names it once', () => {
    const warnings = ['input.list[7].id has no value, so it is read as null.'];
    expect(render('{{ input.list[7].id }}')).toEqual({ value: null, warnings });
    expect(render('[{{ input.list[7].id }}{{ input.list[7].id }}]')).toEqual({ value: '[]', warnings });
  });

  test('reads own keys only, whatever they are called', () => {
    const scope = JSON.parse('{ "input": { "__proto__": 1 } }');
    expect(render('{{ input.__proto__ }}', scope).value).toBe(1);
    expect(render('{{ input.constructor }}', scope).value).toBe(null);
    expect(render('{{ constructor }}', scope).value).toBe(null);
  });

  test('leaves its scope as it was', () => {
    const scope = { input: { list: [3, 1, 2] } };
    render('{% assign input = input.list | sort | push: 4 | reverse %}{{ input }}', scope);
    expect(scope).toEqual({ input: { list: [3, 1, 2] } });
  });

  test.each(['UTC', 'Asia/Kolkata', 'America/Los_Angeles'])('gives the same dates on a host in %s', (zone) => {
    vi.stubEnv('TZ', zone);
    const dates = ['2024-03-05', '2024-03-05T00:00:00', '2024-03-05 00:00', 'March 5, 2024', '2024-03-05T02:00+02:00'];
    for (const date of dates) {
      expect(render('{{ date | date: "%F %H:%M, %x" }}', { date }).value).toBe('2024-03-05 00:00, 3/5/2024');
    }
  });

  test.each([
    ['{% include "package.json" %}', 'tag "include" not found'],
    ['{% render "package.json" %}', 'tag "render" not found'],
    ['{{ 1 | divided_by: 0 }}', 'it gives Infinity'],
    ['{{ (1..999999999) }}', 'limit exceeded'],
    [
      '{% assign s = "ab" %}{% for a in (1..40) %}{% capture s %}{{ s }}{{ s }}{% endcapture %}{% endfor %}',
      'limit exceeded',
    ],
  ])('%s fails', (source, reason) => {
    const failure = { code: 'template_error', retryable: false, message: expect.stringContaining(reason) };
    expect(() => render(source)).toThrow(expect.objectContaining({ failure }));
  });
});

test('a condition is false for false, "false", null and empty text alone', () => {
  const holds = (value) => render('{{ value }}', { value }, true).value;
  expect([false, 'false', null, ''].map(holds)).toEqual([false, false, false, false]);
  expect([true, 'no', 0, [], {}].map(holds)).toEqual([true, true, true, true, true]);
});
