import type { Builtin } from '../../plan/builtins/definition.ts';
import { reshapeBuiltins } from '../../plan/builtins/reshape/index.ts';
import { officeTypes } from '../../plan/builtins/transforms/template.ts';
import { longestTimeout } from '../../plan/builtins/web/index.ts';
import type { Expression } from '../../plan/expression.ts';
import { isTemplate } from '../../plan/is-template.ts';
import { type JsonObject, own } from '../../plan/json.ts';
import { defaultAlias } from '../../plan/models.ts';
import type { SealedTemplate } from '../../plan/node.ts';
import { defaultTimeoutMs } from '../../plan/operation.ts';
import { checkModel } from '../deployment.ts';
import { asShape, mapShape, type Shape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { checkSettings, compileSettings } from './settings.ts';
import type { CompiledStep, Site, Typed, WrittenStep } from './site.ts';

/** These take a `url`, and keep a `timeout` for the request themselves. */
const requestTypes = ['action.http', 'action.website-reader'];
/** Any other step would put a secret in its output, a file or a prompt. */
const secretTypes = [...requestTypes, 'transform.script'];

/** The settings that name a model for one part of a step's work. */
const modelPaths = [
  ['llmModel'],
  ['figureModel'],
  ['groundingModel'],
  ['providers', 'vision'],
  ['enrichment', 'figures', 'provider'],
];

export function compileBuiltin(step: WrittenStep, builtin: Builtin, site: Site): CompiledStep {
  const settings = checkSettings(step, builtin, site);
  const values = settings.map ?? {};
  const shape = builtin.outputFor?.(values) ?? asShape(builtin.output);
  if (reshapeBuiltins.includes(builtin)) {
    const { input, members } = compileSettings(settings, { schema: builtin.input }, site);
    const value: Expression = { op: 'Apply', name: builtin.name, input };
    return { node: { kind: 'value', value }, shape: step.type === 'transform.set' ? setShape(members) : shape };
  }

  const { timeoutMs, ...timeout } = timeoutOf(step, builtin, site);
  const sealed: SealedTemplate<Expression>[] = [];
  const { input } = compileSettings(
    settings,
    {
      schema: builtin.input,
      fixed: { ...timeout, ...unrendered(step.type, settings, site) },
      sealed: secretTypes.includes(step.type) ? sealed : undefined,
      exposure: builtin.asks && 'sent to a model',
    },
    site,
  );
  const idempotent = typeof builtin.idempotent === 'function' ? builtin.idempotent(values) : builtin.idempotent;
  site.operations.set(step.name, {
    kind: 'tool',
    name: step.name,
    locator: { kind: 'builtin', name: builtin.name },
    timeoutMs,
    idempotent,
    ...(builtin.asks && { models: modelsOf(settings, builtin, site) }),
  });
  const origin = requestTypes.includes(step.type) ? writtenOrigin(settings.get('url')?.text ?? '', site) : undefined;
  return {
    node: {
      kind: 'call',
      operation: step.name,
      input,
      ...(origin && { origins: [origin] }),
      ...(sealed.length > 0 && { sealed }),
    },
    shape,
    barrier: !idempotent,
  };
}

/** The call's time limit and, for a request that sets none of its own, the `timeout` that it is to keep. */
function timeoutOf({ type, node }: WrittenStep, builtin: Builtin, site: Site): { timeoutMs: number; timeout?: number } {
  const ofStep = node.get('timeout')?.number;
  const general = ofStep ?? site.root.get('settings')?.get('timeout')?.number;
  const fallback = builtin.timeoutMs ?? defaultTimeoutMs;
  if (!requestTypes.includes(type)) return { timeoutMs: general ?? fallback };
  const ofRequest = node.get('with')?.get('timeout');
  if (ofRequest) return { timeoutMs: Math.min(ofRequest.number ?? longestTimeout, ofStep ?? longestTimeout) };
  if (general === undefined) return { timeoutMs: fallback };
  return { timeoutMs: general, timeout: Math.min(general, longestTimeout) };
}

/** The settings that the compiler gives as they are. */
function unrendered(type: string, settings: YamlNode, site: Site): JsonObject {
  if (type === 'transform.script') return { function: settings.get('function')?.value ?? '' };
  const node = type === 'transform.template' ? settings.get('template') : undefined;
  if (node?.text === undefined || isTemplate(node.value)) return {};
  const filename = node.text.split(/[/\\]/).at(-1) ?? '';
  const mimeType = own(officeTypes, filename.split('.').at(-1)?.toLowerCase() ?? '');
  const bytes = mimeType ? site.readAsset(node.text) : undefined;
  if (mimeType && bytes) return { template: { $inline: { filename, mimeType, base64: bytes.toString('base64') } } };
  if (!mimeType) site.diagnostics.error(node, 'invalid_setting', 'template must be a .docx or .xlsx file.');
  else if (site.linked) {
    const fix = 'Give a path relative to the workflow file, within its folder.';
    site.diagnostics.error(node, 'missing_file', `The template ${node.text} was not found.`, fix);
  }
  return {};
}

/** The workflow's models. The built-in resolves a step's own choice; only a name that nothing has is refused here. */
function modelsOf(settings: YamlNode, builtin: Builtin, site: Site): string[] {
  const fallback = [site.root.get('defaultModel')?.text ?? defaultAlias];
  const chosen = settings.get('provider') ?? settings.get('model');
  if (!chosen && builtin.asks === 'always') site.models.set(fallback.join(), fallback);
  const others = modelPaths.map((path) => path.reduce<YamlNode | undefined>((node, key) => node?.get(key), settings));
  for (const node of [chosen, ...others]) if (node) checkChoice(node, site);
  return fallback;
}

function checkChoice(chosen: YamlNode, site: Site): void {
  const name = chosen.text;
  if (!name || isTemplate(chosen.value) || !site.deployment) return;
  const { providers, models } = site.deployment;
  const ids = Object.values(models).flatMap((entries) => entries.map((entry) => entry.slice(entry.indexOf('/') + 1)));
  if (!providers.includes(name) && !ids.includes(name)) checkModel(name, chosen, site);
}

/** The origin of a URL whose scheme, host and port are the author's own words, or a plain variable's. */
function writtenOrigin(url: string, { deployment }: Site): string | undefined {
  const text = url.replace(/\{\{\s*env\.(\w+)\s*\}\}/g, (template, name: string) =>
    !deployment || deployment.secrets.includes(name) ? template : (own(deployment.variables, name) ?? template),
  );
  const [authority] = /^https?:\/\/[^/?#\\{]+(?=[/?#]|$)/i.exec(text.trim()) ?? [];
  return authority !== undefined && URL.canParse(authority) ? new URL(authority).origin : undefined;
}

function setShape(members: Map<string, Typed>): Shape {
  const parts = ['input', 'fields'].flatMap((key) => members.get(key) ?? []).map(({ shape }) => shape);
  if (!parts.every((part) => part?.properties && !part.additionalProperties)) return undefined;
  const fields = parts.flatMap((part) => Object.entries(asShape(part?.properties) ?? {}));
  return mapShape(fields.map(([key, shape]) => [key, asShape(shape)]));
}
