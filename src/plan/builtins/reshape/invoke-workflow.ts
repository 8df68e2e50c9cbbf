import type { Builtin } from '../definition.ts';

/** Both formats compile this to an `invoke` node, so it has no function and is not in the registry. */
export const invokeWorkflowBuiltin = {
  name: 'action.invoke-workflow',
  description: 'Runs another workflow, of either format. Gives the keys of its output, plus `files`.',
  input: {
    type: 'object',
    properties: {
      workflow: { type: 'string', minLength: 1, description: 'Its name, `workflows.<name>` or its id.' },
      workflowId: { type: 'string', minLength: 1, description: 'Another name for `workflow`.' },
      input: { type: 'object', description: 'Its input. A key that it does not declare is refused.' },
      execution: {
        enum: ['inline', 'child'],
        default: 'inline',
        description: '`inline` runs it within this run and its budget; `child` starts a run of its own.',
      },
      wait: {
        type: 'boolean',
        default: true,
        description: 'For a child. If false, the step gives `{ runId, workflow, status }` at once.',
      },
      timeout: { type: 'integer', minimum: 1, default: 300_000, description: 'For a child: milliseconds to wait.' },
      tags: { type: 'array', items: { type: 'string' }, description: 'For a child: the tags of its run.' },
      pollInterval: { type: 'number', description: 'Does nothing: the end of a child is noticed at once.' },
    },
  },
  output: { type: 'object' },
  idempotent: false,
} as const satisfies Builtin;
