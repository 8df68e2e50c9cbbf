import type { Builtin } from '../definition.ts';

export const transformsBuiltins: Builtin[] = [];
