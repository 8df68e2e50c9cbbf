import { posix } from 'node:path';
import { getFormatFromId } from 'numfmt';
import { FailureError } from '../../../plan/failure.ts';
import { decodeCellText } from './cell-xml.ts';
import { corrupt, type Parts } from './office-file.ts';
import { attribute, readXml } from './xml.ts';

export interface Sheet {
  name: string;
  path: string;
  hidden: boolean;
}

export interface Workbook {
  filename: string;
  parts: Parts;
  path: string;
  sheets: Sheet[];
  strings: string[];
  /** The number format of each cell style. */
  formats: string[];
  /** Its dates count from 1904, not 1900. */
  date1904: boolean;
}

/** What a part links to. `type` is the last word of the relationship's type, such as `worksheet`. */
export function linksOf(parts: Parts, path: string, filename: string): { id: string; type: string; path: string }[] {
  const folder = posix.dirname(path);
  const part = parts.get(posix.join(folder, '_rels', `${posix.basename(path)}.rels`));
  const links: { id: string; type: string; path: string }[] = [];
  readXml(part ?? new Uint8Array(), filename, {
    open(name, attributes) {
      if (name !== 'Relationship') return;
      const [id = '', type = '', target = ''] = ['Id', 'Type', 'Target'].map((key) => attribute(attributes, key));
      links.push({ id, type: posix.basename(type), path: posix.resolve('/', folder, target).slice(1) });
    },
  });
  return links;
}

export function partOf({ parts, filename }: Pick<Workbook, 'parts' | 'filename'>, path: string): Buffer {
  const part = parts.get(path);
  if (!part?.length) throw corrupt(filename, `its part ${path} is missing`);
  return part;
}

export function openWorkbook(parts: Parts, filename: string): Workbook {
  const path = linksOf(parts, '', filename).find((link) => link.type === 'officeDocument')?.path ?? '';
  if (!/workbook[^/]*\.xml$/.test(path)) {
    throw new FailureError('unsupported_file', `${filename} is not an XLSX workbook. Save it as .xlsx.`);
  }
  const links = linksOf(parts, path, filename);
  const byId = new Map(links.map((link) => [link.id, link]));
  const linked = (type: string): Uint8Array =>
    parts.get(links.find((link) => link.type === type)?.path ?? '') ?? new Uint8Array();
  const sheets: Sheet[] = [];
  let date1904 = false;
  readXml(partOf({ parts, filename }, path), filename, {
    open(element, attributes) {
      if (element === 'workbookPr') date1904 ||= ['1', 'true'].includes(attribute(attributes, 'date1904') ?? '');
      if (element !== 'sheet') return;
      const [name = '', state = 'visible', id = ''] = ['name', 'state', 'id'].map((key) => attribute(attributes, key));
      const link = byId.get(id);
      if (link?.type === 'worksheet')
        sheets.push({ name: decodeCellText(name), path: link.path, hidden: state !== 'visible' });
    },
  });
  if (!sheets.length) throw corrupt(filename, 'it has no sheets');
  const strings = readStrings(linked('sharedStrings'), filename);
  return { filename, parts, path, sheets, strings, formats: readFormats(linked('styles'), filename), date1904 };
}

/** The text of each `item` element. Phonetic guides (`rPh`) are no part of it. */
export function readStrings(part: Uint8Array, filename: string, item = 'si'): string[] {
  const strings: string[] = [];
  let current = '';
  let inText = false;
  let phonetic = false;
  readXml(part, filename, {
    open(name) {
      if (name === 'rPh') phonetic = true;
      inText = name === 't' && !phonetic;
    },
    close(name) {
      inText = false;
      if (name === 'rPh') phonetic = false;
      if (name !== item) return;
      strings.push(decodeCellText(current));
      current = '';
    },
    text(text) {
      if (inText) current += text;
    },
  });
  return strings;
}

function readFormats(part: Uint8Array, filename: string): string[] {
  const custom = new Map<number, string>();
  const formats: string[] = [];
  let section = '';
  readXml(part, filename, {
    open(name, attributes) {
      if (name === 'numFmts' || name === 'cellXfs') section = name;
      const id = Number(attribute(attributes, 'numFmtId') ?? 0);
      if (section === 'numFmts' && name === 'numFmt') custom.set(id, attribute(attributes, 'formatCode') ?? '');
      if (section === 'cellXfs' && name === 'xf') formats.push(custom.get(id) || getFormatFromId(id));
    },
    close(name) {
      if (name === section) section = '';
    },
  });
  return formats;
}
