import type { Builtin } from '../definition.ts';

export const aiBuiltins: Builtin[] = [];
