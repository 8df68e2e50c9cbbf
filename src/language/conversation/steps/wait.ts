import { literal } from '../../../plan/expression.ts';
import type { YamlNode } from '../../yaml-node.ts';
import { compileInput } from '../call.ts';
import { listedOperations } from '../declared.ts';
import { compileText } from '../expression.ts';
import { readDuration } from '../limits.ts';
import { readSchema, shapeOfSchema } from '../user-schema.ts';
import { type CompileStep, needEither } from './step.ts';

export const wait: CompileStep = (step, site) => {
  needEither(step, ['Question', 'Operations'], site);
  const [declared] = listedOperations(step, ['Wait'], site);
  const setting = (key: string): YamlNode | undefined => step.node.get(key) ?? declared?.entry.node.get(key);
  if (declared && !step.node.get('Question')) declared.used = true;
  // A declared Wait with no question still tells the person what it is for.
  const about = literal(setting('Description')?.text ?? declared?.name ?? '');
  const schema = readSchema(setting('Schema'), site.diagnostics);
  return {
    node: {
      kind: 'wait',
      wait: 'Question',
      question: compileText(setting('Question'), site) ?? about,
      schema: schema ?? {},
      input: compileInput(step, site),
      timeoutMs: readDuration(setting('Timeout')),
    },
    shape: shapeOfSchema(schema),
  };
};
