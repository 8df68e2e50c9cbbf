import { compileCalls } from '../call.ts';
import { listedOperations, type OperationKind } from '../declared.ts';
import type { CompileStep } from './step.ts';

/** ExecuteTool, WorkflowCall and AgentCall differ only in the kind of operation that they run. */
export function callsOf(kind: OperationKind): CompileStep {
  return (step, site) => {
    const tolerant = step.policy === 'BestEffort';
    if (tolerant && step.node.get('Operations')?.items.length === 1) {
      const message = `${step.kind} takes BestEffort only with several operations: one that fails leaves no result to keep.`;
      site.diagnostics.error(
        step.node.at(['OnExhausted']),
        'policy_not_accepted',
        message,
        'Write { Return: null } to go on without it.',
      );
    }
    return compileCalls(step, listedOperations(step, [kind], site), site, tolerant);
  };
}
