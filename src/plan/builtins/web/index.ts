import type { Builtin } from '../definition.ts';

export const webBuiltins: Builtin[] = [];
