import type { JsonObject } from './json.ts';

/** Whether a value is text with Liquid in it, and so is known only in the run. */
export function isTemplate(value: unknown): boolean {
  return typeof value === 'string' && /\{[{%]/.test(value);
}

/** Whether a template stands at any depth. JSON's own syntax never puts a brace or a percent sign after a brace. */
export function holdsTemplate(map: JsonObject): boolean {
  return isTemplate(JSON.stringify(map));
}
