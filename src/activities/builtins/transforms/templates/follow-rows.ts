import { linksOf, type Workbook } from '../../../documents/office/workbook.ts';
import { escapeXml, unescapeXml } from '../../../documents/office/xml.ts';
import { moved, movedRow, type Place } from './references.ts';
import { unprefixed } from './template-sheet.ts';

const formulas =
  /(<(?:formula[12]?|definedName|calculatedColumnFormula|totalsRowFormula|(?:\w+:)?f|xm:sqref)(?:\s[^>]*)?(?<!\/)>)([^<]+)/g;

function followFormulas(xml: string, place: Place): string {
  return xml.replace(formulas, (_, open: string, formula: string) => {
    const here = { ...place, spread: open.includes('sqref') };
    return `${open}${escapeXml(moved(unescapeXml(formula), here))}`;
  });
}

/** Moves what a sheet says of its rows: merges, filters, links, validations, conditional formats and page breaks. */
export function followInSheet(xml: string, place: Place): string {
  const repeats = place.repeatsOf(undefined);
  return followFormulas(xml, place)
    .replace(
      /<mergeCell ref="([^"]*)"\s*\/>|\s(ref|sqref)="([^"]*)"/g,
      (_, merge?: string, name?: string, ranges = '') => {
        if (!merge) return ` ${name}="${moved(ranges, { ...place, spread: true })}"`;
        const [row = 0, bottom] = (merge.match(/\d+/g) ?? []).map(Number);
        const count = row === bottom ? repeats?.get(row) : undefined;
        const copies = count ? Array.from({ length: count }, (_, copy) => ({ row, copy })) : [undefined];
        return copies.map((within) => `<mergeCell ref="${moved(merge, { ...place, within })}"/>`).join('');
      },
    )
    .replace(/<mergeCells count="\d+"/, '<mergeCells')
    .replace(/<rowBreaks.*<\/rowBreaks>/s, (breaks) =>
      breaks.replace(/ id="(\d+)"/g, (_, row: string) => ` id="${movedRow(Number(row), repeats, 'last')}"`),
    );
}

/** Moves tables, notes, pictures, charts' data and named ranges, and has the formulas computed on opening. */
export function followInOtherParts(
  { parts, sheets, path, filename }: Workbook,
  placeIn: (sheet: string) => Place,
): void {
  const edit = (part: string, change: (xml: string) => string): void => {
    const bytes = parts.get(part);
    if (bytes) parts.set(part, Buffer.from(change(unprefixed(String(bytes)))));
  };
  for (const sheet of sheets) {
    const place = placeIn(sheet.name);
    const anchor = (_: string, open: string, row: string): string =>
      `${open}${movedRow(Number(row) + 1, place.repeatsOf(undefined)) - 1}`;
    for (const link of linksOf(parts, sheet.path, filename)) {
      if (link.type === 'table') edit(link.path, (xml) => followInSheet(xml, place));
      if (link.type === 'drawing' || link.type === 'vmlDrawing') {
        edit(link.path, (xml) => xml.replace(/(<(?:\w+:)?row>)(\d+)/gi, anchor));
      }
      if (link.type === 'comments' || link.type === 'threadedComment') {
        edit(link.path, (xml) => xml.replace(/ ref="(\w+)"/g, (_, cell: string) => ` ref="${moved(cell, place)}"`));
      }
    }
  }
  for (const part of parts.keys()) {
    if (/\/charts\/chart[^/]*\.xml$/.test(part)) edit(part, (xml) => followFormulas(xml, placeIn('')));
    // The order of calculation names cells by their old places. A spreadsheet builds it again.
    if (part.endsWith('/calcChain.xml')) parts.delete(part);
    if (part === '[Content_Types].xml' || /workbook[^/]*\.rels$/.test(part)) {
      edit(part, (xml) => xml.replace(/<[^<>]*calcChain\.xml[^<>]*\/>/, ''));
    }
  }
  edit(path, (xml) =>
    followFormulas(xml, placeIn('')).replace(/<calcPr(?![^>]*fullCalcOnLoad)/, '<calcPr fullCalcOnLoad="1"'),
  );
}
