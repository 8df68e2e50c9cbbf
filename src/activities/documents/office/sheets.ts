import { maxSheetLimits } from '../../../plan/builtins/transforms/sheet-limits.ts';
import { decodeCellText } from './cell-xml.ts';
import { type Cell, checkLimit, columnIndex, columnName, Grid, type Range, type Row, wholeSheet } from './grid.ts';
import { type NumberReader, numberReader, type ValueMode } from './number-format.ts';
import { checkOfficeFile, corrupt } from './office-file.ts';
import { openWorkbook, partOf, type Sheet, type Workbook } from './workbook.ts';
import { attribute, readXml } from './xml.ts';

export interface SheetContent {
  rows: Row[];
  /** The cells that hold an error such as `#DIV/0!`. */
  errors: string[];
  /** The cells whose formula has no saved result. */
  uncomputed: string[];
}

/** Every sheet as the text that its cells show, without empty rows. A sheet's rows all have one length. */
export function readSheets(bytes: Uint8Array, filename: string): { name: string; rows: string[][] }[] {
  const workbook = openWorkbook(checkOfficeFile(bytes, filename), filename);
  let size = 0;
  return workbook.sheets.map((sheet) => {
    const { rows } = readSheet(workbook, sheet, wholeSheet, 'displayed');
    const length = rows.reduce((widest, row) => Math.max(widest, row.cells.length), 0);
    size += length * Math.max(rows.length - 1, 0);
    checkLimit(filename, size, 'maxCells', maxSheetLimits.maxCells);
    return {
      name: sheet.name,
      rows: rows.map(({ cells }) => Array.from({ length }, (_, i) => String(cells[i] ?? ''))),
    };
  });
}

export function readSheet(workbook: Workbook, sheet: Sheet, range: Range, mode: ValueMode): SheetContent {
  const grid = new Grid(workbook.filename);
  const content: SheetContent = { rows: grid.rows, errors: [], uncomputed: [] };
  const readValue = valueReader(workbook, mode);
  let row = 0;
  let column = -1;
  let cells: Cell[] = [];
  let cell = '';
  let text = '';
  let inValue = false;
  let phonetic = false;
  let formula = false;

  const endCell = (): void => {
    if (row < range.top || row > range.bottom || column < range.left || column > range.right) return;
    const type = attribute(cell, 't');
    if (type === 'e') content.errors.push(`${columnName(column)}${row}`);
    if (formula && !text && type !== 'str') content.uncomputed.push(`${columnName(column)}${row}`);
    const value = text && readValue(text, type, attribute(cell, 's'));
    if (value === undefined || column >= maxSheetLimits.maxColumns || row > maxSheetLimits.maxRows + 1) {
      throw corrupt(workbook.filename, `the cell ${columnName(column)}${row} of ${sheet.name} cannot be read`);
    }
    if (typeof value !== 'string' || value.trim()) cells[column - range.left] = value;
  };

  readXml(partOf(workbook, sheet.path), workbook.filename, {
    open(name, attributes) {
      if (name === 'c') {
        cell = attributes;
        const reference = attribute(cell, 'r');
        column = reference ? columnIndex(reference) : column + 1;
        text = '';
        formula = false;
      } else if (name === 'v' || name === 't') inValue = !phonetic;
      else if (name === 'f') formula = true;
      else if (name === 'rPh') phonetic = true;
      else if (name === 'row') {
        row = Number(attribute(attributes, 'r')) || row + 1;
        column = -1;
        cells = [];
      }
    },
    close(name) {
      inValue = false;
      if (name === 'c') endCell();
      else if (name === 'row') grid.add(row, cells);
      else if (name === 'rPh') phonetic = false;
    },
    text(part) {
      if (inValue) text += part;
    },
    done: () => row > range.bottom,
  });
  return content;
}

/** Reads a cell by its type and style. Undefined if the text cannot be of that type. */
function valueReader(workbook: Workbook, mode: ValueMode): (text: string, type?: string, style?: string) => Cell {
  const readers: NumberReader[] = [];
  return (text, type = 'n', style = '0') => {
    switch (type) {
      case 'n': {
        const index = Number(style);
        readers[index] ??= numberReader(workbook.formats[index] ?? 'General', mode, workbook.date1904);
        const value = Number(text);
        return Number.isFinite(value) ? readers[index](value) : undefined;
      }
      case 's':
        return workbook.strings[Number(text)];
      case 'b': {
        const value = text === '1' || text === 'true';
        return mode === 'raw' ? value : String(value).toUpperCase();
      }
      case 'd':
        return text.replace(/T00:00:00(\.0+)?Z?$/, '');
      default:
        return decodeCellText(text);
    }
  };
}
