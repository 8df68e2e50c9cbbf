import type { Plan } from '../plan/plan.ts';
import { conversationFormat } from './conversation/index.ts';
import type { Deployment } from './deployment.ts';
import type { Diagnostic } from './diagnostics.ts';
import { pipelineFormat } from './pipeline/index.ts';
import { ParsedSource } from './source.ts';

/** Checks one text of either format by itself: the workflows that it calls are not looked up. */
export function check(
  text: string,
  { file = 'workflow.yaml', deployment }: { file?: string; deployment?: Deployment } = {},
): { plan?: Plan; diagnostics: Diagnostic[] } {
  const parsed = new ParsedSource({ file, text });
  if (parsed.formatName) parsed.use(parsed.formatName === 'pipeline' ? pipelineFormat : conversationFormat);
  const plan = parsed.compile({ deployment, linked: false, callee: () => undefined, readAsset: () => undefined });
  return { ...(plan && { plan }), diagnostics: parsed.diagnostics.list() };
}
