import { literal } from '../../plan/expression.ts';
import { isTemplate } from '../../plan/is-template.ts';
import type { Plan } from '../../plan/plan.ts';
import { bareName } from '../../plan/workflow-ref.ts';
import { block, value } from '../build.ts';
import { checkSchema } from '../check-schema.ts';
import { checkModel } from '../deployment.ts';
import type { Diagnostics } from '../diagnostics.ts';
import type { CalleeReference, CompileContext, Format } from '../format.ts';
import { asShape, mapShape } from '../shape.ts';
import type { YamlNode } from '../yaml-node.ts';
import { inputsSchema } from './inputs.ts';
import { calleeNode } from './invoke-step.ts';
import { Level } from './level.ts';
import { compileLimit } from './limit.ts';
import { warnOfRetryCounts } from './retry.ts';
import { warnInert, warnOfUnknownKeys } from './settings.ts';
import type { Site } from './site.ts';
import { allSteps, compileList } from './steps.ts';
import { compileValue } from './templates.ts';
import { namePattern, versionPattern, workflowSchema } from './workflow-schema.ts';

/** The format whose keys are `name` and `steps`. */
export const pipelineFormat: Format = { callees, compile };

function callees(root: YamlNode): CalleeReference[] {
  return allSteps(root.get('steps')).flatMap((step) => {
    const place = step.get('type')?.text === 'action.invoke-workflow' ? calleeNode(step) : undefined;
    return place?.text && !isTemplate(place.value) ? [{ ref: place.text, place }] : [];
  });
}

function compile(root: YamlNode, context: CompileContext): Plan {
  checkTop(root, context);
  const schema = inputsSchema(root.get('inputs'), context.diagnostics);
  const named = allSteps(root.get('steps')).flatMap((step) => {
    const name = step.get('name')?.text;
    return name === undefined ? [] : [[name, step] as const];
  });
  const site: Site = {
    ...context,
    root,
    inputShape: root.get('inputs')?.items.length ? schema : undefined,
    // Reversed, so that the first of two steps with one name wins.
    declared: new Map([...named, ...named.toReversed()]),
    passed: new Map(),
    operations: new Map(),
    models: new Map(),
    level: new Level([]),
    variables: new Map(),
    concurrent: false,
    compileList,
  };
  const { graph, readable } = compileList(root.get('steps'), site);
  for (const step of readable) site.level.reveal(step);
  const written = root.get('output');
  const output = written ? compileValue(written, site).expression : literal(null);
  const limit = compileLimit(graph, site);
  const [description, release] = [root.get('description')?.text, root.get('version')?.text];
  const keys = limit?.policy.kind === 'Return' ? [] : (written?.entries ?? []);
  return {
    name: root.get('name')?.text ?? '',
    ...(description && { description }),
    format: 'pipeline',
    ...(release && { release }),
    access: accessOf(root, context.diagnostics),
    triggers: [{ kind: 'New', name: 'New', schema }],
    fileForm: '$file',
    operations: Object.fromEntries(site.operations),
    body: block(graph, value(output)),
    ...(keys.length > 0 && { outputSchema: mapShape(keys.map(([key]) => [key, undefined])) }),
    ...(limit && { limit }),
    ...(limit?.policy.kind === 'BestEffort' && written && { salvage: output }),
    singleAttempt: true,
    hooks: [],
    ephemeral: false,
    callees: [...new Set(callees(root).map(({ ref }) => bareName(ref)))],
    models: [...site.models.values()],
  };
}

function checkTop(root: YamlNode, context: CompileContext): void {
  const { diagnostics, ceilings } = context;
  const label = 'The workflow';
  checkSchema(root, workflowSchema, { diagnostics, label });
  warnOfUnknownKeys(root, { label, schema: asShape(workflowSchema), shallow: true }, diagnostics);
  warnOfRetryCounts(root.get('settings'), diagnostics);
  const [name, version, model] = [root.get('name'), root.get('version'), root.get('defaultModel')];
  if (name?.text !== undefined && !new RegExp(namePattern).test(name.text)) {
    const meant = name.text
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-');
    const message = 'name takes lower-case letters, digits, _ and -, and starts with a letter or a digit.';
    diagnostics.error(name, 'invalid_name', message, meant && `Write ${meant}.`);
  }
  if (version?.text !== undefined && !new RegExp(versionPattern).test(version.text)) {
    diagnostics.error(version, 'invalid_value', 'version must be a semantic version.', 'Write it as 1.4.0.');
  }
  if (model?.text) checkModel(model.text, model, context);
  const concurrency = root.get('settings')?.get('concurrency');
  if (concurrency && (concurrency.number ?? 0) > ceilings.Concurrency) {
    diagnostics.error(concurrency, 'above_ceiling', `concurrency is above the ceiling of ${ceilings.Concurrency}.`);
  }
}

function accessOf(root: YamlNode, diagnostics: Diagnostics): Plan['access'] {
  const [listed, single] = [root.get('triggerMethods'), root.get('trigger')];
  if (listed) warnInert(single, 'trigger does nothing beside triggerMethods.', diagnostics);
  const methods = (listed?.items ?? (single ? [single] : [])).filter((one) => one.get('enabled')?.boolean !== false);
  for (const method of methods) {
    warnInert(method.get('inputSchema'), 'inputSchema is not used: inputs says what a run takes.', diagnostics);
    if (method.get('type')?.text === 'email') {
      diagnostics.warning(method.at(['type']), 'unsupported', 'Stepwell receives no email, so this starts no run.');
    }
  }
  if (root.get('enabled')?.boolean === false) return 'disabled';
  return methods.some((method) => method.get('type')?.text === 'api') ? 'open' : 'manual';
}
