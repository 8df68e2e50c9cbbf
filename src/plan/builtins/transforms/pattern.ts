import { messageOf } from '../../failure.ts';
import { isTemplate } from '../../is-template.ts';
import type { Json } from '../../json.ts';
import { compilePattern } from '../../pattern.ts';

/** Whether a setting is text that no template will change. */
export function isWrittenOut(setting: Json | undefined): setting is string {
  return typeof setting === 'string' && !isTemplate(setting);
}

/** Why a pattern in a step's settings cannot run, if that is known before the run. */
export function patternMistake(pattern: Json | undefined, flags: string, needsGroup: boolean): string | undefined {
  if (!isWrittenOut(pattern)) return undefined;
  try {
    if (compilePattern(pattern, flags).groupCount() > 0 || !needsGroup) return undefined;
    return `The pattern /${pattern}/ needs a capture group around the value to extract.`;
  } catch (error) {
    return messageOf(error);
  }
}
