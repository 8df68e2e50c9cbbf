import type { Builtin } from '../definition.ts';
import { sheetLimits } from './sheet-limits.ts';

const columns = {
  type: 'array',
  minItems: 1,
  description: 'The columns, from left to right.',
  items: {
    type: 'object',
    required: ['key'],
    properties: {
      key: { type: 'string', description: 'The key to read from each row.' },
      header: { type: 'string', description: 'The text of the header. The key if absent.' },
      type: {
        enum: ['string', 'number', 'boolean', 'date'],
        description: 'What the values become. A date is read from ISO 8601. If absent, each value keeps its own type.',
      },
    },
  },
} as const;

const rows = {
  type: 'array',
  items: { type: 'object' },
  description: 'One object for each row. A list or an object in a cell fails the step.',
} as const;

const sheetName = { type: 'string', description: 'The name of the sheet.' } as const;

export const jsonToXlsx = {
  name: 'transform.json-to-xlsx',
  description: 'Writes rows as an XLSX file. Text stays text, even if it looks like a formula.',
  input: {
    type: 'object',
    properties: {
      columns,
      rows,
      sheets: {
        type: 'array',
        minItems: 1,
        description: 'Several sheets, in place of `columns` and `rows`. Unnamed ones are Sheet1, Sheet2 and so on.',
        items: { type: 'object', required: ['columns', 'rows'], properties: { name: sheetName, columns, rows } },
      },
      filename: { type: 'string', default: 'output.xlsx', description: 'The name of the file.' },
      limits: sheetLimits,
    },
  },
  output: {
    type: 'object',
    additionalProperties: false,
    properties: {
      fileId: { type: 'string', description: 'The new file.' },
      filename: { type: 'string', description: 'Its name.' },
      sheetCount: { type: 'integer', description: 'How many sheets it has.' },
      sheets: {
        type: 'array',
        description: 'Its sheets, in order.',
        items: {
          type: 'object',
          additionalProperties: false,
          properties: { name: sheetName, rowCount: { type: 'integer', description: 'Its rows, without the header.' } },
        },
      },
    },
  },
  problems: (settings) =>
    ['columns', 'rows'].flatMap((key) => {
      const given = settings[key] !== undefined;
      if (settings.sheets === undefined) {
        return given ? [] : [{ path: [], message: `${key} is required, unless there are sheets.` }];
      }
      return given ? [{ path: [key], message: `With sheets, ${key} belongs inside each sheet.` }] : [];
    }),
  idempotent: true,
} as const satisfies Builtin;
