import type { Expression } from '../../plan/expression.ts';
import type { Node } from '../../plan/node.ts';
import type { Diagnostics, Place } from '../diagnostics.ts';
import type { CompileContext } from '../format.ts';
import type { Shape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import type { Declared } from './declared.ts';

/** What compiling an expression needs of its file, which may be of either format. */
export interface ExpressionFile extends Pick<CompileContext, 'diagnostics' | 'ceilings'> {
  /** Every named step so far, readable or not. */
  steps: Map<string, YamlNode>;
  /** Names that were not readable where they were read. Why is known only when the whole file has been seen. */
  unresolved: { name: string; place: Place; site: ExpressionSite; ended: boolean }[];
  /** Roughly how large the plan has grown. */
  size: number;
}

/** What the compiler knows of the whole file, and gathers as it goes. */
export interface WorkflowFile extends CompileContext, ExpressionFile {
  root: YamlNode;
  /** The workflow's own `Model`. */
  models: string[];
  operations: Map<string, Declared>;
  /** The operations that the steps so far have offered to the model. */
  offered: Set<string>;
  /** How many steps of each kind there have been. */
  counts: Map<string, number>;
  compileSteps(steps: readonly YamlNode[], site: Site): Compiled;
}

/** What an expression can read. */
export interface ExpressionSite {
  file: ExpressionFile;
  diagnostics: Diagnostics;
  feed: Shape;
  variables: ReadonlyMap<string, Variable>;
  /** The readable steps, innermost name scope first. */
  names: [Map<string, Shape>, ...Map<string, Shape>[]];
}

/** A place in the workflow. */
export interface Site extends ExpressionSite {
  file: WorkflowFile;
  /** The name of the step that gave the feed. */
  feedName?: string;
  /** In a loop or a ForEach: collects the shapes that its Exits give. */
  exits?: Shape[];
  /** Origins that the author wrote in the `Items` of the ForEach steps around. */
  origins: string[];
  depth: number;
  /** The nearest `Budget` that covers this place. */
  budget?: Place;
}

export interface Variable {
  shape: Shape;
  /** It starts as null, so any path into it may lead nowhere. */
  optional?: boolean;
}

export interface Compiled {
  node: Node;
  shape: Shape;
}

export interface Typed {
  expression: Expression;
  shape: Shape;
}

export function withVariables<S extends ExpressionSite>(site: S, variables: Record<string, Variable>): S {
  return { ...site, variables: new Map([...site.variables, ...Object.entries(variables)]) };
}

/** A site whose step names cannot be read after it. */
export function inner(site: Site): Site {
  return { ...site, names: [new Map(), ...site.names] };
}

export function inLoop(site: Site): Site {
  return withVariables(site, { Round: { shape: { type: 'integer' } } });
}
