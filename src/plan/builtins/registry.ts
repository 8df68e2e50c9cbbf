import { aiBuiltins } from './ai/index.ts';
import type { Builtin } from './definition.ts';
import { memoryBuiltins } from './memory/index.ts';
import { reshapeBuiltins } from './reshape/index.ts';
import { transformsBuiltins } from './transforms/index.ts';
import { webBuiltins } from './web/index.ts';

/** Every built-in by name. One with a dot in its name is a pipeline step type too. */
export const builtins: ReadonlyMap<string, Builtin> = new Map(
  [...webBuiltins, ...memoryBuiltins, ...reshapeBuiltins, ...transformsBuiltins, ...aiBuiltins].map((builtin) => [
    builtin.name,
    builtin,
  ]),
);
