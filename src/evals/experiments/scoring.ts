import type { DeploymentLink } from '../../client/deployment-link.ts';
import { describeError } from '../../client/run-state.ts';
import { type Json, own } from '../../plan/json.ts';
import type { Plan } from '../../plan/plan.ts';
import { type RoutingExpectation, routingProblems } from '../../plan/review.ts';
import type { Run } from '../../plan/run.ts';
import { digest } from '../../store/digest.ts';
import { findFile, referredFile } from '../../store/files.ts';
import { BrokenExample, type Example, filesIn } from '../datasets/example.ts';
import type { Spending, Trial, Verdict } from '../evaluations.ts';
import { ruleTree } from '../evaluators/diff-rules.ts';
import { exactDiff } from '../evaluators/exact-diff.ts';
import { errorDifferences } from '../evaluators/expected-error.ts';
import type { Evaluator } from '../evaluators/schema.ts';
import { evaluatorRequest, type Finding, findingOf } from '../evaluators/workflows.ts';
import { spendingOf, weightedMean } from '../statistics.ts';
import type { Observed } from './observed.ts';
import { play } from './runner.ts';
import type { Setup } from './setup.ts';

/** What every trial of an experiment works with. */
export interface Lab {
  link: DeploymentLink;
  setup: Setup;
  format: Plan['format'];
  tags: string[];
  signal: AbortSignal;
}

interface Subject {
  example: Example;
  run: Run;
  observed: Observed;
}

type Scored = Pick<Trial, 'score' | 'passed' | 'error' | 'verdicts' | 'judging' | 'scripted'>;

/** Stands in when there are no evaluators, or none that can check an expected error. */
const strictMatch: Evaluator = {
  name: 'match',
  type: 'exact-diff',
  weight: 1,
  config: { rules: { $: { items: 'exactly' } } },
};

export async function scoreRun(lab: Lab, subject: Subject): Promise<Scored> {
  const { example, run, observed } = subject;
  const { evaluators, passThreshold } = lab.setup.scoring;
  const unjudged = { passed: false, verdicts: [], judging: spendingOf([]), scripted: false };
  if (observed.unrehearsed) return { ...unjudged, score: null, error: describeError(observed.unrehearsed) };
  if (run.error && !example.expectedError) return { ...unjudged, score: 0, error: describeError(run.error) };

  const applying = evaluators.filter(
    ({ type, weight }) => !example.expectedError || (type === 'exact-diff' && weight > 0),
  );
  const judges: Run[] = [];
  const weighed = await Promise.all(
    (applying.length ? applying : [strictMatch]).map(async (evaluator) => {
      const finding = await find(lab, subject, evaluator, judges);
      const passed = finding.score === null ? null : finding.score >= passThreshold;
      return { weight: evaluator.weight, verdict: { evaluator: evaluator.name, ...finding, passed } };
    }),
  );
  const assertions = assertionsOf(subject);
  const verdicts = [...weighed.map(({ verdict }) => verdict), ...assertions];
  const spent = judges.map(({ usage: { tokens, cost, workingMs } }): Spending => ({ tokens, cost, ms: workingMs }));
  const judged = { verdicts, judging: spendingOf(spent), scripted: judges.some(({ scripted }) => scripted) };
  const unscored = (error: string): Scored => ({ ...judged, score: null, passed: false, error });

  const broken = verdicts.find(({ error }) => error);
  if (broken) return unscored(`${broken.evaluator}: ${broken.error}`);
  if (assertions.some(({ passed }) => !passed)) return { ...judged, score: 0, passed: false, error: null };
  const score =
    weightedMean(weighed.map(({ verdict, weight }) => [verdict.score, weight])) ?? (assertions.length ? 1 : null);
  if (score === null) return unscored('Nothing could score it: it expects nothing that an evaluator checks.');
  // An expected error is met or not, however low the threshold.
  return { ...judged, score, passed: example.expectedError ? score === 1 : score >= passThreshold, error: null };
}

async function find(lab: Lab, { example, run }: Subject, evaluator: Evaluator, judges: Run[]): Promise<Finding> {
  const { link, setup, format, tags, signal } = lab;
  const { expected, expectedError } = example;
  if (expectedError) {
    const details = errorDifferences(expectedError, run.error, format);
    return { score: details.length ? 0 : 1, details };
  }
  if (evaluator.type === 'exact-diff') {
    if (expected === undefined) return { score: null, details: [] };
    const terms = {
      rules: ruleTree(evaluator.config),
      strict: evaluator === strictMatch,
      isFile: await fileMatcher(link, example, run),
    };
    const { score, differences } = exactDiff(expected, run.output, terms);
    return { score, details: differences.map(({ message }) => message), differences };
  }
  const scorer = own(setup.scorers, evaluator.name);
  if (!scorer) throw new BrokenExample(`The evaluator ${evaluator.name} has no workflow.`);
  const requests = [async (): Promise<Json> => evaluatorRequest(evaluator, example, run)];
  const script = {
    id: `${run.id}_${evaluator.name}`,
    workflow: scorer.workflow,
    options: { model: scorer.model },
    requests,
    tags,
  };
  const judge = await play(link, script, signal);
  judges.push(judge);
  return findingOf(evaluator, judge);
}

async function fileMatcher(
  link: DeploymentLink,
  { expected = null, files }: Example,
  run: Run,
): Promise<(path: string, actual: Json | undefined) => boolean> {
  const hashes = new Map<string | undefined, string>();
  for (const { fileId } of filesIn(expected, 'expected/', files).length ? run.files : []) {
    const file = await link.withStore(({ db }) => findFile(db, run.id, fileId));
    if (file) hashes.set(fileId, digest(file.bytes));
  }
  return (path, actual = null) => hashes.get(referredFile(actual)) === files.get(path);
}

/** What `meta.json` asserts. No score makes up for one that fails. */
function assertionsOf({ example: { meta }, observed }: Subject): Verdict[] {
  const counts = Object.entries(meta.expectCalls ?? {}).map(([operation, wanted]) => {
    const count = observed.calls.get(operation)?.size ?? 0;
    return count === wanted
      ? []
      : [`${operation} was called ${count} time${count === 1 ? '' : 's'}, expected ${wanted}`];
  });
  const routed = Object.entries(meta.review?.steps ?? {}).filter(([, { fields = {} }]) => Object.keys(fields).length);
  const routings = routed.map(([step, { fields }]) => {
    const review = observed.reviews.get(step);
    const problems = review
      ? routingProblems(review, fields as Record<string, RoutingExpectation>)
      : ['it did not run'];
    return problems.map((problem) => `${step}: ${problem}`);
  });
  return Object.entries({ expectCalls: counts, reviewRouting: routings }).flatMap(([evaluator, checks]) => {
    const details = checks.flat();
    return checks.length ? [{ evaluator, score: details.length ? 0 : 1, passed: !details.length, details }] : [];
  });
}
