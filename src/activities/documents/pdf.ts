import type { PDFDocumentProxy, PDFPageProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { withPdf } from './pdf-document.ts';
import { readingOrder, spatial } from './pdf-layout.ts';
import { OPS } from './pdfjs.ts';
import type { Source } from './source.ts';

export interface PdfPage {
  text: string;
  /** Why its own text may not be what the page shows. `sparse`: a few words on a large picture, as on a stamped scan. */
  doubt?: 'textless' | 'sparse' | 'garbled';
  /** Whether it shows more than text. Known for pages with no text, and for all if `drawings` was asked for. */
  draws?: boolean;
}

const sparseLength = 200;
const pictureOps = new Set<number>([OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject]);
const drawingOps = new Set<number>([
  ...pictureOps,
  OPS.paintImageXObjectRepeat,
  OPS.paintImageMaskXObjectGroup,
  OPS.constructPath,
  OPS.shadingFill,
]);

/** Runs on a thread. */
export function readPdf(source: Source, options: { spatial: boolean; drawings: boolean }): Promise<PdfPage[]> {
  // The dictionary of an image is never compressed, so this spares most files the cost of drawing their short pages.
  const hasImages = Buffer.from(source.bytes.buffer).includes('/Image');
  return withPdf(source, (pdf) =>
    eachPage(pdf, async (page) => {
      const text = await textOf(page, options.spatial);
      const letters = text.replace(/\s+/g, '');
      const isSparse = letters.length < sparseLength;
      const { draws, pictured = 0 } =
        !letters || (isSparse && hasImages) || options.drawings ? await drawingsOf(page) : {};
      const unreadable = letters.match(/[\p{Cc}\p{Co}\p{Cs}\p{Cn}\ufffd]/gu)?.length ?? 0;
      if (unreadable > letters.length / 5) return { text, draws, doubt: 'garbled' };
      if (!letters && draws) return { text, draws, doubt: 'textless' };
      return isSparse && pictured > 0.5 ? { text, draws, doubt: 'sparse' } : { text, draws };
    }),
  );
}

/** A PDF's own text, by page. A scanned page gives an empty text. Runs on a thread. */
export function readPdfText(bytes: Uint8Array): Promise<string[]> {
  return withPdf({ filename: 'The file', bytes }, (pdf) => eachPage(pdf, (page) => textOf(page, false)));
}

async function eachPage<T>(pdf: PDFDocumentProxy, read: (page: PDFPageProxy) => Promise<T>): Promise<T[]> {
  const pages: T[] = [];
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    pages.push(await read(page));
    page.cleanup();
  }
  return pages;
}

async function textOf(page: PDFPageProxy, isSpatial: boolean): Promise<string> {
  const [content, annotations] = await Promise.all([page.getTextContent(), page.getAnnotations()]);
  const items = content.items.filter((item) => 'str' in item);
  const view = page.getViewport({ scale: 1 });
  const text = isSpatial ? spatial(items, (x, y) => view.convertToViewportPoint(x, y)) : readingOrder(items);
  return [text, annotations.flatMap(typedIn).join('\n')].filter(Boolean).join('\n\n');
}

interface Annotation {
  subtype: string;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  radioButton?: boolean;
  buttonValue?: string;
  contentsObj?: { str: string };
}

/** What people fill into a form or type onto a page is not part of the page's content. */
function typedIn(annotation: Annotation): string[] {
  const { subtype, fieldName, alternativeText, fieldValue, radioButton, buttonValue, contentsObj } = annotation;
  if (subtype === 'FreeText') return contentsObj?.str ? [contentsObj.str] : [];
  const value = [fieldValue ?? ''].flat().join(', ');
  if (!value || (radioButton && buttonValue !== value)) return [];
  return [`${alternativeText || fieldName}: ${value}`];
}

/** `pictured` is the share of the page that images cover. */
async function drawingsOf(page: PDFPageProxy): Promise<{ draws?: boolean; pictured?: number }> {
  const { fnArray, argsArray } = await page.getOperatorList();
  const areaOf = ([a = 1, b = 0, c = 0, d = 1]: Iterable<number>): number => Math.abs(a * d - b * c);
  const saved: number[] = [];
  let unitArea = 1;
  let covered = 0;
  for (const [index, op] of fnArray.entries()) {
    if (op === OPS.save || op === OPS.paintFormXObjectBegin) saved.push(unitArea);
    if (op === OPS.restore || op === OPS.paintFormXObjectEnd) unitArea = saved.pop() ?? 1;
    if (op === OPS.transform) unitArea *= areaOf(argsArray[index]);
    if (op === OPS.paintFormXObjectBegin) unitArea *= areaOf(argsArray[index][0] ?? []);
    if (pictureOps.has(op)) covered += unitArea;
  }
  const { width, height } = page.getViewport({ scale: 1 });
  return { draws: fnArray.some((op) => drawingOps.has(op)), pictured: covered / (width * height) };
}
