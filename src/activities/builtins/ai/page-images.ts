import { checkLimit, documentLimits } from '../../documents/limits.ts';
import type { Source } from '../../documents/source.ts';
import type { ToolContext } from '../../tool-context.ts';
import { onThread } from './on-thread.ts';

export interface ImageSettings {
  renderScale: number;
  imageQuality: number;
}

/** Pages drawn in one task, which bounds the memory that their images hold. */
const pagesPerTask = 20;

export function inBatches<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** Hands the pages to `draw` a few at a time, and joins what it gives. */
export async function drawPages<T>(
  source: Source,
  pageIndexes: number[],
  draw: (batch: number[]) => Promise<T[]>,
): Promise<T[]> {
  checkLimit(source.filename, pageIndexes.length, documentLimits.imagePages, 'pages to read as images');
  const results: T[] = [];
  for (const batch of inBatches(pageIndexes, pagesPerTask)) results.push(...(await draw(batch)));
  return results;
}

/** Stores the pages as images for a model, and gives their file ids. */
export function attachPages(
  source: Source,
  pageIndexes: number[],
  settings: ImageSettings,
  context: ToolContext,
): Promise<string[]> {
  return drawPages(source, pageIndexes, async (batch) => {
    const images = await onThread<Uint8Array[]>(
      context,
      'page-image',
      'pageJpegs',
      source,
      batch,
      settings.renderScale,
      settings.imageQuality,
    );
    const files = images.map((bytes, index) =>
      context.files.write({ filename: `page-${batch[index]}.jpg`, mimeType: 'image/jpeg', bytes, scratch: true }),
    );
    return (await Promise.all(files)).map((file) => file.fileId);
  });
}
