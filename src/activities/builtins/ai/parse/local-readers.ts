import type { FlowingDocument } from '../../../documents/flowing.ts';
import type { OcrPage } from '../../../documents/ocr.ts';
import { onThread } from '../../../documents/on-thread.ts';
import type { PdfPage } from '../../../documents/pdf.ts';
import type { Source } from '../../../documents/source.ts';
import { fromPlain } from '../../../documents/text-format.ts';
import type { ToolContext } from '../../../tool-context.ts';
import { attachPages, countPages, recognisePages } from '../page-images.ts';
import type { Reader, Reading } from './reading.ts';

export type ParsedPage = {
  pageIndex: number;
  pageName?: string;
  /** The best reading so far, which `status` and `source` describe. */
  text: string;
  status: 'complete' | 'blank' | 'no-text' | 'unresolved';
  source: Reader;
  /** Whether a further reader may do better. */
  open: boolean;
  warnings: string[];
};

/** A document on its way through the readers. */
export type Draft = {
  pages: ParsedPage[];
  /** What may hold a figure: a page, or an image in it that is already stored. */
  pictures: { pageIndex: number; fileId?: string }[];
  model?: string;
};

const doubts = {
  textless: 'It has no text of its own.',
  sparse: 'It is mostly a picture, with little text of its own.',
  garbled: 'Its own text is garbled.',
};

/** The document's pages, with their own text where the settings allow it. */
export async function firstDraft(source: Source, reading: Reading, context: ToolContext): Promise<Draft> {
  if (source.kind !== 'pdf' && source.kind !== 'image') return flowingDraft(source, reading, context);
  const options = { spatial: reading.spatial, drawings: Boolean(reading.figures) };
  const own: PdfPage[] =
    source.kind === 'pdf'
      ? await onThread(context, 'pdf', 'readPdf', source, options)
      : Array(await countPages(source, context)).fill({ text: '', doubt: 'textless', draws: true });
  const isAllowed = reading.readers.includes('native');
  const pages = own.map(({ text, doubt }, pageIndex): ParsedPage => {
    const warnings = doubt && isAllowed && source.kind === 'pdf' ? [doubts[doubt]] : [];
    const page = { pageIndex, source: 'native', warnings } as const;
    if (!text && !doubt) return { ...page, text, status: 'blank', open: false };
    if (!isAllowed || (doubt && doubt !== 'sparse')) return { ...page, text: '', status: 'unresolved', open: true };
    return {
      ...page,
      text: fromPlain(text, reading.format, reading.spatial),
      status: 'complete',
      open: Boolean(doubt),
    };
  });
  return { pages, pictures: own.flatMap(({ draws }, pageIndex) => (draws ? [{ pageIndex }] : [])) };
}

async function flowingDraft(source: Source, { format, figures }: Reading, context: ToolContext): Promise<Draft> {
  const document = await onThread<FlowingDocument>(context, 'flowing', 'readFlowing', source, format, Boolean(figures));
  const pages = document.pages.map(
    (page, pageIndex): ParsedPage => ({
      pageIndex,
      ...page,
      status: page.text ? 'complete' : 'blank',
      source: 'native',
      open: false,
      warnings: [],
    }),
  );
  const pictures: Draft['pictures'] = [];
  for (const bytes of document.pictures) {
    const image = { kind: 'image', filename: `An image in ${source.filename}`, bytes } as const;
    const [fileId] = figures ? await attachPages(image, [0], figures, context) : [];
    pictures.push({ pageIndex: 0, fileId });
  }
  return { pages, pictures };
}

export async function readByOcr(
  source: Source,
  pages: ParsedPage[],
  reading: Reading,
  context: ToolContext,
): Promise<void> {
  const results = await recognisePages(
    source,
    pages.map((page) => page.pageIndex),
    reading.languages,
    context,
  );
  for (const [index, page] of pages.entries()) {
    const { outcome, text, confidence } = results[index] as OcrPage;
    if (outcome === 'unsure') page.warnings.push(`OCR was only ${confidence}% sure of it.`);
    if (outcome === 'no-text') page.warnings.push('OCR found no words on it.');
    const status = ({ read: 'complete', unsure: 'unresolved', blank: 'blank', 'no-text': 'no-text' } as const)[outcome];
    offer(page, { source: 'ocr', status, text: fromPlain(text, reading.format) });
    page.open = outcome === 'unsure' || outcome === 'no-text';
  }
}

/** Takes a later reader's result for a page, unless that would replace words with fewer or less certain ones. */
export function offer(page: ParsedPage, result: Pick<ParsedPage, 'source' | 'status' | 'text'>): void {
  const isPoorer =
    page.status === 'complete' && (result.status !== 'complete' || letters(result.text) <= letters(page.text));
  const isEmptier = result.source === 'ocr' && !result.text && page.text;
  if (!isPoorer && !isEmptier) Object.assign(page, result);
}

function letters(text: string): number {
  return text.replace(/\s/g, '').length;
}
