import type { Expression } from '../../plan/expression.ts';
import type { JsonObject } from '../../plan/json.ts';
import type { Graph, Node } from '../../plan/node.ts';
import type { Operation } from '../../plan/operation.ts';
import type { CompileContext } from '../format.ts';
import type { Shape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import type { Level } from './level.ts';

/** An expression, and what is known of its value. */
export interface Typed {
  expression: Expression;
  shape?: Shape;
}

/** A step that has been compiled, as later steps see it. */
export interface KnownStep {
  name: string;
  type: string;
  shape: Shape;
  settings?: JsonObject;
}

export interface CompiledStep {
  node: Node;
  shape?: Shape;
  /** A condition of its type's own, besides its `if`. */
  when?: Expression;
  vacant?: Expression;
  /** It can change the world or stop the run, so no other step of its list overlaps it. */
  barrier?: boolean;
  /** Steps inside it that later steps may read. */
  leaked?: KnownStep[];
}

export interface CompiledList {
  graph: Graph;
  /** In the order of the file. */
  steps: KnownStep[];
  /** Its steps and those that they leak. */
  readable: KnownStep[];
  barrier: boolean;
}

/** A place in the file, with all that a step or a template there can see and add to. */
export interface Site extends CompileContext {
  root: YamlNode;
  inputShape: Shape;
  /** Every step of the file, by name. */
  declared: ReadonlyMap<string, YamlNode>;
  /** The steps compiled so far. One inside an isolated container has the path by which to read it from outside. */
  passed: Map<string, { via?: string }>;
  operations: Map<string, Operation>;
  models: Map<string, string[]>;
  level: Level;
  /** Loop variables. */
  variables: ReadonlyMap<string, Typed>;
  /** Inside `control.parallel` or `control.parallel_map`. */
  concurrent: boolean;
  /** The `timeout` of a step around this place. */
  deadline?: YamlNode;
  compileList(list: YamlNode | undefined, site: Site): CompiledList;
}

/** A step of the file whose name and type have been read. */
export interface WrittenStep {
  name: string;
  type: string;
  node: YamlNode;
}
