import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { operatorNames } from '../../src/language/conversation/operator-schemas.ts';
import { check, formatDiagnostic } from '../../src/language/index.ts';
import { evaluate } from '../../src/plan/evaluate.ts';
import { FailureError } from '../../src/plan/failure.ts';
import { codesOf, deployment, workflow } from './workflow.ts';

const text = readFileSync(new URL('../fixtures/conversation/every-kind.yaml', import.meta.url), 'utf8');
const runs = (numRuns) => ({ seed: 20_270_102, numRuns: numRuns * Number(process.env.PROPERTY_RUNS ?? 1) });

function expectPlanOrErrors(source) {
  const { plan, diagnostics } = check(source, { deployment });
  expect(plan === undefined).toBe(diagnostics.some(({ severity }) => severity === 'error'));
  for (const diagnostic of diagnostics)
    expect(formatDiagnostic(diagnostic)).toMatch(/^workflow\.yaml:[1-9]\d*:[1-9]\d*: /);
}

describe('a file as people save it', () => {
  test.each([
    ['a byte order mark', `\uFEFF${text}`],
    ['CRLF', text.replaceAll('\n', '\r\n')],
    ['document markers', `---\n${text}...\n`],
    ['JSON', JSON.stringify(parse(text))],
  ])('with %s gives the same plan', (_, variant) => {
    expect(check(text, { deployment }).plan?.name).toBe('EveryKind');
    expect(check(variant, { deployment })).toEqual({ plan: check(text).plan, diagnostics: [] });
  });

  test.each([
    ['a no-break space', text.replace('Memory: ', 'Memory:\u00a0'), 'a no-break'],
    ['a no-break space before plain text', text.replace('Description: ', 'Description:\u00a0'), 'a no-break'],
    ['a code fence', `\`\`\`yaml\n${text}\`\`\``, 'code fence'],
  ])('with %s is told the cause', (_, variant, cause) => {
    expect(check(variant).diagnostics[0].message).toContain(cause);
  });

  const head = 'Workflow: A\nTriggers: [New]\n';

  test('may use anchors and merge keys', () => {
    const merged = `${head}Steps:\n  - &draft { ModelCall: null, Temperature: 0 }\n  - { <<: *draft, Temperature: 1 }`;
    const written = `${head}Steps:\n  - { ModelCall: null, Temperature: 0 }\n  - { ModelCall: null, Temperature: 1 }`;
    expect(check(merged)).toEqual({ plan: check(written).plan, diagnostics: [] });
  });

  test('keeps __proto__ as a plain key', () => {
    const { plan } = check(`${head}Steps: []\nOutput: { Value: { __proto__: { x: 1 } } }`);
    expect(JSON.stringify(plan.body.nodes.at(-1).value.value)).toBe('{"__proto__":{"x":1}}');
  });
});

describe('a file past a limit', () => {
  const laughs = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [${`*a${i}, `.repeat(9)}]`);
  const nest = (depth) => (depth ? [{ Repeat: null, Rounds: 1, Steps: nest(depth - 1) }] : []);
  test.each([
    ['an alias bomb', ['a0: &a0 ha', ...laughs].join('\n'), 'file_too_large'],
    ['an alias of itself', 'Workflow: &a [*a]', 'yaml_syntax'],
    ['deep nesting', `Workflow: ${'['.repeat(300)}${']'.repeat(300)}`, 'too_deep'],
    ['nesting too deep for the parser', '['.repeat(20_000), 'yaml_syntax'],
    ['deeply nested steps', workflow({ Steps: nest(40) }), 'above_ceiling'],
    ['more than 1 MB', `# ${'x'.repeat(1024 * 1024)}`, 'file_too_large'],
    ['a NUL character', 'W\0o\0r\0k\0', 'bad_encoding'],
    [
      'long instructions in many steps',
      workflow({ Instructions: 'x'.repeat(100_000), Steps: Array(500).fill('ModelCall') }),
      'file_too_large',
    ],
  ])('%s is refused', (_, source, code) => {
    expect(codesOf(source)).toEqual([code]);
  });
});

test('a file with thousands of mistakes lists the first 500', () => {
  const codes = codesOf(workflow({ Steps: Array(3000).fill('Mistake') }));
  expect(codes).toEqual([...Array(500).fill('unknown_kind'), 'too_many']);
});

describe('any input gives a plan or diagnostics', () => {
  const pathsOf = (value, path = []) => [
    path,
    ...(value && typeof value === 'object'
      ? Object.keys(value).flatMap((key) => pathsOf(value[key], [...path, key]))
      : []),
  ];
  const at = (value, path) => path.reduce((part, key) => part?.[key], value);
  const original = parse(text);
  const path = fc.constantFrom(...pathsOf(original).slice(1));

  test('any text', () => {
    const piece = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 3 }),
      fc.constantFrom(...'{{ }} [ ] : - &a *a ! | " ? <<'.split(' '), '\n', ': ', '  '),
    );
    const noise = fc.array(piece, { maxLength: 6 }).map((pieces) => pieces.join(''));
    const edit = (start, length, inserted) =>
      expectPlanOrErrors(text.slice(0, start) + inserted + text.slice(start + length));
    fc.assert(fc.property(noise, expectPlanOrErrors), runs(200));
    fc.assert(fc.property(fc.nat(text.length), fc.nat(20), noise, edit), runs(100));
  });

  test('any change to a valid workflow', () => {
    const borrowed = path.map((from) => at(original, from));
    const replacement = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      borrowed,
      fc.constantFrom(undefined, '__proto__', 'constructor'),
    );
    const change = fc.tuple(path, replacement, fc.option(path.map((from) => from.at(-1))));
    const property = fc.property(fc.array(change, { minLength: 1, maxLength: 3 }), (changes) => {
      const changed = structuredClone(original);
      for (const [to, value, otherKey] of changes) {
        const parent = at(changed, to.slice(0, -1));
        if (parent && typeof parent === 'object') parent[otherKey ?? to.at(-1)] = structuredClone(value);
      }
      expectPlanOrErrors(JSON.stringify(changed));
    });
    fc.assert(property, runs(200));
  });

  test('an expression that passes gives JSON or a failure with a code', () => {
    const { expression } = fc.letrec((tie) => ({
      expression: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom('Trigger', 'Trigger.a', 'Trigger[0]', 'Trigger[*].a').map((Field) => ({ Field })),
        fc.jsonValue({ maxDepth: 1 }),
        fc
          .tuple(
            fc.constantFrom(...operatorNames),
            fc.oneof(tie('expression'), fc.array(tie('expression'), { maxLength: 3 })),
          )
          .map(([op, operand]) => ({ [op]: operand })),
      ),
    }));
    const property = fc.property(expression, fc.jsonValue({ maxDepth: 2 }), (Value, request) => {
      const { plan } = check(JSON.stringify({ Workflow: 'A', Triggers: ['New'], Steps: [], Output: { Value } }));
      fc.pre(plan !== undefined);
      const environment = { variable: () => request, step: () => undefined, maxNodes: 1000, warn: () => {} };
      let outcome: unknown;
      try {
        outcome = JSON.stringify(evaluate(plan.body.nodes.at(-1).value, environment));
      } catch (error) {
        outcome = error instanceof FailureError ? error.failure.code : error;
      }
      expect(outcome).toBeTypeOf('string');
    });
    fc.assert(property, runs(400));
  });
});
