import { type Expression, literal, variable } from '../../plan/expression.ts';
import { copy, type JsonObject } from '../../plan/json.ts';
import { isTemplate } from '../../plan/liquid-engine.ts';
import type { Node } from '../../plan/node.ts';
import { reviewAnswer, reviewSettings } from '../../plan/review-settings.ts';
import { schemaMistake } from '../../plan/schema.ts';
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
  const request: Expression = {
    op: 'Map',
    entries: [
      ['with', input],
      ['runInput', variable('Trigger')],
    ],
  };
  const question: Expression = {
    op: 'Text',
    parts: [members.get('instructions')?.expression ?? literal(defaultQuestion)],
  };
  const timeoutMs = step.node.get('timeout')?.number;
  const edited: Expression = { op: 'List', items: [variable(name), variable('Feed')] };
  const asking: Node[] = [
    {
      kind: 'wait',
      wait: 'Review',
      question,
      schema: copy<object>(reviewAnswer) as JsonObject,
      input: variable(name),
      ...(timeoutMs && { timeoutMs }),
    },
    { kind: 'value', value: { op: 'Apply', name: 'review.edit', input: edited } },
  ];
  const nodes: Node[] = [
    { kind: 'value', as: name, value: { op: 'Apply', name: 'review.select', input: request } },
    {
      kind: 'choose',
      cases: [
        { when: { op: 'Apply', name: 'review.needed', input: variable(name) }, node: { kind: 'block', nodes: asking } },
      ],
      otherwise: { kind: 'value', value: variable(name, 'data') },
    },
  ];
  const shape = members.get('data')?.shape;
  return {
    node: { kind: 'block', nodes },
    barrier: true,
    shape: settings.get('metadataFrom') ? ungrounded(shape) : shape,
  };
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

function holdsTemplate(schema: JsonObject): boolean {
  return isTemplate(JSON.stringify(schema));
}

function ungrounded(shape: Shape): Shape {
  const { _grounding, ...properties } = asShape(shape?.properties) ?? {};
  return _grounding ? { ...shape, properties } : shape;
}
