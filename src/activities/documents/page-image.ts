import { type Canvas, createCanvas, loadImage } from '@napi-rs/canvas';
import { imageSize } from 'image-size';
import { FailureError, messageOf } from '../../plan/failure.ts';
import { checkLimit, documentLimits } from './limits.ts';
import type { Source } from './source.ts';

/** The longest side that every model provider takes. */
const maxSide = 8000;

/** Draws pages of a PDF, or the one page of an image, on white, and hands them to `use` one at a time. */
export async function eachDrawnPage<T>(
  source: Source,
  pageIndexes: number[],
  scale: number,
  use: (canvas: Canvas) => Promise<T>,
): Promise<T[]> {
  if (source.kind === 'image') return [await use(await drawImage(source))];
  const { withPdf } = await import('./pdf-document.ts');
  return withPdf(source, async (pdf) => {
    const results: T[] = [];
    for (const pageIndex of pageIndexes) {
      const page = await pdf.getPage(pageIndex + 1);
      const viewport = page.getViewport({ scale: fitted(page.getViewport({ scale: 1 }), scale) });
      const canvas = whiteCanvas(viewport.width, viewport.height);
      await page.render({ canvas, viewport }).promise;
      page.cleanup();
      results.push(await use(canvas));
    }
    return results;
  });
}

/** Runs on a thread. */
export function pageJpegs(
  source: Source,
  pageIndexes: number[],
  scale: number,
  quality: number,
): Promise<Uint8Array[]> {
  return eachDrawnPage(source, pageIndexes, scale, (canvas) => canvas.encode('jpeg', quality));
}

/** Runs on a thread. */
export async function countPages(source: Source): Promise<number> {
  const { withPdf } = await import('./pdf-document.ts');
  return withPdf(source, async (pdf) => pdf.numPages);
}

export function whiteCanvas(width: number, height: number): Canvas {
  const canvas = createCanvas(Math.max(Math.round(width), 1), Math.max(Math.round(height), 1));
  const pen = canvas.getContext('2d');
  pen.fillStyle = 'white';
  pen.fillRect(0, 0, canvas.width, canvas.height);
  return canvas;
}

function fitted({ width, height }: { width: number; height: number }, scale: number): number {
  return Math.min(scale, Math.sqrt(documentLimits.drawnPixels / (width * height)), maxSide / Math.max(width, height));
}

async function drawImage({ filename, bytes }: Source): Promise<Canvas> {
  try {
    const { width, height } = imageSize(bytes);
    checkLimit(filename, width * height, documentLimits.pixels, 'pixels');
    const image = await loadImage(bytes);
    const scale = fitted(image, 1);
    const canvas = whiteCanvas(image.width * scale, image.height * scale);
    canvas.getContext('2d').drawImage(image, 0, 0, canvas.width, canvas.height);
    return canvas;
  } catch (error) {
    if (error instanceof FailureError) throw error;
    throw new FailureError('corrupt_file', `${filename} is not a readable image: ${messageOf(error)}`);
  }
}
