import { own } from './json.ts';
import type { Settings } from './limits.ts';

export const defaultAlias = 'Default';

/** Turns aliases into `provider/id` entries, in failover order. An alias that is not set gives none. */
export function resolveModels(choice: string[], { models }: Pick<Settings, 'models'>): string[] {
  return [...new Set(choice.flatMap((entry) => own(models, entry) ?? (entry.includes('/') ? [entry] : [])))];
}

export function noModelMessage(choice: string[]): string {
  const alias = choice[0] ?? defaultAlias;
  const shortcut = alias === defaultAlias ? ', or set STEPWELL_MODEL=<provider>/<model id>' : '';
  return `No model is set for "${alias}". Add "Models: { ${alias}: [<provider>/<model id>] }" to stepwell.yaml${shortcut}.`;
}

export function noPriceMessage(model: string): string {
  return `A Cost budget needs a price for ${model}. Add "Prices: { ${model}: { Input: <dollars>, Output: <dollars> } }" to stepwell.yaml.`;
}

/** A deployment's settings, with a run's own choice of `Default`. */
export function settingsFor({ ceilings, models, prices, variables }: Settings, model: string[] | undefined): Settings {
  const chosen = model && { Default: resolveModels(model, { models }) };
  return { ceilings, prices, variables, models: { ...models, ...chosen } };
}
