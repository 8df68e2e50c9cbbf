import { inThread } from '../threads/pool.ts';

/** A PDF's own text, by page. A scanned page gives an empty text. */
export function pdfText(bytes: Uint8Array, signal: AbortSignal): Promise<string[]> {
  return inThread('activities/documents/pdf.js', 'readPdfText', [bytes], { signal });
}
