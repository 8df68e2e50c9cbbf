import { own } from '../plan/json.ts';
import { closest } from '../plan/suggest.ts';
import type { Config } from './config.ts';
import { ConfigError } from './error.ts';
import type { ConfigFile } from './file.ts';

function mistakeIn(model: string, providers: Config['providers']): string | undefined {
  const provider = /^([^/]+)\/./.exec(model)?.[1];
  if (provider !== undefined && own(providers, provider)) return undefined;
  const names = Object.keys(providers);
  const known = `The providers are ${names.join(', ')}.`;
  if (provider === undefined) return `"${model}" must be written provider/id. ${known}`;
  const likely = closest(provider, names);
  return `"${model}" names no provider that exists. ${likely ? `Did you mean ${likely}?` : known}`;
}

export function readModels(file: ConfigFile, providers: Config['providers']): Pick<Config, 'models' | 'prices'> {
  const check = (field: string, model: string): void => {
    const mistake = mistakeIn(model, providers);
    if (mistake) file.report(field, mistake);
  };
  const { Models = {}, Prices = {} } = file.written;
  for (const [alias, choice] of Object.entries(Models)) {
    if (typeof choice === 'string') check(`Models.${alias}`, choice);
    else for (const [i, model] of choice.entries()) check(`Models.${alias}[${i}]`, model);
  }
  for (const model of Object.keys(Prices)) check(`Prices.${model}`, model);
  const models = Object.fromEntries(Object.entries(Models).map(([alias, choice]) => [alias, [choice].flat()]));
  return { models, prices: Prices };
}

/** Reads aliases and `provider/id` entries with commas between them. `source` is the flag or variable that gave them. */
export function parseModelChoice(source: string, text: string, config: Pick<Config, 'models' | 'providers'>): string[] {
  const models = text.split(',').flatMap((entry) => own(config.models, entry.trim()) ?? entry.trim());
  const mistakes = models.flatMap((model) => mistakeIn(model, config.providers) ?? []);
  if (mistakes.length) throw new ConfigError(mistakes.map((message) => ({ source, message })));
  return models;
}
