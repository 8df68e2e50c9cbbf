import { formatPath } from '../../../plan/field-path.ts';
import { listShape, mapShape } from '../../shape.ts';
import { defaultChosenConcurrency } from '../agent.ts';
import { compileInput } from '../call.ts';
import { offerOperations } from '../declared.ts';
import { compileText } from '../expression.ts';
import { readLimit } from '../limits.ts';
import { modelsFor, systemPrompt } from '../models.ts';
import { readSchema, shapeOfSchema } from '../user-schema.ts';
import type { CompileStep } from './step.ts';

const string = { type: 'string' };
const callFields = [
  ['Id', string],
  ['Operation', string],
] as const;
const replyShape = mapShape([
  ['Content', string],
  ['ToolCalls', listShape(mapShape([...callFields, ['Input', undefined]]))],
]);
const resultsShape = listShape(
  mapShape([...callFields, ['Result', undefined], ['Error', undefined]], ['Result', 'Error']),
);

export const modelCall: CompileStep = (step, site) => {
  const { node } = step;
  const offer = offerOperations(step, site);
  for (const name of offer) site.file.offered.add(name);
  const schema = readSchema(node.get('Schema'), site.diagnostics);
  return {
    node: {
      kind: 'model',
      models: modelsFor(node, site),
      instructions: systemPrompt(site, compileText(node.get('Instructions'), site)),
      prompt: compileText(node.get('Prompt'), site),
      offer: offer.length ? offer : undefined,
      schema,
      temperature: node.get('Temperature')?.number,
      maxTokens: readLimit(node, 'MaxTokens', 'ReplyLength', site),
    },
    shape: node.get('Schema') ? shapeOfSchema(schema) : replyShape,
  };
};

export const executeModelToolCall: CompileStep = ({ node }, site) => {
  const usual = Math.min(defaultChosenConcurrency, site.file.ceilings.Concurrency);
  return {
    node: { kind: 'chosen', concurrency: readLimit(node, 'Concurrency', 'Concurrency', site) ?? usual },
    shape: resultsShape,
  };
};

export const deliverResults: CompileStep = (step, site) => {
  const value = compileInput(step, site);
  const read = value.op === 'Field' ? formatPath(value.name, value.path) : undefined;
  const label = (read === 'Feed' ? site.feedName : read) ?? step.name;
  return { node: { kind: 'say', role: 'results', value, label }, shape: site.feed };
};
