import { createHash } from 'node:crypto';
import { compileExpression } from '../expression.ts';
import { unknown } from '../field.ts';
import { readDuration } from '../limits.ts';
import { reachOf, whyItReadsMemory, whyItWaits } from '../reach.ts';
import type { CompileStep } from './step.ts';

export const guard: CompileStep = ({ node }, site) => {
  const { file, diagnostics } = site;
  const [written, wrapped] = [node.get('Key'), node.get('Step')];
  const key = written ? compileExpression(written, site) : unknown;
  const body = file.compileSteps(wrapped ? [wrapped] : [], site);
  const reach = reachOf(body.node, file, file.offered);
  const reason = whyItWaits(reach) ?? whyItReadsMemory(reach);
  if (wrapped && reason)
    diagnostics.error(
      wrapped,
      'not_cacheable',
      `A Guard cannot keep this result: ${reason}.`,
      'Take that out of the Guard.',
    );

  const hash = createHash('sha256');
  const operations = new Set([...reach.calls.map(({ operation }) => operation), ...reach.offered]);
  for (const part of [body.node, ...operations, ...reach.plans]) hash.update(JSON.stringify(part));
  return {
    node: {
      kind: 'cache',
      key: key.expression,
      identity: hash.digest('hex'),
      ttlMs: readDuration(node.get('Ttl')),
      body: body.node,
    },
    shape: body.shape,
  };
};
