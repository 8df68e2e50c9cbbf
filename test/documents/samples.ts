import { createRequire } from 'node:module';
import { deflateSync } from 'node:zlib';
import { createCanvas, GlobalFonts } from '@napi-rs/canvas';
import PizZip from 'pizzip';

const font = createRequire(import.meta.url).resolve('pdfjs-dist/standard_fonts/LiberationSans-Regular.ttf');
GlobalFonts.registerFromPath(font, 'Sample');

/** Lines of text as pixels, in a font that comes with the package. */
export function picture(lines: string[], { width = 1275, height = 500 } = {}) {
  const canvas = createCanvas(width, height);
  const pen = canvas.getContext('2d');
  pen.fillStyle = 'white';
  pen.fillRect(0, 0, width, height);
  pen.fillStyle = 'black';
  pen.font = '36px Sample';
  for (const [index, line] of lines.entries()) pen.fillText(line, 100, 120 + index * 60);
  return canvas;
}

export interface SamplePage {
  /** A line is text, or cells that stand 150 points apart. */
  lines?: (string | string[])[];
  /** Lines that are on the page only as a picture. */
  scan?: string[];
  /** A picture in a PDF image encoding of the test's choice. */
  image?: { entries: string; bytes: Buffer };
  /** Further drawing operators. */
  drawing?: string;
  /** Entries of a form field's dictionary. */
  field?: string;
  size?: [number, number];
}

export function pdf(pages: SamplePage[], trailer = ''): Buffer {
  const objects: Buffer[] = [];
  const add = (...parts: (string | Buffer)[]) =>
    `${objects.push(Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : part))))} 0 R`;
  const stream = (entries: string, bytes: Buffer) =>
    add(`<< ${entries} /Length ${bytes.length} >>\nstream\n`, bytes, '\nendstream');
  const helvetica = add('<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>');
  const tree = add('');
  const kids = pages.map(({ lines = [], scan, image = scan && jpeg(scan), drawing = '', field, size }) => {
    const [width, height] = size ?? [612, image ? 240 : 792];
    const text = lines.flatMap((line, row) =>
      [line].flat().map((cell, column) => {
        const place = `${50 + column * 150} ${height - 20 - row * 14}`;
        return `BT /F 11 Tf ${place} Td (${cell.replace(/[()\\]/g, '\\$&')}) Tj ET`;
      }),
    );
    const shown = image ? `q ${width} 0 0 ${height} 0 0 cm /I Do Q` : '';
    const content = stream(
      '/Filter /FlateDecode',
      deflateSync(Buffer.from([shown, drawing, ...text].join('\n'), 'latin1')),
    );
    const images = image ? `/XObject << /I ${stream(`/Subtype /Image ${image.entries}`, image.bytes)} >>` : '';
    const fields = field ? `/Annots [${add(`<< /Type /Annot /Subtype /Widget ${field} >>`)}]` : '';
    const resources = `/Resources << /Font << /F ${helvetica} >> ${images} >>`;
    return add(
      `<< /Type /Page /Parent ${tree} /MediaBox [0 0 ${width} ${height}] /Contents ${content} ${resources} ${fields} >>`,
    );
  });
  objects[1] = Buffer.from(`<< /Type /Pages /Kids [${kids.join(' ')}] /Count ${kids.length} >>`);
  const root = add(`<< /Type /Catalog /Pages ${tree} >>`);

  const parts = [Buffer.from('%PDF-1.4\n')];
  let offset = 9;
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    const part = Buffer.concat([Buffer.from(`${index + 1} 0 obj\n`), object, Buffer.from('\nendobj\n')]);
    table += `${String(offset).padStart(10, '0')} 00000 n \n`;
    offset += part.length;
    parts.push(part);
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root ${root} ${trailer} >>\nstartxref\n${offset}\n%%EOF\n`;
  return Buffer.concat([...parts, Buffer.from(table + end)]);
}

function jpeg(lines: string[]) {
  const canvas = picture(lines);
  const entries = `/Width ${canvas.width} /Height ${canvas.height} /ColorSpace /DeviceRGB /BitsPerComponent 8`;
  return { entries: `${entries} /Filter /DCTDecode`, bytes: canvas.toBuffer('image/jpeg') };
}

/** A picture in the fax encoding that office scanners use for black and white, built of runs of one pixel. */
export function faxImage(lines: string[]) {
  const canvas = picture(lines, { width: 640, height: 250 });
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const run = { white: ['00110101', '000111'], black: ['0000110111', '010'] };
  let bits = '';
  for (let y = 0; y < canvas.height; y++) {
    let due: 'white' | 'black' = 'white';
    for (let x = 0; x < canvas.width; x++) {
      const colour = data[(y * canvas.width + x) * 4] < 128 ? 'black' : 'white';
      bits += (colour === due ? '' : run[due][0]) + run[colour][1];
      due = colour === 'white' ? 'black' : 'white';
    }
  }
  const bytes = Buffer.from((bits.match(/.{1,8}/g) ?? []).map((byte) => Number.parseInt(byte.padEnd(8, '0'), 2)));
  const entries = `/Width ${canvas.width} /Height ${canvas.height} /ColorSpace /DeviceGray /BitsPerComponent 1`;
  return { entries: `${entries} /Filter /CCITTFaxDecode /DecodeParms << /K 0 /Columns ${canvas.width} >>`, bytes };
}

/** A PDF that asks for a password: its keys do not match the empty one. */
export function lockedPdf(): Buffer {
  const keys = `/O <${'ab'.repeat(32)}> /U <${'cd'.repeat(32)}>`;
  return pdf([{ lines: ['Locked'] }], `/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 ${keys} >> /ID [<01> <01>]`);
}

export const word = {
  paragraph: (text: string, style?: string) =>
    `<w:p>${style ? `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>` : ''}<w:r><w:t>${text}</w:t></w:r></w:p>`,
  table: (rows: string[][]): string =>
    `<w:tbl>${rows.map((row) => `<w:tr>${row.map((cell) => `<w:tc>${word.paragraph(cell)}</w:tc>`).join('')}</w:tr>`).join('')}</w:tbl>`,
  picture: '<w:p><w:r><w:pict><v:shape><v:imagedata r:id="picture"/></v:shape></w:pict></w:r></w:p>',
};

/** `png` is what `word.picture` shows. */
export function docx(body: string[], png?: Buffer): Buffer {
  const schemas = 'http://schemas.openxmlformats.org';
  const related = `${schemas}/officeDocument/2006/relationships`;
  const relation = (id: string, type: string, target: string) =>
    `<Relationships xmlns="${schemas}/package/2006/relationships"><Relationship Id="${id}" Type="${related}/${type}" Target="${target}"/></Relationships>`;
  const zip = new PizZip();
  zip.file(
    '[Content_Types].xml',
    `<Types xmlns="${schemas}/package/2006/content-types"><Default Extension="png" ContentType="image/png"/></Types>`,
  );
  zip.file('_rels/.rels', relation('main', 'officeDocument', 'word/document.xml'));
  zip.file(
    'word/document.xml',
    `<w:document xmlns:w="${schemas}/wordprocessingml/2006/main" xmlns:r="${related}" xmlns:v="urn:schemas-microsoft-com:vml"><w:body>${body.join('')}</w:body></w:document>`,
  );
  if (png) {
    zip.file('word/_rels/document.xml.rels', relation('picture', 'image', 'media/picture.png'));
    zip.file('word/media/picture.png', png);
  }
  return zip.generate({ type: 'nodebuffer', compression: 'DEFLATE' });
}
