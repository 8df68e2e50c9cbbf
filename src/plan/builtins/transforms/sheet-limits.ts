export const maxSheetLimits = { maxRows: 1_048_575, maxColumns: 16_384, maxCells: 2_000_000, maxSheets: 256 } as const;
export type SheetLimits = Record<keyof typeof maxSheetLimits, number>;

export const sheetLimits = {
  type: 'object',
  description: 'Lower limits than the built-in ones. Going past one fails the step; nothing is cut off.',
  additionalProperties: false,
  properties: {
    maxRows: { type: 'integer', minimum: 1, maximum: maxSheetLimits.maxRows, description: 'Data rows in a sheet.' },
    maxColumns: { type: 'integer', minimum: 1, maximum: maxSheetLimits.maxColumns, description: 'Columns in a sheet.' },
    maxCells: { type: 'integer', minimum: 1, maximum: maxSheetLimits.maxCells, description: 'Data cells in all.' },
    maxSheets: { type: 'integer', minimum: 1, maximum: maxSheetLimits.maxSheets, description: 'Sheets in the file.' },
  },
} as const;
