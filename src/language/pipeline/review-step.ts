import { variable } from '../../plan/expression.ts';
import { holdsTemplate } from '../../plan/is-template.ts';
import { copy, type JsonObject } from '../../plan/json.ts';
import { reviewAnswer, reviewSettings } from '../../plan/review-settings.ts';
import { schemaMistake } from '../../plan/schema.ts';
import { block, choose, feed, list, map, text, value } from '../build.ts';
import { asShape, type Shape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { checkSettings, compileSettings } from './settings.ts';
import type { CompiledStep, KnownStep, Site, WrittenStep } from './site.ts';
import { compileValue } from './templates.ts';

const defaultQuestion = 'Check the marked fields, and correct those that are wrong.';

export function compileReview(step: WrittenStep, site: Site): CompiledStep {
  if (site.level.parent?.parent) {
    const fix = 'Move it out of the step around it. Its own if can make it conditional.';
    site.diagnostics.error(step.node.at(['type']), 'misplaced_step', `${step.type} must be at the top level.`, fix);
  }
  const settings = checkSettings(step, { input: step.node.get('with') ? reviewSettings : {} }, site);
  checkSelection(settings, site);
  const { input, members } = compileSettings(
    settings,
    { schema: reviewSettings, fixed: borrowed(settings, site) },
    site,
  );
  const name = `$review:${step.name}`;
  const request = map({ with: input, runInput: variable('Trigger') });
  const timeoutMs = step.node.get('timeout')?.number;
  const asking = block(
    {
      kind: 'wait',
      wait: 'Review',
      question: text(members.get('instructions')?.expression ?? defaultQuestion),
      schema: copy<object>(reviewAnswer) as JsonObject,
      input: variable(name),
      ...(timeoutMs && { timeoutMs }),
    },
    value({ op: 'Apply', name: 'review.edit', input: list(variable(name), feed) }),
  );
  const node = block(
    { kind: 'value', as: name, value: { op: 'Apply', name: 'review.select', input: request } },
    choose({ op: 'Apply', name: 'review.needed', input: variable(name) }, asking, value(variable(name, 'data'))),
  );
  const shape = members.get('data')?.shape;
  return { node, barrier: true, shape: settings.get('metadataFrom') ? ungrounded(shape) : shape };
}

/** The schema of the extraction that `data` reads, if the review has none of its own. */
function borrowed(settings: YamlNode, site: Site): JsonObject {
  const [from, data] = [settings.get('metadataFrom'), settings.get('data')];
  if (!from || !data) return {};
  const read: KnownStep[] = [];
  const { shape } = compileValue(data, site, { read });
  const extraction = read.find(({ type }) => type === 'ai.extract');
  if (!extraction && shape && !asShape(shape.properties)?._grounding) {
    const fix = "Write data: '{{ steps.<name>.output }}', naming an ai.extract step.";
    site.diagnostics.error(from, 'invalid_setting', 'metadataFrom needs data that an ai.extract step gave.', fix);
  }
  const schema = extraction?.shape === shape ? asShape(extraction?.settings?.schema) : undefined;
  return schema && !settings.get('schema') && !holdsTemplate(schema) ? { schema } : {};
}

function checkSelection(settings: YamlNode, { diagnostics }: Site): void {
  const selection = settings.get('selection');
  if (selection?.get('mode')?.text === 'confidence' && !selection.get('threshold')) {
    const fix = 'Add threshold: a number from 0 to 1, or low, medium or high.';
    diagnostics.error(selection.key, 'missing_key', 'selection needs threshold in confidence mode.', fix);
  }
  const listed = ['include', 'exclude'].flatMap((key) => selection?.get(key)?.items ?? []);
  const keyed = [selection?.get('fields'), settings.get('fieldMetadata')].flatMap((map) => map?.entries ?? []);
  const pointers = [
    ...listed.map((item) => ({ text: item.text ?? '', place: item })),
    ...keyed.map(([text, member]) => ({ text, place: member.key })),
  ];
  for (const { text, place } of pointers) {
    if (/^(\/|\{[{%]|$)/.test(text)) continue;
    const meant = `/${text.replace(/\[(\d+|\*)\]/g, '/$1').replaceAll('.', '/')}`;
    diagnostics.error(place, 'invalid_setting', `${text} is not a JSON pointer.`, `Write ${meant}.`);
  }
  const schema = settings.get('schema');
  const mistake = schema?.map && !holdsTemplate(schema.map) ? schemaMistake(schema.map) : undefined;
  if (schema && mistake) {
    diagnostics.error(schema.at(mistake.path), 'invalid_schema', `schema is not valid: ${mistake.message}.`);
  }
}

function ungrounded(shape: Shape): Shape {
  const { _grounding, ...properties } = asShape(shape?.properties) ?? {};
  return _grounding ? { ...shape, properties } : shape;
}
