import type { Builtin } from '../definition.ts';

export const reshapeBuiltins: Builtin[] = [];
