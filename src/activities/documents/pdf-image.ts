import { type Canvas, createCanvas } from '@napi-rs/canvas';
import { fitted } from './limits.ts';
import { withPdf } from './pdf-document.ts';
import type { Source } from './source.ts';

/** Draws pages of a PDF and hands them to `use` one at a time. */
export function eachDrawnPage<T>(
  source: Source,
  pageIndexes: number[],
  scale: number,
  use: (canvas: Canvas) => T | Promise<T>,
): Promise<T[]> {
  return withPdf(source, async (pdf) => {
    const results: T[] = [];
    for (const pageIndex of pageIndexes) {
      const page = await pdf.getPage(pageIndex + 1);
      const viewport = page.getViewport({ scale: fitted(page.getViewport({ scale: 1 }), scale) });
      const canvas = createCanvas(Math.max(Math.floor(viewport.width), 1), Math.max(Math.floor(viewport.height), 1));
      await page.render({ canvas, viewport }).promise;
      page.cleanup();
      results.push(await use(canvas));
    }
    return results;
  });
}

/** Runs on a thread. */
export function pdfJpegs(source: Source, pageIndexes: number[], scale: number, quality: number): Promise<Uint8Array[]> {
  return eachDrawnPage(source, pageIndexes, scale, (canvas) => canvas.toBuffer('image/jpeg', quality));
}

/** Runs on a thread. */
export function countPdfPages(source: Source): Promise<number> {
  return withPdf(source, async (pdf) => pdf.numPages);
}
