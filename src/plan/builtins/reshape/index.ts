import type { Builtin } from '../definition.ts';
import { combineBuiltin, mergeBuiltin, removeBuiltin, setBuiltin, splitBuiltin } from './definitions.ts';

/** Pure functions, which a pipeline runs inside the workflow. */
export const reshapeBuiltins: Builtin[] = [setBuiltin, removeBuiltin, combineBuiltin, splitBuiltin, mergeBuiltin];
