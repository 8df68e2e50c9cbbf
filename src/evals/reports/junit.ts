import type { ExampleResult, Experiment } from '../evaluations.ts';
import { failureLines } from './failures.ts';

/** What XML 1.0 cannot hold, even as a reference. */
const illegal = /[^\t\n\r\u0020-\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/gu;

function escaped(text: string): string {
  return text
    .replace(illegal, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .replace(/[<>&"\r]/g, (found) => `&#${found.charCodeAt(0)};`);
}

function element(name: string, attributes: Record<string, string | number>, content: string = ''): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`);
  return `<${name}${written.join('')}${content ? `>${content}</${name}>` : '/>'}`;
}

function testCase({ name, passed, error, score, ms, trials }: ExampleResult, { workflow }: Experiment): string {
  const lines = trials.flatMap((trial) =>
    failureLines(trial).map((line) => (trials.length > 1 ? `#${trial.pass} ${line}` : line)),
  );
  const problem = element(
    error ? 'error' : 'failure',
    { message: error ?? `The score is ${score}.` },
    escaped(lines.join('\n')),
  );
  const runs = trials.flatMap(({ runId }) => runId ?? []).join(' ');
  const content = `${passed ? '' : problem}${element('system-out', {}, escaped(`score ${score} ${runs}`.trim()))}`;
  return element('testcase', { name, classname: workflow.name, time: (ms / 1000).toFixed(3) }, content);
}

/** A test case for each example. An experiment that did not finish has one more, which is an error. */
export function junitReport(experiment: Experiment): string {
  const { id, workflow, status, examples, done, total, ms, createdAt } = experiment;
  const message = `The experiment is ${status}, with ${done} of ${total} runs done.`;
  const unfinished =
    status === 'completed'
      ? []
      : [element('testcase', { name: id, classname: workflow.name }, element('error', { message }))];
  const cases = [...examples.map((example) => testCase(example, experiment)), ...unfinished];
  const counts = {
    tests: cases.length,
    failures: examples.filter(({ passed, error }) => !passed && !error).length,
    errors: examples.filter(({ error }) => error).length + unfinished.length,
    time: (ms / 1000).toFixed(3),
  };
  const suite = element(
    'testsuite',
    { name: workflow.name, ...counts, timestamp: createdAt.slice(0, 19) },
    `\n${cases.join('\n')}\n`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', { name: id, ...counts }, `\n${suite}\n`)}\n`;
}
