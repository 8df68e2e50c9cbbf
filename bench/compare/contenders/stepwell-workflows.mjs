import { range } from '../../support/figures.mjs';
import * as work from '../work.mjs';

const set = (name, fields) => ({ name, type: 'transform.set', with: { fields } });

/** Each gives the workflow, its input, and how to read the result from the run if that is not its output. */
export function workflowsOf(mock) {
  const next = (Method) => ({ Tool: 'Next', Locator: `${mock.tools}/next`, Method });
  const Triggers = [{ New: 'Start', Schema: { type: 'object' } }];

  const fieldSteps = (field) => [
    {
      name: `${field}-0`,
      type: 'ai.extract',
      // The peers do not look for the values in the text either.
      with: { input: '{{ input.text }}', schema: work.fieldSchema(field), model: 'mock/slow', grounded: false },
    },
    ...work.transforms.map(({ liquid }, i) =>
      set(`${field}-${i + 1}`, { [field]: `{{ steps.${field}-${i}.output.${field} | ${liquid} }}` }),
    ),
  ];
  const lastValue = (field) => `{{ steps.${field}-${work.transforms.length}.output.${field} }}`;
  const document = () => ({
    workflow: {
      name: 'document',
      inputs: [{ name: 'text', type: 'string' }],
      steps: work.fields.flatMap(fieldSteps),
      output: Object.fromEntries(work.fields.map((field) => [field, lastValue(field)])),
    },
    input: { text: work.documentText },
  });

  const before = (i) => (i ? `steps.decide-${i - 1}.output.result.n` : 'input.n');
  const branch = (i) => ({
    name: `decide-${i}`,
    type: 'control.if',
    condition: `${before(i)} > 500`,
    // biome-ignore lint/suspicious/noThenProperty: the format's own key
    then: [set(`shrink-${i}`, { n: `{{ ${before(i)} | minus: 377 }}` })],
    else: [set(`grow-${i}`, { n: `{{ ${before(i)} | times: 2 | plus: 1 }}` })],
  });

  return {
    fanOut: ({ size }) => ({
      workflow: {
        Workflow: 'FanOut',
        Triggers,
        Operations: [next('GET')],
        Steps: [
          {
            ForEach: 'Results',
            Items: { Field: 'Trigger.items' },
            Concurrency: work.fanOutWidth,
            Operations: ['Next'],
            Input: { n: { Field: 'Item' } },
          },
        ],
        Output: { Value: { Field: 'Results[*].n' } },
      },
      input: { items: range(size) },
    }),

    document,
    documentByHand: document,

    steps: ({ size }) => ({
      workflow: {
        name: 'steps',
        inputs: [{ name: 'n', type: 'number' }],
        steps: range(size / 2).map(branch),
        output: `{{ ${before(size / 2)} }}`,
      },
      input: { n: 1 },
      read({ steps, output }) {
        const recorded = Object.values(steps).filter(({ status }) => status === 'completed').length;
        if (recorded !== size) throw new Error(`${recorded} of ${size} steps were recorded.`);
        return output;
      },
    }),

    agent: ({ size }) => ({
      workflow: {
        Workflow: 'Agent',
        Triggers,
        Operations: [
          { Tool: 'ReadPage', Locator: `${mock.tools}/page`, Method: 'GET', Schema: work.pageSchema },
          { Agent: 'Reader', Instructions: work.agentInstructions, Operations: ['ReadPage'], Rounds: size + 1 },
        ],
        Steps: [{ AgentCall: 'Answer', Operations: ['Reader'], Task: '{{ Trigger.task }}' }],
        Output: { Value: { Field: 'Answer.Content' } },
      },
      input: { task: work.agentTask(size) },
    }),

    chain: ({ size, method }) => ({
      workflow: {
        Workflow: 'Chain',
        Triggers,
        Operations: [next(method)],
        Steps: [{ Repeat: 'Last', Rounds: size, Steps: [{ ExecuteTool: 'Call', Operations: ['Next'] }] }],
        Output: { Value: { Field: 'Last.n' } },
      },
      input: { n: 0 },
    }),

    waiting: () => ({
      workflow: {
        Workflow: 'Waiting',
        Triggers,
        Operations: [next('GET')],
        Steps: [
          { Wait: 'Answer', Question: 'Which number?' },
          { ExecuteTool: 'Call', Operations: ['Next'] },
        ],
        Output: { Value: { Field: 'Call.n' } },
      },
      input: {},
      status: 'waiting',
    }),
  };
}
