import { LiquidError, Output, type Template, toValue, toValueSync } from 'liquidjs';
import { metered, spend } from './effort.ts';
import { FailureError, messageOf } from './failure.ts';
import type { Json, JsonObject } from './json.ts';
import { finite, liquid, liquidLimits, parseLiquid, Rendering } from './liquid-engine.ts';

export interface LiquidOptions {
  /** Gives a boolean: false for `false`, `"false"`, null and `""`, and true for all else. */
  condition?: boolean;
  warn(message: string): void;
}

const shownSource = 80;
const shownWarnings = 10;

/** A template that is exactly one `{{ }}` gives its value as it is. Any other gives text, with objects as JSON. */
export function renderLiquid(source: string, scope: JsonObject, options: LiquidOptions): Json {
  const { value, missing } = metered(() => render(source, scope));
  for (const path of [...new Set(missing)].slice(0, shownWarnings)) {
    options.warn(`${path} has no value, so it is read as null.`);
  }
  if (!options.condition) return value;
  return typeof value === 'string' ? !['', 'false'].includes(value.trim()) : value !== false && value !== null;
}

/** The one output of a template that has nothing else. */
export function loneOutput(templates: Template[]): Output | undefined {
  return templates.length === 1 && templates[0] instanceof Output ? templates[0] : undefined;
}

/** What went wrong, without the position that Liquid appends. */
export function liquidReason(error: unknown): string {
  return messageOf(error instanceof LiquidError ? (error.originalError ?? error) : error).replace(/, line:\d+.*$/s, '');
}

function render(source: string, scope: JsonObject): { value: Json; missing: string[] } {
  try {
    const templates = parseLiquid(source);
    const lone = loneOutput(templates);
    const rendering = new Rendering(scope, lone !== undefined);
    return { value: lone ? typedValue(lone, rendering) : text(templates, rendering), missing: rendering.missing };
  } catch (error) {
    const shown = source.length > shownSource ? `${source.slice(0, shownSource)}…` : source;
    throw new FailureError(
      'template_error',
      `The template ${JSON.stringify(shown)} failed: ${liquidReason(error).replace(/\.$/, '')}.`,
    );
  }
}

function typedValue(output: Output, rendering: Rendering): Json {
  const value = finite(toValue(toValueSync(output.value.value(rendering, false)))) ?? null;
  // The last filter is the engine's own. With no other, the value comes straight from the scope and is JSON already.
  if (typeof value !== 'object' || output.value.filters.length === 1) return value as Json;
  const plain = (_key: string, member: unknown): unknown => {
    spend(1 / 2);
    return finite(toValue(member)) ?? null;
  };
  return JSON.parse(JSON.stringify(value, plain));
}

function text(templates: Template[], rendering: Rendering): string {
  const rendered: string = liquid().renderSync(templates, rendering);
  if (rendered.length > liquidLimits.size) throw new Error(`it gives more than ${liquidLimits.size} characters`);
  return rendered;
}
