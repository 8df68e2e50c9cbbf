import type { Config } from '../../../config/config.ts';
import type { Ask } from '../../../plan/ask.ts';
import { FailureError } from '../../../plan/failure.ts';
import { own } from '../../../plan/json.ts';

export interface ModelSettings {
  provider?: string;
  model?: string;
  reasoningEffort?: string;
}

export type ModelChoice = Pick<Ask, 'models' | 'reasoningEffort'>;

/** The models that a step's settings name. With neither `provider` nor `model`, the workflow's default applies. */
export function modelChoice({ provider, model, reasoningEffort }: ModelSettings, config: Config): ModelChoice {
  const name = model || provider;
  if (!name) return { reasoningEffort };
  const models = model && provider ? atProvider(provider, model, config) : named(name, config);
  if (models.length) return { models, reasoningEffort };
  const known = (names: object): string => Object.keys(names).join(', ') || 'none';
  throw new FailureError(
    'unknown_model',
    `No model is configured for "${[provider, model].filter(Boolean).join('/')}". Add an alias of that name, ` +
      `or name an alias (${known(config.models)}) or provider/id (providers: ${known(config.providers)}).`,
  );
}

function named(name: string, config: Config): string[] {
  if (own(config.models, name)) return [name];
  if (name.includes('/') && own(config.providers, providerOf(name))) return [name];
  // A bare provider or id stands for the first entry that has it, those of the default alias first.
  const entries = [...(config.models.Default ?? []), ...Object.values(config.models).flat()];
  return entries.filter((entry) => providerOf(entry) === name || entry === `${providerOf(entry)}/${name}`).slice(0, 1);
}

function atProvider(provider: string, model: string, config: Config): string[] {
  const entry = `${provider}/${model}`;
  if (own(config.models, entry)) return [entry];
  const providers = own(config.providers, provider) ? [provider] : own(config.models, provider)?.map(providerOf);
  const [first] = providers ?? [];
  if (!first) return [];
  return own(config.models, model)?.filter((each) => providerOf(each) === first) ?? [`${first}/${model}`];
}

function providerOf(entry: string): string {
  return entry.split('/', 1).join();
}
