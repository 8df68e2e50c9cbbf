import { checkLimit, documentLimits } from '../../documents/limits.ts';
import type { OcrPage } from '../../documents/ocr.ts';
import { onThread } from '../../documents/on-thread.ts';
import type { Source } from '../../documents/source.ts';
import type { ToolContext } from '../../tool-context.ts';

export interface ImageSettings {
  renderScale: number;
  imageQuality: number;
}

/** PDF pages drawn in one task, which bounds the memory that their images hold. */
const pagesPerTask = 20;

const images = (): Promise<typeof import('../../documents/image.ts')> => import('../../documents/image.ts');

export function inBatches<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** Of a PDF or an image file. */
export async function countPages(source: Source, context: ToolContext): Promise<number> {
  return source.kind === 'pdf'
    ? onThread(context, 'pdf-image', 'countPdfPages', source)
    : (await images()).countImagePages(source);
}

export function recognisePages(
  source: Source,
  pageIndexes: number[],
  languages: string[],
  context: ToolContext,
): Promise<OcrPage[]> {
  return drawPages(source, pageIndexes, context, async (batch) => {
    if (source.kind === 'pdf') return onThread(context, 'ocr', 'recognisePdf', source, batch, languages);
    const image = await (await images()).imageGrey(source, batch[0] ?? 0);
    return [await onThread<OcrPage>(context, 'ocr', 'recogniseImage', image, languages)];
  });
}

/** Stores the pages as images for a model, and gives their file ids. */
export function attachPages(
  source: Source,
  pageIndexes: number[],
  { renderScale, imageQuality }: ImageSettings,
  context: ToolContext,
): Promise<string[]> {
  return drawPages(source, pageIndexes, context, async (batch) => {
    const jpegs: Uint8Array[] =
      source.kind === 'pdf'
        ? await onThread(context, 'pdf-image', 'pdfJpegs', source, batch, renderScale, imageQuality)
        : [await (await images()).imageJpeg(source, batch[0] ?? 0, imageQuality)];
    const files = jpegs.map((bytes, index) =>
      context.files.write({ filename: `page-${batch[index]}.jpg`, mimeType: 'image/jpeg', bytes, scratch: true }),
    );
    return (await Promise.all(files)).map((file) => file.fileId);
  });
}

/** Hands a PDF's pages to `draw` a few at a time, and an image file's one at a time. */
async function drawPages<T>(
  source: Source,
  pageIndexes: number[],
  { signal }: ToolContext,
  draw: (batch: number[]) => Promise<T[]>,
): Promise<T[]> {
  checkLimit(source.filename, pageIndexes.length, documentLimits.imagePages, 'pages to read as images');
  const results: T[] = [];
  for (const batch of inBatches(pageIndexes, source.kind === 'pdf' ? pagesPerTask : 1)) {
    signal.throwIfAborted();
    results.push(...(await draw(batch)));
  }
  return results;
}
