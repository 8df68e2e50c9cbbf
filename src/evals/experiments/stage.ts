import type { Json, JsonObject } from '../../plan/json.ts';
import type { Node } from '../../plan/node.ts';
import type { Plan } from '../../plan/plan.ts';
import type { Rehearsal } from '../../plan/run.ts';
import { suggest } from '../../plan/suggest.ts';
import { nodesOf } from '../../plan/walk.ts';
import { BrokenExample } from '../datasets/example.ts';
import type { Meta } from '../datasets/meta.ts';
import { completed, isWholeOutput } from './overrides.ts';

function allNodes({ body, operations, hooks }: Plan): Node[] {
  const agents = Object.values(operations).flatMap((operation) => (operation.kind === 'agent' ? [operation.body] : []));
  return [body, ...agents, ...hooks.map((hook) => hook.body)].flatMap(nodesOf);
}

function stepsIn(nodes: Node[]): Map<string, Node> {
  return new Map(nodes.flatMap((node) => (node.step ? [[node.step.name, node]] : [])));
}

/** The steps and operations that an example's `meta.json` can name: those of a workflow, and of all that it calls. */
export class Stage {
  readonly #own: Map<string, Node>;
  readonly #steps: Map<string, Node>;
  readonly #operations: string[];
  readonly #workflows: string[];
  /** A callee is named at run time, so not every name is known. */
  readonly #isOpen: boolean;

  constructor(plan: Plan, callees: Plan[]) {
    const plans = [...callees, plan];
    const nodes = plans.flatMap(allNodes);
    this.#own = stepsIn(allNodes(plan));
    this.#steps = stepsIn(nodes);
    this.#operations = plans.flatMap(({ operations }) => Object.keys(operations));
    this.#workflows = callees.map(({ name }) => name);
    this.#isOpen = nodes.some((node) => node.kind === 'invoke' && node.workflow.op !== 'Literal');
  }

  /** A name that nothing has breaks the example: its mock would do nothing, and its count would always be 0. */
  rehearsal(meta: Meta, live: boolean): Rehearsal {
    const { mocks = {}, answers = {}, expectCalls = {}, overrides, review } = meta;
    const steps = [...this.#steps.keys()];
    const reviews = steps.filter((name) => this.#steps.get(name)?.step?.type === 'control.human_review');
    requireNames('overrides', overrides?.steps, [...this.#own.keys()], 'step');
    if (!this.#isOpen) {
      requireNames('mocks', mocks, [...this.#operations, ...steps], 'operation or step');
      requireNames('answers', answers, ['', ...steps], 'step');
      requireNames('expectCalls', expectCalls, [...this.#operations, ...this.#workflows], 'operation');
      requireNames('review', review?.steps, reviews, 'review step');
    }
    const filled = (values: object): [string, Json][] =>
      Object.entries(values).map(([name, value]) => {
        const node = this.#steps.get(name);
        return [name, node ? completed(node, value) : value];
      });
    const patches = filled(overrides?.steps ?? {});
    const simulated = Object.entries(review?.steps ?? {}).flatMap(([name, { simulate }]) =>
      simulate ? [[name, simulate.outcome === 'rejected' ? { $decline: true } : { edits: simulate.edits ?? {} }]] : [],
    );
    return {
      live,
      mocks: Object.fromEntries(filled(mocks)),
      patches: Object.fromEntries(patches),
      replaced: patches
        .filter(([name, value]) => isWholeOutput(this.#own.get(name) as Node, value))
        .map(([name]) => name),
      answers: { ...Object.fromEntries(simulated), ...(answers as JsonObject) },
    };
  }
}

function requireNames(key: string, given: object | undefined, known: string[], kind: string): void {
  const unknown = Object.keys(given ?? {}).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const hint = suggest(unknown, new Set(known.filter(Boolean))) ?? '';
  throw new BrokenExample(`${key} in meta.json names ${unknown}, and the workflow has no such ${kind}. ${hint}`.trim());
}
