import { expect, test } from 'vitest';
import { stepSchemas } from '../../src/language/conversation/step-schemas.ts';
import { codesOf, workflow } from './workflow.ts';

const Operations = ['A', 'B'].flatMap((suffix) => [
  { Tool: `Tool${suffix}`, Locator: 'module://tool' },
  { Workflow: `Workflow${suffix}` },
  { Agent: `Agent${suffix}`, Instructions: 'Help.' },
]);

const table = [
  ['ModelCall', {}, 'Attempts Wait Return'],
  ...[
    ['ExecuteTool', 'Tool'],
    ['WorkflowCall', 'Workflow'],
    ['AgentCall', 'Agent'],
  ].flatMap(([kind, operation]) => [
    [kind, { Operations: [`${operation}A`] }, 'Attempts Wait Return'],
    [kind, { Operations: [`${operation}A`, `${operation}B`] }, 'Attempts BestEffort Wait Return'],
  ]),
  ['ExecuteModelToolCall', {}, 'Attempts'],
  ['ForEach', { Operations: ['ToolA'] }, 'Attempts BestEffort Wait Return'],
  ['ForEach', { Steps: [] }, 'BestEffort Wait Return'],
  ['RefineLoop', { Operations: ['ToolA'], Rounds: 2, Until: true }, 'Attempts BestEffort Wait Return'],
  ['Supervise', { Operations: ['AgentA'], Rounds: 2, Judge: 'Good.' }, 'Attempts BestEffort Wait Return'],
  ['Debate', { Instructions: 'Decide.', Models: ['a/b', 'c/d'], Rounds: 2 }, 'Attempts BestEffort Wait Return'],
  ['Repeat', { Rounds: 2, Steps: [] }, 'BestEffort Wait Return'],
  ['While', { Condition: true, Steps: [] }, 'BestEffort Wait Return'],
  ['Scope', { Budget: { Calls: 1 }, OnExhausted: 'Wait', Steps: [] }, 'BestEffort Wait Return'],
  ['Wait', { Question: 'Sure?' }, 'Return'],
  ['Branch', { Cases: [{ Case: 'Only', When: true, Steps: [] }] }, ''],
  ['DeliverResults', {}, ''],
  ['Exit', {}, ''],
  ['Guard', { Key: 1, Step: { ModelCall: null } }, ''],
];

const limits = {
  Attempts: { Attempts: 2 },
  BestEffort: { OnExhausted: 'BestEffort' },
  Wait: { OnExhausted: 'Wait' },
  Return: { OnExhausted: { Return: { Field: 'Error.Message' } } },
};

test('the table has every kind', () => {
  expect(new Set(table.map(([kind]) => kind))).toEqual(new Set(Object.keys(stepSchemas)));
});

test.each(table)('%s %j accepts: %s', (kind, fields, expected) => {
  const accepted = Object.entries(limits).filter(([, limit]) => {
    const Steps = [{ Repeat: null, Rounds: 1, Steps: [{ [kind]: 'Subject', ...fields, ...limit }] }];
    return codesOf(workflow({ Operations, Steps })).length === 0;
  });
  expect(accepted.map(([name]) => name).join(' ')).toBe(expected);
});
