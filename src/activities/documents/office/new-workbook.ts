import { packOfficeFile } from './office-file.ts';
import { escapeXml } from './xml.ts';

export interface NewSheet {
  name: string;
  /** In characters. */
  widths: number[];
  /** The XML of each row's cells. The first row stays in view. */
  rows: string[];
}

/** The attribute that gives a cell one of a new workbook's styles. */
export const styles = { bold: ' s="1"', date: ' s="2"', dateTime: ' s="3"' };

const schemas = 'http://schemas.openxmlformats.org';
const main = `xmlns="${schemas}/spreadsheetml/2006/main"`;
const linkTypes = `${schemas}/officeDocument/2006/relationships`;

const styleSheet = `<styleSheet ${main}>
<numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/><numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/></numFmts>
<fonts><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs>
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
</cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`;

export function newWorkbook(sheets: NewSheet[]): Uint8Array {
  const listed = sheets.map(
    ({ name }, i) => `<sheet name="${escapeXml(name)}" sheetId="${i + 1}" r:id="rId${i + 1}"/>`,
  );
  const workbook = `<workbook ${main} xmlns:r="${linkTypes}"><bookViews><workbookView/></bookViews><sheets>${listed.join('')}</sheets></workbook>`;
  const linked = [
    ...sheets.map((sheet, i) => ({ type: 'worksheet', path: `worksheets/sheet${i + 1}.xml`, xml: worksheet(sheet) })),
    { type: 'styles', path: 'styles.xml', xml: styleSheet },
  ];
  const typed = [{ type: 'sheet.main', path: 'workbook.xml', xml: workbook }, ...linked];
  const parts = [
    ['[Content_Types].xml', contentTypes(typed)],
    ['_rels/.rels', links([{ type: 'officeDocument', path: 'xl/workbook.xml' }])],
    ['xl/_rels/workbook.xml.rels', links(linked)],
    ...typed.map(({ path, xml }) => [`xl/${path}`, xml] as const),
  ] as const;
  const declaration = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
  return packOfficeFile(new Map(parts.map(([path, xml]) => [path, Buffer.from(declaration + xml)])));
}

function worksheet({ widths, rows }: NewSheet): string {
  const frozen = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>';
  const columns = widths.map((width, i) => `<col min="${i + 1}" max="${i + 1}" width="${width}" customWidth="1"/>`);
  const data = rows.map((cells, i) => `<row r="${i + 1}">${cells}</row>`);
  return `<worksheet ${main}><sheetViews><sheetView workbookViewId="0">${frozen}</sheetView></sheetViews>
<cols>${columns.join('')}</cols><sheetData>${data.join('')}</sheetData></worksheet>`;
}

function links(targets: { type: string; path: string }[]): string {
  const each = targets.map(
    ({ type, path }, i) => `<Relationship Id="rId${i + 1}" Type="${linkTypes}/${type}" Target="${path}"/>`,
  );
  return `<Relationships xmlns="${schemas}/package/2006/relationships">${each.join('')}</Relationships>`;
}

function contentTypes(parts: { type: string; path: string }[]): string {
  const family = 'application/vnd.openxmlformats';
  const each = parts.map(
    ({ type, path }) =>
      `<Override PartName="/xl/${path}" ContentType="${family}-officedocument.spreadsheetml.${type}+xml"/>`,
  );
  return `<Types xmlns="${schemas}/package/2006/content-types">
<Default Extension="rels" ContentType="${family}-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>${each.join('')}</Types>`;
}
