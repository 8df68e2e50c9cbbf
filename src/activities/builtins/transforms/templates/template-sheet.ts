import { columnIndex, columnName } from '../../../documents/office/grid.ts';
import { partOf, readStrings, type Sheet, type Workbook } from '../../../documents/office/workbook.ts';
import { attribute, unescapeXml } from '../../../documents/office/xml.ts';
import { copied } from './references.ts';

export interface TemplateCell {
  column: string;
  /** As written, without `r`. */
  attributes: string;
  body: string;
  text: string | undefined;
  formula: { attributes: string; text: string } | undefined;
}

export interface TemplateRow {
  number: number;
  attributes: string;
  cells: TemplateCell[];
}

/** A sheet's XML, taken apart only as far as filling needs, so that all else is written back as it was. */
export interface TemplateSheet extends Sheet {
  before: string;
  rows: TemplateRow[];
  after: string;
}

function elements(xml: string, name: string): { attributes: string; body: string }[] {
  const pattern = new RegExp(`<${name}(\\s[^>]*?)?(?:/>|>(.*?)</${name}>)`, 'gs');
  return [...xml.matchAll(pattern)].map(([, attributes = '', body = '']) => ({ attributes, body }));
}

export function without(attributes: string, names: string): string {
  return attributes.replace(new RegExp(`\\s(${names})=("[^"]*"|'[^']*')`, 'g'), '');
}

/** Some writers give the main namespace a prefix. */
export function unprefixed(xml: string): string {
  const prefix = /<(\w+):(worksheet|workbook|table)\b/.exec(xml.slice(0, 300))?.[1];
  return prefix ? xml.replace(new RegExp(`(</?)${prefix}:`, 'g'), '$1').replace(`xmlns:${prefix}=`, 'xmlns=') : xml;
}

export function readTemplateSheet(workbook: Workbook, sheet: Sheet): TemplateSheet {
  const xml = unprefixed(String(partOf(workbook, sheet.path)));
  const [, before = xml, data = '', after = ''] = /^(.*?<sheetData>)(.*)(<\/sheetData>.*)$/s.exec(xml) ?? [];
  const shared = new Map<string | undefined, { text: string; row: number; column: number }>();
  let row = 0;
  let column = 0;

  // Shared formulas count on their cells staying side by side, so each cell gets its own.
  const formulaOf = ({ attributes, body }: { attributes: string; body: string }): TemplateCell['formula'] => {
    const text = unescapeXml(body);
    if (attribute(attributes, 't') !== 'shared') return { attributes, text };
    const id = attribute(attributes, 'si');
    const origin = shared.get(id) ?? { text, row, column };
    shared.set(id, origin);
    return { attributes: '', text: copied(origin.text, row - origin.row, column - origin.column) };
  };

  const textOf = (type: string | undefined, body: string): string | undefined => {
    if (type === 's') return workbook.strings[Number(elements(body, 'v')[0]?.body)];
    return type === 'inlineStr' ? readStrings(Buffer.from(body), workbook.filename, 'is')[0] : undefined;
  };

  const rows = elements(data, 'row').map((element): TemplateRow => {
    row = Number(attribute(element.attributes, 'r') ?? row + 1);
    column = -1;
    const cells = elements(element.body, 'c').map(({ attributes, body }): TemplateCell => {
      const reference = attribute(attributes, 'r');
      column = reference ? columnIndex(reference) : column + 1;
      const [formula] = elements(body, 'f').map(formulaOf);
      const text = textOf(attribute(attributes, 't'), body);
      return { column: columnName(column), attributes: without(attributes, 'r'), body, text, formula };
    });
    return { number: row, attributes: without(element.attributes, 'r'), cells };
  });
  return { ...sheet, before, rows, after };
}
