import type { Ceilings } from '../plan/limits.ts';
import type { Plan } from '../plan/plan.ts';
import type { Deployment } from './deployment.ts';
import type { Diagnostics, Place } from './diagnostics.ts';
import type { YamlNode } from './yaml-node.ts';

export interface CompileContext {
  diagnostics: Diagnostics;
  /** Absent: nothing is checked against a deployment. */
  deployment: Deployment | undefined;
  /** The deployment's, or the defaults. */
  ceilings: Ceilings;
  /** False when a text is checked alone: no callee and no asset is found, and that is no mistake. */
  linked: boolean;
  /** Takes a name, `workflows.<name>` or an id. A callee that is not found has been reported already. */
  callee(ref: string): Plan | undefined;
  readAsset(relativePath: string): Buffer | undefined;
}

export interface CalleeReference {
  /** A name, `workflows.<name>` or an id. */
  ref: string;
  place: Place;
}

/** A file format. Each function takes the file's top map, which may hold any mistake. */
export interface Format {
  /** The workflows that the file names outright. */
  callees(root: YamlNode): CalleeReference[];
  /** Reports every mistake. The plan is dropped if there was an error. */
  compile(root: YamlNode, context: CompileContext): Plan | undefined;
}
