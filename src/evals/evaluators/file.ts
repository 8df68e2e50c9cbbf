import { InvalidWorkflow } from '../../client/stepwell.ts';
import { checkSchema } from '../../language/check-schema.ts';
import { Diagnostics, type Place } from '../../language/diagnostics.ts';
import type { Source } from '../../language/source.ts';
import { parseYaml } from '../../language/yaml.ts';
import { YamlNode } from '../../language/yaml-node.ts';
import { readScript } from '../../plan/builtins/transforms/script-contract.ts';
import { own } from '../../plan/json.ts';
import { weightedMean } from '../statistics.ts';
import { ruleFor, ruleTree, segmentsOf } from './diff-rules.ts';
import { configSchemas, type Evaluator, evaluatorsSchema, type Scoring } from './schema.ts';

const defaultThreshold = 0.7;

export const strictScoring: Scoring = { passThreshold: 1, evaluators: [] };

type Report = (place: Place, message: string, fix?: string) => void;

/** Checks an evaluators file. Throws every mistake, with its position. */
export function readEvaluators({ file, text }: Source): Scoring {
  const diagnostics = new Diagnostics(file, text);
  const root = parseYaml(diagnostics);
  if (root) checkSchema(root, evaluatorsSchema, { diagnostics, label: 'The evaluators file' });
  const nodes = root?.get('evaluators')?.items ?? [];
  const configOf = (node: YamlNode): YamlNode =>
    (node.get('config')?.map && node.get('config')) || new YamlNode({}, node, new Map());
  for (const node of nodes) {
    const type = node.get('type')?.text ?? '';
    const schema = own(configSchemas, type);
    if (schema) checkSchema(configOf(node), schema, { diagnostics, label: `The config of ${type}` });
  }
  if (diagnostics.hasErrors) throw new InvalidWorkflow(diagnostics.list());

  const report: Report = (place, message, fix) => diagnostics.error(place, 'invalid_evaluator', message, fix);
  const names = new Set<string>();
  const evaluators = nodes.map((node) => {
    const evaluator = { weight: 1, ...node.map, config: configOf(node).value } as Evaluator;
    const { name } = evaluator;
    if (!/^[a-z0-9-]{1,64}$/.test(name)) report(node.at(['name']), 'A name is up to 64 small letters, digits and -.');
    if (names.has(name)) report(node.at(['name']), `Two evaluators are named ${name}.`);
    names.add(name);
    checkConfig(evaluator, configOf(node), report);
    return evaluator;
  });
  if (nodes[0] && evaluators.every(({ weight }) => weight === 0))
    report(nodes[0], 'Every weight is 0, so nothing has a score.');
  if (diagnostics.hasErrors) throw new InvalidWorkflow(diagnostics.list());

  const ofEach = weightedMean(evaluators.map(({ config, weight }) => [config.passThreshold ?? null, weight]));
  const fallback = evaluators.length ? defaultThreshold : strictScoring.passThreshold;
  return { passThreshold: root?.get('passThreshold')?.number ?? ofEach ?? fallback, evaluators };
}

function checkConfig({ type, config }: Evaluator, node: YamlNode, report: Report): void {
  if (type === 'exact-diff') checkDiff(config, node, report);
  else if (type === 'llm-judge') {
    const hasLabels = Object.keys(config.labels ?? {}).length > 0;
    if (config.mode === 'discrete' && !hasLabels) {
      report(node.at(['mode']), 'A discrete judge needs labels.', 'Add labels: { good: 1, bad: 0 }.');
    } else if (config.mode !== 'discrete' && hasLabels) {
      report(node.at(['labels']).key, 'labels have no effect on a continuous judge.', 'Add mode: discrete.');
    }
  } else {
    const reading = readScript(config.function, 'scoreScript');
    const mistakes = 'mistakes' in reading ? [...reading.mistakes] : [];
    if ('contract' in reading) {
      const { parameters, returns } = reading.contract;
      const names = parameters.map((name) => name.replace(/^_/, '')).join();
      if (names !== 'expected,actual') mistakes.push('scoreScript must take expected, then actual.');
      if (returns.type !== 'number') mistakes.push('The return type of scoreScript must be number.');
    }
    for (const mistake of mistakes) report(node.at(['function']), mistake);
  }
}

function checkDiff(config: Parameters<typeof ruleTree>[0], node: YamlNode, report: Report): void {
  const rules = node.get('rules')?.entries ?? [];
  for (const [key, member] of node.get('rules') ? node.entries : []) {
    if (key === 'rules' || key === 'passThreshold') continue;
    report(member.key, `${key} cannot stand beside rules.`, 'Say it in a rule; the rule $ covers the whole output.');
  }
  const listed = ['paths', 'unorderedPaths'].flatMap((key) => node.get(key)?.items ?? []);
  const paths = [
    ...rules.map(([path, { key }]) => [path, key] as const),
    ...listed.map((one) => [one.text, one] as const),
  ];
  const wrong = paths.filter(([path = '']) => !segmentsOf(path));
  for (const [path, place] of wrong)
    report(place, `${path} is not a path.`, 'Write it as $, a.b, rows[] or rows[].cost.');
  if (wrong.length) return;
  const tree = ruleTree(config);
  for (const [path, rule] of rules) {
    const matchBy = rule.get('matchBy');
    if (matchBy && ruleFor(tree, path).order !== 'unordered') {
      report(matchBy.key, 'matchBy pairs the items of an unordered list.', 'Add order: unordered.');
    }
  }
}
