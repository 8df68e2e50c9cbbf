import { budgetFields } from '../../src/language/conversation/field-schemas.ts';
import {
  caseSchemas,
  hookSchemas,
  operationSchemas,
  triggerSchemas,
  workflowSchema,
} from '../../src/language/conversation/file-schema.ts';
import { formSchemas, operatorSchemas } from '../../src/language/conversation/operator-schemas.ts';
import { commonStepFields, stepSchemas } from '../../src/language/conversation/step-schemas.ts';

function table(heads, rows) {
  return [heads, heads.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function keys({ fields, required = [] }, hidden = {}) {
  const rows = Object.entries(fields)
    .filter(([key]) => !(key in hidden))
    .map(([key, { title, description }]) => [
      `\`${key}\`${required.includes(key) ? ' (required)' : ''}`,
      title,
      description,
    ]);
  return table(['Key', 'Value', 'Meaning'], rows);
}

function kinds(schemas, hidden) {
  return Object.entries(schemas).flatMap(([kind, schema]) => [
    `### ${kind}`,
    schema.description,
    keys(schema, hidden),
    ...(schema.output ? [`Output: ${schema.output}`] : []),
  ]);
}

const operands = { one: 'one value', list: 'a list, or an expression that gives one', 2: '`[a, b]`', 3: '`[a, b, c]`' };

export function conversationsPage() {
  const operators = Object.entries({ ...formSchemas, ...operatorSchemas }).map(([name, schema]) => [
    `\`${name}\``,
    schema.title ?? operands[schema.operands],
    schema.description,
  ]);
  return `${[
    '# Conversation workflow reference',
    '<!-- Generated from the schemas in src/language/conversation by `npx vitest run test/docs -u`. -->',
    'Every key of the file format. [Writing conversation workflows](../conversations.md) explains how they fit together.',
    table(
      ['Value', 'Written as'],
      [
        [
          'expression',
          'Plain data, or a map whose only key is an [operator](#operators). A condition is one that gives true or false.',
        ],
        ['template', 'Text in which `{{ path }}` inserts a value, or an expression.'],
        ['duration', '`30s`, `5m`, `2h`, `1h 30m`, or ISO 8601 with no months or years, such as `PT0.5S` or `P2D`.'],
        ['model', 'An alias from the config or `provider/id`, or a list of them in failover order.'],
        ['policy', '`BestEffort`, `Wait` or `{ Return: <expression> }`.'],
      ],
    ),
    '## The file',
    keys(workflowSchema),
    '## Budget',
    keys({ fields: budgetFields }),
    '## Triggers',
    ...kinds(triggerSchemas),
    '## Operations',
    ...kinds(operationSchemas),
    '## Steps',
    'Every step takes these keys.',
    keys({ fields: commonStepFields }),
    ...kinds(stepSchemas, commonStepFields),
    '## Cases and hooks',
    ...kinds({ ...caseSchemas, ...hookSchemas }),
    '## Operators',
    table(['Operator', 'Takes', 'Gives'], operators),
  ].join('\n\n')}\n`;
}
