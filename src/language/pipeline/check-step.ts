import { own } from '../../plan/json.ts';
import { closest, suggest } from '../../plan/suggest.ts';
import { checkSchema } from '../check-schema.ts';
import type { Diagnostics } from '../diagnostics.ts';
import { asShape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { warnOfRetryCounts } from './retry.ts';
import type { Site, WrittenStep } from './site.ts';
import { controlTypeOf, outdatedTypes, settingsSchemaOf, stepTypes, unsupportedTypes } from './step-types.ts';
import { stepKeys } from './workflow-schema.ts';

/** Checks the keys beside `name`. False if the step has no type that we know. */
export function checkStep({ name, type, node }: WrittenStep, { diagnostics, declared }: Site): boolean {
  const known = stepTypes.includes(type);
  const control = controlTypeOf(type);
  const settings = asShape(asShape(settingsSchemaOf(type))?.properties);
  const except: string[] = [];
  const refuse = (key: string, code: string, message: string, fix: string): void => {
    const member = node.get(key);
    if (member) diagnostics.error(member.key, code, message, fix);
    except.push(key);
  };
  refuse('forEach', 'outdated', 'forEach on a step is outdated.', 'Put the step inside a control.foreach.');
  if (control?.container) {
    refuse('retry', 'unknown_key', `${type} takes no retry.`, 'Set it on the steps inside, or under settings.');
  }
  if (control && !settings && node.get('with')?.entries.length) {
    refuse('with', 'unknown_key', `${type} takes no with.`, 'Write its settings beside name.');
    except.push(...control.required);
  }
  for (const key of Object.keys(settings ?? {})) {
    if (!Object.hasOwn(stepKeys, key))
      refuse(key, 'unknown_key', `${key} is a setting of ${type}.`, 'Move it under with.');
  }
  const schema = {
    type: 'object',
    required: ['name', 'type', ...(control?.required ?? [])],
    properties: { ...stepKeys, ...control?.properties },
  };
  checkSchema(node, schema, { diagnostics, label: known ? type : 'A step', closed: known, except });
  warnOfRetryCounts(node, diagnostics);

  const first = declared.get(name);
  if (first && first !== node) {
    const message = `There is already a step named ${name}, on line ${diagnostics.locate(first).line}.`;
    diagnostics.error(node.at(['name']), 'duplicate_name', message, 'Rename one of them.');
  }
  const place = node.get('type');
  if (!known && place?.text !== undefined) reportUnknownType(type, place, diagnostics);
  return known;
}

function reportUnknownType(type: string, place: YamlNode, diagnostics: Diagnostics): void {
  const today = own(outdatedTypes, type);
  if (today) diagnostics.error(place, 'outdated', `${type} is outdated.`, `Write ${today}.`);
  else if (unsupportedTypes.includes(type)) diagnostics.error(place, 'unsupported', `${type} is not supported yet.`);
  else {
    const meant = closest(type, stepTypes) ?? stepTypes.find((one) => one.split('.')[1] === type.split('.').at(-1));
    const family = stepTypes.filter((one) => one.startsWith(`${type.split('.')[0]}.`));
    const fix = meant ? `Did you mean ${meant}?` : suggest(type, family);
    diagnostics.error(place, 'unknown_type', `There is no step type ${type}.`, fix);
  }
}
