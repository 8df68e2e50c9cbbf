import { isObject } from '../../json.ts';
import type { Builtin } from '../definition.ts';
import { sheetLimits } from './sheet-limits.ts';

export const xlsxToJson = {
  name: 'transform.xlsx-to-json',
  description: 'Reads one sheet of an XLSX file, or a CSV file, as a list of rows. Formulas give their saved results.',
  input: {
    type: 'object',
    required: ['input'],
    properties: {
      input: { format: 'file', description: 'The XLSX or CSV file.' },
      sheet: {
        type: ['string', 'integer'],
        minimum: 0,
        description: 'The name of the sheet, or its index from 0. The first visible sheet if absent.',
      },
      range: {
        type: 'string',
        pattern: '^\\$?[A-Za-z]{1,3}\\$?([1-9][0-9]*)?(:\\$?[A-Za-z]{1,3}\\$?([1-9][0-9]*)?)?$',
        description: 'The cells to read, such as `B3:F200`, `A:D`, or `B3` for all from there on.',
      },
      headerRow: {
        anyOf: [{ type: 'integer', minimum: 1 }, { const: false }],
        description:
          'The number of the row that names the columns, as the spreadsheet shows it, or `false` if there is none. ' +
          'If absent, the first row of the table, below any title.',
      },
      columns: {
        type: 'array',
        minItems: 1,
        description: 'The columns to keep, and their keys. Every column if absent.',
        items: {
          type: 'object',
          required: ['key'],
          properties: {
            key: { type: 'string', minLength: 1, description: 'The key in each row.' },
            index: { type: 'integer', minimum: 0, description: 'The position of the column in the range, from 0.' },
            header: { type: 'string', description: 'The text of its header. With no `index` either, the key.' },
          },
        },
      },
      valueMode: {
        enum: ['raw', 'displayed'],
        default: 'raw',
        description: '`raw` gives numbers, booleans and ISO dates. `displayed` gives the text that a cell shows.',
      },
      blankCells: {
        enum: ['empty-string', 'null', 'omit', null],
        default: 'empty-string',
        description: 'What an empty cell becomes.',
      },
      blankRows: { enum: ['skip', 'keep'], default: 'skip', description: 'What happens to empty rows in the table.' },
      delimiter: {
        type: 'string',
        minLength: 1,
        maxLength: 1,
        description:
          'CSV only: what separates the cells. If absent, a comma, semicolon, tab or bar, as the file shows.',
      },
      decimalSeparator: {
        enum: ['.', ','],
        description: 'CSV only: the decimal mark of its numbers, for a file that leaves it in doubt.',
      },
      encoding: {
        type: 'string',
        default: 'utf-8',
        description: 'CSV only: the encoding of the file, such as `windows-1252` or `utf-16le`.',
      },
      outputCsv: { type: 'boolean', default: false, description: 'Also writes the rows as a CSV file.' },
      outputFilename: { type: 'string', description: "The name of that file. The input's, with .csv, if absent." },
      includeMetadata: { type: 'boolean', default: false, description: 'Adds `sheet` and `diagnostics`.' },
      limits: sheetLimits,
    },
  },
  output: {
    type: 'object',
    additionalProperties: false,
    properties: {
      rows: { type: 'array', items: { type: 'object' }, description: 'One object for each row.' },
      fileId: { type: 'string', description: 'With `outputCsv`: the CSV file.' },
      sheet: {
        type: 'object',
        description: 'With `includeMetadata`: what was read.',
        properties: {
          name: { type: 'string', description: 'The name of the sheet.' },
          index: { type: 'integer', description: 'Its position, from 0.' },
          headerRow: { type: ['integer', 'null'], description: 'The number of the header row.' },
          columns: { type: 'array', items: { type: 'string' }, description: 'The keys of the rows, in order.' },
          rowCount: { type: 'integer', description: 'How many rows were read.' },
        },
      },
      diagnostics: {
        type: 'array',
        description: 'With `includeMetadata`: the warnings, such as a skipped title or a renamed column.',
        items: {
          type: 'object',
          properties: {
            code: { type: 'string', description: 'The kind of warning.' },
            message: { type: 'string', description: 'What happened, and where.' },
          },
        },
      },
    },
  },
  problems: ({ columns, headerRow }) => {
    const keys = new Set<unknown>();
    return (Array.isArray(columns) ? columns : []).flatMap((column, position) => {
      if (!isObject(column)) return [];
      const { key, index, header } = column;
      const mistakes = [
        keys.has(key) && `Two columns have the key ${JSON.stringify(key)}.`,
        index !== undefined && header !== undefined && 'A column takes an index or a header, not both.',
        index === undefined && headerRow === false && 'With headerRow: false, a column needs an index.',
      ];
      keys.add(key);
      return mistakes.flatMap((message) => (message ? [{ path: ['columns', position], message }] : []));
    });
  },
  idempotent: true,
} as const satisfies Builtin;
