import AdmZip from 'adm-zip';

const main = 'http://schemas.openxmlformats.org/spreadsheetml/2006/main';
const office = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
const types = 'application/vnd.openxmlformats-officedocument';

export function zip(parts) {
  const archive = new AdmZip();
  for (const [path, content] of Object.entries(parts)) archive.addFile(path, Buffer.from(content));
  return archive.toBuffer();
}

export const partOf = (bytes, path) => new AdmZip(Buffer.from(bytes)).readAsText(path);

const links = (targets) =>
  `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${targets
    .map(([type, target], i) => `<Relationship Id="r${i}" Type="${office}/${type}" Target="${target}"/>`)
    .join('')}</Relationships>`;

const contentTypes = (overrides) =>
  `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
  <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${overrides
    .map(([path, type]) => `<Override PartName="/${path}" ContentType="${types}.${type}+xml"/>`)
    .join('')}</Types>`;

/** A cell is text, a number, null, `{ value, format }`, or `{ xml, type }` to be written as it is. */
export function xlsx(sheets, { date1904 = false, names = '' } = {}) {
  const strings = [];
  const formats = [];
  const cell = (content, reference) => {
    if (content === null) return '';
    const { value, format, xml, type } = typeof content === 'object' ? content : { value: content };
    const open = `<c r="${reference}"${format ? ` s="${formats.push(format)}"` : ''}`;
    if (xml) return `${open}${type ? ` t="${type}"` : ''}>${xml}</c>`;
    return typeof value === 'string'
      ? `${open} t="s"><v>${strings.push(value) - 1}</v></c>`
      : `${open}><v>${value}</v></c>`;
  };
  const row = (cells, i) =>
    `<row r="${i + 1}">${cells.map((one, j) => cell(one, `${String.fromCharCode(65 + j)}${i + 1}`)).join('')}</row>`;
  const parts = sheets.map(({ rows, after = '' }, i) => [
    `xl/worksheets/sheet${i + 1}.xml`,
    `<worksheet xmlns="${main}"><sheetData>${rows.map(row).join('')}</sheetData>${after}</worksheet>`,
  ]);
  const listed = sheets.map(
    ({ name, state = 'visible' }, i) =>
      `<sheet name="${name ?? `Sheet${i + 1}`}" sheetId="${i + 1}" state="${state}" r:id="r${i}"/>`,
  );
  return zip({
    '[Content_Types].xml': contentTypes([
      ['xl/workbook.xml', 'spreadsheetml.sheet.main'],
      ['xl/styles.xml', 'spreadsheetml.styles'],
      ['xl/sharedStrings.xml', 'spreadsheetml.sharedStrings'],
      ...parts.map(([path]) => [path, 'spreadsheetml.worksheet']),
    ]),
    '_rels/.rels': links([['officeDocument', 'xl/workbook.xml']]),
    'xl/_rels/workbook.xml.rels': links([
      ...parts.map(([path]) => ['worksheet', `/${path}`]),
      ['styles', 'styles.xml'],
      ['sharedStrings', 'sharedStrings.xml'],
    ]),
    'xl/workbook.xml': `<workbook xmlns="${main}" xmlns:r="${office}"><workbookPr date1904="${date1904}"/><sheets>${listed.join('')}</sheets>${names}</workbook>`,
    'xl/sharedStrings.xml': `<sst xmlns="${main}">${strings.map((text) => `<si><t>${text}</t></si>`).join('')}</sst>`,
    'xl/styles.xml': `<styleSheet xmlns="${main}"><numFmts>${formats
      .map((code, i) => `<numFmt numFmtId="${164 + i}" formatCode="${code}"/>`)
      .join(
        '',
      )}</numFmts><cellXfs><xf/>${formats.map((_, i) => `<xf numFmtId="${164 + i}"/>`).join('')}</cellXfs></styleSheet>`,
    ...Object.fromEntries(parts),
  });
}

/** A paragraph is a text, or a list of runs. Every run is bold. */
export function docx(paragraphs) {
  const run = (text) => `<w:r><w:rPr><w:b/></w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
  const body = paragraphs.map((runs) => `<w:p>${[runs].flat().map(run).join('')}</w:p>`).join('');
  return zip({
    '[Content_Types].xml': contentTypes([['word/document.xml', 'wordprocessingml.document.main']]),
    '_rels/.rels': links([['officeDocument', 'word/document.xml']]),
    'word/document.xml': `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>${body}</w:body></w:document>`,
  });
}
