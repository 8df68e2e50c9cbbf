import { builtins } from '../../plan/builtins/registry.ts';
import { FailureError } from '../../plan/failure.ts';
import type { JsonObject } from '../../plan/json.ts';
import type { BuiltinFunction, BuiltinLoaders } from '../tool-context.ts';

/** Makes each function refuse its definition's `problems`: the checker cannot judge what a template or a model gives. */
export function checked(loaders: BuiltinLoaders): BuiltinLoaders {
  return Object.fromEntries(
    Object.entries(loaders).map(([name, load]) => [
      name,
      async (): Promise<BuiltinFunction<JsonObject>> => {
        const run = await load();
        return async (input, context) => {
          const messages = builtins
            .get(name)
            ?.problems?.(input)
            .map(({ message }) => message);
          if (messages?.length) throw new FailureError('invalid_input', messages.join(' '), { delivery: 'unsent' });
          return run(input as never, context);
        };
      },
    ]),
  );
}
