import { reshapeBuiltins } from '../../../plan/builtins/reshape/index.ts';
import type { Json } from '../../../plan/json.ts';
import type { BuiltinFunction, BuiltinLoaders } from '../../tool-context.ts';

export const reshapeLoaders: BuiltinLoaders = Object.fromEntries(
  reshapeBuiltins.map(({ name }) => [
    name,
    async (): Promise<BuiltinFunction<Json>> => {
      const { apply } = await import('../../../plan/apply.ts');
      return async (input) => apply(name, input);
    },
  ]),
);
