import type { Builtin } from '../definition.ts';

export const memoryBuiltins: Builtin[] = [];
