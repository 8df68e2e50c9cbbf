import { literal, variable } from '../../plan/expression.ts';
import type { ModelCall, Node, Say } from '../../plan/node.ts';
import { block, choose, exitWhen, feed, isRound, map, operate, value } from '../build.ts';
import { dependenciesFirst } from '../cycles.ts';
import { type Declared, offerOperations } from './declared.ts';
import { compileText } from './expression.ts';
import { readLimit } from './limits.ts';
import { modelsFor } from './models.ts';
import type { Site, WorkflowFile } from './site.ts';
import { readSchema } from './user-schema.ts';

const defaultRounds = 10;
export const defaultChosenConcurrency = 8;

const answerNow: Say = {
  kind: 'say',
  role: 'request',
  value: literal('No more operations can be called for this request. Give your answer now, from what you have.'),
};

/** The agent's work on one task, which is its feed. */
export function compileAgent({ entry }: Declared, site: Site): Node {
  const { node } = entry;
  const { ceilings } = site.file;
  const rounds = readLimit(node, 'Rounds', 'Rounds', site) ?? Math.min(defaultRounds, ceilings.Rounds);
  const offer = offerOperations(entry, site);
  const schema = readSchema(node.get('Schema'), site.diagnostics);
  const task: Say = { kind: 'say', role: 'request', value: feed };
  const ask: ModelCall = {
    kind: 'model',
    models: modelsFor(node, site),
    instructions: compileText(node.get('Instructions'), site),
    schema,
  };
  const answer = schema ? feed : map({ Content: variable('Feed', 'Content') });
  if (!offer.length) return block(task, ask, value(answer));

  const last = isRound(rounds);
  const runCalls = block(
    { kind: 'chosen', concurrency: Math.min(defaultChosenConcurrency, ceilings.Concurrency) },
    { kind: 'say', role: 'results', value: feed },
  );
  const body = block(
    choose(last, answerNow),
    { ...ask, offer, withhold: last },
    exitWhen(operate('Equals', variable('$conversation', 'Calls'), literal(0)), answer),
    choose({ op: 'Not', operand: last }, runCalls),
  );
  return block(task, { kind: 'loop', rounds, mustExit: true, fixedFeed: true, body });
}

export function reportAgentCycles({ operations, diagnostics }: WorkflowFile): void {
  const listed = ({ entry }: Declared): readonly { text?: string; offset: number }[] =>
    entry.node.get('Operations')?.items ?? [];
  const next = (agent: Declared): Declared[] => listed(agent).flatMap(({ text = '' }) => operations.get(text) ?? []);
  for (const cycle of dependenciesFirst(operations.values(), next).cycles) {
    const names = [...cycle, ...cycle.slice(0, 1)].map(({ name }) => name);
    const place = cycle
      .slice(-1)
      .flatMap(listed)
      .find(({ text }) => text === names[0]);
    const message = `These agents call each other in a circle: ${names.join(' → ')}.`;
    if (place) diagnostics.error(place, 'cycle', message, 'Remove one of them from the Operations of another.');
  }
}
