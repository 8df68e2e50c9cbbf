import { describe, expect, it } from 'vitest';
import { runScript } from '../../src/activities/builtins/transforms/script/run-script.ts';
import { useSteps } from './steps.ts';

const { step, mistakes } = useSteps();
const body = (code, type = 'unknown') => `function script(): ${type} {\n${code}\n}`;
const script = (code, settings = {}) => step('transform.script', { function: body(code), ...settings });

describe('a script', () => {
  it('binds its inputs by name, and is never rendered as a template', async () => {
    const { output } = await step('transform.script', {
      inputs: { rate: '{{ 3 | times: 2 }}', lines: [{ hours: 2 }, { hours: 5 }] },
      function: `type Line = { hours: number };
        function script(lines: Line[], rate: number): { total: number; note: string } {
          return { total: lines.reduce((sum, line) => sum + line.hours, 0) * rate, note: '{{ input.x }}' };
        }`,
    });
    expect(output).toEqual({ total: 42, note: '{{ input.x }}' });
  });

  it('fails with what it threw, and on which line', async () => {
    const { error } = await script('const n: number = 1;\nthrow new RangeError("no such rate");');
    expect(error).toMatchObject({
      code: 'script_error',
      message: expect.stringMatching(/RangeError on line 3: no such rate/),
    });
  });

  it('fails when its result is not of its return type', async () => {
    const { error } = await step('transform.script', { function: body('return { n: [1, "2"] };', '{ n: number[] }') });
    expect(error).toMatchObject({ code: 'invalid_output', message: expect.stringContaining('n[1] must be number') });
  });

  it('finds nothing of the host, and nothing of an earlier script', async () => {
    await script('globalThis.left = 1; Object.prototype.stain = 2; return 0;');
    const names = ['left', 'stain', 'process', 'require', 'fetch', 'std', 'os', 'setTimeout', 'WebAssembly'];
    const { output } = await script(`const root = (() => {}).constructor('return globalThis')();
      return ${JSON.stringify(names)}.filter((name) => name in root);`);
    expect(output).toEqual([]);
  });

  it.each([
    ['loops', 'for (;;) try { for (;;); } catch {} return 1;', 'script_timeout', 200],
    [
      'loops over slow built-ins',
      'const a = new Float64Array(1e6); for (;;) a.sort(); return 1;',
      'script_timeout',
      200,
    ],
    ['recurses', 'const f = (n: number): number => f(n + 1) + 1; return f(0);', 'script_memory_limit', 20_000],
    ['keeps objects', 'const all = []; for (;;) all.push({}); return 1;', 'script_memory_limit', 20_000],
    [
      'ignores failed allocations',
      'const all = []; for (;;) try { all.push(new Uint8Array(1e6)); } catch {} return 1;',
      'script_memory_limit',
      20_000,
    ],
  ])('is stopped when it %s without end', async (_, code, expected, timeout) => {
    expect((await script(code, { timeout })).error.code).toBe(expected);
    expect((await script('return 1;')).output).toBe(1);
  });

  it('gets the memory that it asks for, and no more', async () => {
    const code = 'return new Uint8Array(3e6).length;';
    expect((await script(code, { memoryLimit: 2e6 })).error.code).toBe('script_memory_limit');
    expect((await script(code, { memoryLimit: 4e6 })).output).toBe(3e6);
  });
});

describe('the checker', () => {
  it.each([
    ['interface A {}\nfunction script(): number { return 1; }', 'Write this as a type'],
    ['function helper() {}\nfunction script(): number { return 1; }', 'Line 1 of the function: only type aliases'],
    ['const script = (): number => 1;', 'must declare a function named script'],
    ['async function script(): number { return 1; }', 'async or await'],
    ['function* script(): number { return 1; }', 'generators'],
    ['function script() { return 1; }', 'needs a return type'],
    ['function script({ a }): number { return 1; }', 'plain name'],
    ['function script(a): number { return a; }', 'parameter a is not among the inputs'],
    [body('return require("fs");'), 'require()'],
    [body('return import("fs");'), 'import()'],
    [body('const f = () => { return 1; };'), 'no return or throw'],
    [body('return (;'), 'not valid TypeScript'],
    [body('return 1;', '{ at: Date }'), 'cannot use "Date"'],
    [`type Tree = { kids: Tree[] };${body('return 1;', 'Tree')}`, 'Tree refers to itself'],
  ])('refuses %s', async (source, message) => {
    expect(await mistakes('transform.script', { function: source })).toContain(message);
  });

  it('knows the fields of the return type', async () => {
    const settings = { function: body('return { total: 1 };', '{ total: number }') };
    expect(await mistakes('transform.script', settings, '.totl')).toContain('total');
  });
});

describe('return types', () => {
  const check = (type, value) =>
    runScript(
      {
        source: `function score(v): ${type} { return v; }`,
        name: 'score',
        args: [value],
        timeoutMs: 20_000,
        memoryBytes: 1e6,
      },
      { signal: new AbortController().signal },
    );

  it.each([
    ['"a" | -1 | true | null', -1, 'b'],
    ['{ a: string } | null', null, {}],
    ['{ a: 1 } | { b: 2 }', { b: 2 }, { b: 1 }],
    ['{ a: string } & { b?: number }', { a: '', extra: 1 }, { a: '', b: '' }],
    ['{ a: unknown; b: string | undefined }', {}, []],
    ['[name: string, size?: number]', ['a'], ['a', 1, 2]],
    ['readonly [string, ...number[]]', ['a', 1, 2], ['a', 'b']],
    ['ReadonlyArray<(string | number)[]>', [['a', 1]], [[true]]],
    ['Record<string, boolean>', { a: true }, { a: 1 }],
    ['{ [key: string]: number }', { a: 1 }, { a: null }],
  ])('%s', async (type, good, bad) => {
    expect(await check(type, good)).toEqual(good);
    await expect(check(type, bad)).rejects.toMatchObject({ failure: { code: 'invalid_output' } });
  });
});
