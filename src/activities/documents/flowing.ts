import { isUtf8 } from 'node:buffer';
import { decodeBuffer } from 'encoding-sniffer';
import { FailureError, messageOf } from '../../plan/failure.ts';
import type { Source } from './source.ts';
import { fromPlain, fromRows, type TextFormat } from './text-format.ts';

/** A file that has text of its own throughout, and no pages to draw. */
export interface FlowingDocument {
  pages: { text: string; pageName?: string }[];
  /** The images in a DOCX file, if they were asked for. */
  pictures: Uint8Array[];
}

/** Reads a text, HTML, DOCX or XLSX file. Runs on a thread. */
export async function readFlowing(source: Source, format: TextFormat, withPictures: boolean): Promise<FlowingDocument> {
  if (source.kind === 'xlsx') {
    const { readSheets } = await import('./office/sheets.ts');
    const sheets = readSheets(source.bytes, source.filename);
    return { pages: sheets.map(({ name, rows }) => ({ text: fromRows(rows, format), pageName: name })), pictures: [] };
  }
  if (source.kind === 'text') return { pages: [{ text: fromPlain(textOf(source), format) }], pictures: [] };
  const { fromHtml } = await import('./from-html.ts');
  const { html, pictures } =
    source.kind === 'docx' ? await readDocx(source, withPictures) : { html: textOf(source), pictures: [] };
  return { pages: [{ text: await fromHtml(html, format) }], pictures };
}

/** UTF-8, unless a byte order mark or an HTML file's own declaration says otherwise. */
function textOf({ kind, filename, bytes }: Source): string {
  const text = decodeBuffer(Buffer.from(bytes), { defaultEncoding: 'utf-8', maxBytes: kind === 'html' ? 1024 : 3 });
  if (text.includes('\0') || (text.includes('\ufffd') && !isUtf8(bytes))) {
    throw new FailureError(
      'unsupported_file',
      `${filename} is not UTF-8 text, HTML, PDF, DOCX, XLSX or an image. If it is text, save it as UTF-8.`,
    );
  }
  if (!text.trim()) throw new FailureError('empty_file', `${filename} is empty.`);
  return text.replace(/\r\n?/g, '\n').trimEnd();
}

async function readDocx(
  { filename, bytes }: Source,
  withPictures: boolean,
): Promise<{ html: string; pictures: Uint8Array[] }> {
  const [{ checkOfficeFile, corrupt }, { default: mammoth }] = await Promise.all([
    import('./office/office-file.ts'),
    import('mammoth'),
  ]);
  checkOfficeFile(bytes, filename);
  const pictures: Uint8Array[] = [];
  const convertImage = mammoth.images.imgElement(async (image) => {
    if (withPictures && /png|jpeg|gif|tiff/.test(image.contentType)) pictures.push(await image.readAsBuffer());
    return { src: '' };
  });
  try {
    const { value } = await mammoth.convertToHtml({ buffer: Buffer.from(bytes) }, { convertImage });
    return { html: value.replace(/<img [^<>]*>/g, ''), pictures };
  } catch (error) {
    throw corrupt(filename, messageOf(error));
  }
}
