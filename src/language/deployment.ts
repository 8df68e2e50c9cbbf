import { own } from '../plan/json.ts';
import type { Settings } from '../plan/limits.ts';
import { defaultAlias } from '../plan/models.ts';
import { closest, suggest } from '../plan/suggest.ts';
import type { Diagnostics, Place } from './diagnostics.ts';

/** What the checker knows of the place where a workflow will run. */
export type Deployment = Settings & { providers: string[]; secrets: string[]; mcpServers: string[] };

type Named = Record<string, unknown>;
type Checking = { deployment: Deployment | undefined; diagnostics: Diagnostics };

export function deploymentOf(
  config: Settings & { providers: Named; secrets: string[]; mcpServers: Named },
): Deployment {
  const { ceilings, models, prices, variables, secrets } = config;
  const [providers, mcpServers] = [Object.keys(config.providers), Object.keys(config.mcpServers)];
  return { ceilings, models, prices, variables, secrets, providers, mcpServers };
}

/** Checks an alias or a `provider/id`. `Default` always passes, since a run may bring its own. */
export function checkModel(model: string, place: Place, { deployment, diagnostics }: Checking): void {
  if (!deployment || model === defaultAlias || own(deployment.models, model)) return;
  const [, provider] = /^([^/]+)\/./.exec(model) ?? [];
  if (provider === undefined) {
    const meant = closest(model, [defaultAlias, ...Object.keys(deployment.models)]);
    const fix = meant ? `Did you mean ${meant}?` : `Add ${model} under Models in stepwell.yaml, or write provider/id.`;
    diagnostics.error(place, 'unknown_model', `There is no model alias ${model}.`, fix);
  } else if (!deployment.providers.includes(provider)) {
    diagnostics.error(
      place,
      'unknown_provider',
      `There is no provider ${provider}.`,
      suggest(provider, deployment.providers),
    );
  }
}

export function checkSecret(name: string, place: Place, { deployment, diagnostics }: Checking): void {
  if (!deployment || deployment.secrets.includes(name)) return;
  const meant = closest(name, deployment.secrets);
  const fix = meant ? `Did you mean ${meant}?` : `Add ${name} to Secrets in stepwell.yaml.`;
  diagnostics.error(place, 'unknown_secret', `${name} is not a secret that workflows may use.`, fix);
}
