import { isDateFormat } from 'numfmt';
import { maxSheetLimits } from '../../../../plan/builtins/transforms/sheet-limits.ts';
import { FailureError } from '../../../../plan/failure.ts';
import type { Json, JsonObject } from '../../../../plan/json.ts';
import { cellXml } from '../../../documents/office/cell-xml.ts';
import { checkLimit } from '../../../documents/office/grid.ts';
import { dateSerial } from '../../../documents/office/number-format.ts';
import { type Parts, packOfficeFile } from '../../../documents/office/office-file.ts';
import { openWorkbook, type Workbook } from '../../../documents/office/workbook.ts';
import { escapeXml } from '../../../documents/office/xml.ts';
import { followInOtherParts, followInSheet } from './follow-rows.ts';
import { lookUp, shown } from './placeholder.ts';
import { moved, movedRow, type Place, type Repeats } from './references.ts';
import { readTemplateSheet, type TemplateCell, type TemplateSheet, without } from './template-sheet.ts';

interface Filling {
  workbook: Workbook;
  data: JsonObject;
  missing: Set<string>;
}

const placeholder = /\{([^{}\n]+)\}/g;
const tablePrefix = 'table:';

/** Adds the placeholders that have no value to `missing`. */
export function fillXlsx(parts: Parts, filename: string, data: JsonObject, missing: Set<string>): Uint8Array {
  const workbook = openWorkbook(parts, filename);
  const filling = { workbook, data, missing };
  const sheets = workbook.sheets.map((sheet) => readTemplateSheet(workbook, sheet));
  const repeats = new Map(sheets.map((sheet) => [sheet.name.toLowerCase(), repeatsIn(sheet, data)]));
  const placeIn = (home: string): Place => ({ repeatsOf: (name = home) => repeats.get(name.toLowerCase()) });
  for (const sheet of sheets) {
    const rows = writeRows(sheet, placeIn(sheet.name), filling);
    const [before, after] = [sheet.before, sheet.after].map((xml) => followInSheet(xml, placeIn(sheet.name)));
    parts.set(sheet.path, Buffer.from(`${before}${rows}${after}`));
  }
  followInOtherParts(workbook, placeIn);
  return packOfficeFile(parts);
}

/** Splits the path of a `{table:…}` placeholder at the list in it. */
function listOf(data: JsonObject, tag: string): { items: Json[]; key: string } | undefined {
  const keys = tag.slice(tablePrefix.length).trim().split('.');
  for (let length = 1; length <= keys.length; length++) {
    const items = lookUp(data, keys.slice(0, length).join('.'));
    if (Array.isArray(items)) return { items, key: keys.slice(length).join('.') };
  }
  return undefined;
}

function tagsOf({ text = '' }: TemplateCell): string[] {
  return [...text.matchAll(placeholder)].map(([, tag = '']) => tag.trim());
}

/** An empty list leaves one row with no values, so that formulas over it stay valid. */
function repeatsIn(sheet: TemplateSheet, data: JsonObject): Repeats {
  const repeats: Repeats = new Map();
  let added = 0;
  for (const { number, cells } of sheet.rows) {
    const tags = cells.flatMap(tagsOf).filter((tag) => tag.startsWith(tablePrefix));
    const count = Math.max(1, ...tags.map((tag) => listOf(data, tag)?.items.length ?? 0));
    if (count > 1) repeats.set(number, count);
    added += (count - 1) * cells.length;
  }
  checkLimit(`The sheet ${sheet.name}`, added, 'maxCells', maxSheetLimits.maxCells);
  const rows = [...repeats.values()].reduce((sum, count) => sum + count - 1, sheet.rows.at(-1)?.number ?? 0);
  if (rows <= maxSheetLimits.maxRows + 1) return repeats;
  throw new FailureError('file_too_large', `The sheet ${sheet.name} would have ${rows} rows, more than a sheet holds.`);
}

function writeRows(sheet: TemplateSheet, place: Place, filling: Filling): string {
  const repeats = place.repeatsOf(undefined);
  const rows = sheet.rows.flatMap(({ number: row, attributes, cells }) =>
    Array.from({ length: repeats?.get(row) ?? 1 }, (_, copy) => {
      const number = movedRow(row, repeats) + copy;
      const here = { ...place, within: repeats?.has(row) ? { row, copy } : undefined };
      const written = cells.map((cell) => writeCell(cell, `${cell.column}${number}`, here, filling));
      return `<row r="${number}"${attributes}>${written.join('')}</row>`;
    }),
  );
  return rows.join('');
}

function writeCell(cell: TemplateCell, reference: string, place: Place, filling: Filling): string {
  const { attributes, formula, text } = cell;
  const tags = tagsOf(cell);
  if (!formula && !tags.length) return `<c r="${reference}"${attributes}>${cell.body}</c>`;
  const untyped = ` r="${reference}"${without(attributes, 't')}`;
  if (formula) {
    // The saved result was for the template's values, so it is left out.
    const own = formula.attributes.replace(/ ref="([^"]*)"/, (_, range: string) => ` ref="${moved(range, place)}"`);
    return `<c${untyped}><f${own}>${escapeXml(moved(formula.text, place))}</f></c>`;
  }
  const read = (tag: string): Json => readTag(tag.trim(), place.within?.copy ?? 0, filling) ?? '';
  const alone = tags.length === 1 && text?.replace(placeholder, '').trim() === '';
  const value = alone ? read(tags[0] ?? '') : (text ?? '').replace(placeholder, (_, tag: string) => shown(read(tag)));
  const { formats, date1904 } = filling.workbook;
  const format = formats[Number(/ s="(\d+)"/.exec(attributes)?.[1] ?? 0)] ?? 'General';
  const serial = typeof value === 'string' ? dateSerial(value, date1904) : undefined;
  const plain = typeof value === 'object' ? shown(value) : value;
  return cellXml(untyped, serial && isDateFormat(format) ? serial : plain, () => `The text for ${reference}`);
}

function readTag(tag: string, copy: number, { data, missing }: Filling): Json | undefined {
  const list = tag.startsWith(tablePrefix) ? listOf(data, tag) : undefined;
  if (list && copy >= list.items.length) return undefined;
  const value = list ? lookUp(list.items[copy], list.key) : lookUp(data, tag);
  if (value === undefined) missing.add(tag);
  return value;
}
