import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { readScript } from '../../src/activities/models/script-file.ts';
import { commands, createProgram } from '../../src/cli/program.ts';
import { loadConfig } from '../../src/config/load.ts';
import { readEvaluators } from '../../src/evals/evaluators/file.ts';
import { check, conversationFileSchema } from '../../src/language/index.ts';
import { pipelineFileSchema } from '../../src/language/pipeline/file-schema.ts';
import { conform } from '../../src/plan/schema.ts';
import { useStepwell } from '../support/stepwell.ts';
import { conversationsPage } from './conversation-reference.ts';
import { blocks, pages } from './pages.js';
import { builtinsPage, pipelinesPage } from './pipeline-reference.ts';
import { rehearsals, secrets } from './rehearsals.ts';

const stepwell = useStepwell({ config: { Secrets: Object.keys(secrets), AllowHosts: ['127.0.0.1'] }, env: secrets });
const written = (...languages) => blocks.filter(({ language }) => languages.includes(language));

/** A YAML block that is no other kind of file is held to be settings, so none goes unchecked. */
function yaml(kind) {
  const kinds = { Workflow: 'workflow', steps: 'workflow', Replies: 'replies', evaluators: 'evaluators' };
  const kindOf = (text) => kinds[Object.keys(parse(text)).find((key) => key in kinds)] ?? 'settings';
  return written('yaml').filter(({ text }) => kindOf(text) === kind);
}

test('every block is of a kind that is checked, or is output', () => {
  // TypeScript is checked against the installed package, by test/package.
  const known = written('yaml', 'json', 'sh', 'console', 'ts', 'text', 'mermaid');
  expect(blocks.filter((block) => !known.includes(block))).toEqual([]);
  for (const kind of ['workflow', 'settings', 'replies', 'evaluators']) expect(yaml(kind)).not.toEqual([]);
});

describe.for(yaml('workflow'))('the workflow at $place', ({ text }) => {
  const { Workflow, name = Workflow } = parse(text);

  test("passes the checker and the editors' schema", () => {
    expect(check(text).diagnostics).toEqual([]);
    expect(conform(Workflow ? conversationFileSchema() : pipelineFileSchema(), parse(text)).problems).toEqual([]);
  });

  test('runs', async () => {
    expect(Object.keys(rehearsals), 'Add it to rehearsals.ts').toContain(name);
    const { replies = ['OK'], http = {}, answer, output, ...request } = rehearsals[name](stepwell.http.url);
    stepwell.model.replies(...replies);
    for (const [path, reply] of Object.entries(http)) stepwell.http.on(path, reply);
    let run = await stepwell.run(text.replace(/https:\/\/[\w.]*example(\.com)?/g, '$$HTTP'), request);
    if (answer) run = await stepwell.answer(run, answer);
    expect(run.error ?? run.status).toBe('completed');
    expect(run.output).toEqual(output);
  });
});

test.for(yaml('settings'))('the settings at $place load', ({ text }) => {
  stepwell.write('replies.yaml', 'Replies: [{ Text: OK }]');
  expect(() => loadConfig({ file: stepwell.write('example.yaml', text), cwd: stepwell.folder, env: {} })).not.toThrow();
});

test.for(yaml('replies'))('the replies at $place load', async ({ text }) => {
  expect(await readScript(stepwell.write('replies.yaml', text))).not.toEqual([]);
});

test.for(yaml('evaluators'))('the evaluators at $place load', ({ place, text }) => {
  expect(readEvaluators({ file: place, text }).evaluators).not.toEqual([]);
});

test.for(written('json'))('the JSON at $place parses', ({ text }) => {
  expect(() => JSON.parse(text)).not.toThrow();
});

test.for([
  ['conversations', conversationsPage],
  ['pipelines', pipelinesPage],
  ['built-ins', builtinsPage],
])('the reference of %s is up to date', async ([name, page]) => {
  await expect(page()).toMatchFileSnapshot(`../../docs/reference/${name}.md`);
});

test("the editors' schema of conversations takes every step kind, and marks an unknown key", () => {
  const valid = parse(readFileSync('test/fixtures/conversation/every-kind.yaml', 'utf8'));
  const problems = (file) => conform(conversationFileSchema(), file).problems;
  expect(problems(valid)).toEqual([]);
  expect(problems({ ...valid, Steps: [{ ModelCall: null, Promt: 'Hi' }] })).not.toEqual([]);
});

describe('command lines', () => {
  const comments = ['templates', 'examples'].flatMap((folder) =>
    readdirSync(folder, { recursive: true })
      .filter((name) => name.endsWith('.yaml') && !name.includes('.stepwell'))
      .flatMap((name) => readFileSync(`${folder}/${name}`, 'utf8').match(/^#.*/gm) ?? []),
  );
  const lines = [
    ...written('sh', 'console').flatMap(({ text }) => text.replaceAll('\\\n', ' ').split('\n')),
    ...pages.flatMap(({ prose }) => Array.from(prose.matchAll(/`([^`]+)`/g), ([, code]) => code)),
    ...comments,
  ];

  test('name real commands and flags', async () => {
    const program = await createProgram(Object.keys(commands));
    const called = lines.flatMap((line) => {
      const [, name, rest] = /(?:^(?:[$#]\s+|\w+=\S+ |npx )*stepwell|npm start --) ([a-z]+)(.*)/.exec(line) ?? [];
      return name ? [{ line, name, flags: rest.replace(/'[^']*'|"[^"]*"|#.*/g, '').match(/--[\w-]+/g) ?? [] }] : [];
    });
    const wrong = called.filter(({ name, flags }) => {
      const command = program.commands.find((one) => one.name() === name);
      const known = ['--help', ...[...program.options, ...(command?.options ?? [])].map(({ long }) => long)];
      return !command || flags.some((flag) => !known.includes(flag));
    });
    expect(called.length).toBeGreaterThan(20);
    expect(wrong).toEqual([]);
  });

  test('name real npm scripts, and never install Stepwell by name from a registry', () => {
    const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
    const named = lines.flatMap((line) => /npm run ([\w:-]+)/.exec(line)?.[1] ?? []);
    expect(named.filter((name) => !(name in scripts))).toEqual([]);
    expect(lines.filter((line) => /npm (i|install|add)( -\S+)* stepwell(@|\s|$)/.test(line))).toEqual([]);
  });

  test('are all in the table of commands', () => {
    const page = readFileSync('docs/cli.md', 'utf8');
    expect(Object.keys(commands).filter((name) => !new RegExp(`^\\|.*\`${name}\\b`, 'm').test(page))).toEqual([]);
  });
});

test.for(pages)('the links of $path resolve', ({ path, prose }) => {
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/^#+ |[^\w -]/g, '')
      .replaceAll(' ', '-');
  const links = Array.from(prose.replace(/`[^`\n]*`/g, '').matchAll(/\]\((?!https?:)([^)]+)\)/g), ([, link]) => link);
  const broken = links.filter((link) => {
    const [file, anchor] = link.split('#');
    const target = file ? resolve(dirname(path), file) : resolve(path);
    const headings = pages.find((page) => resolve(page.path) === target)?.prose.match(/^#+ .*/gm) ?? [];
    return !existsSync(target) || (anchor && !headings.map(slug).includes(anchor));
  });
  expect(broken).toEqual([]);
});
