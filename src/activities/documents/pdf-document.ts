import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type { PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { FailureError, messageOf } from '../../plan/failure.ts';
import { checkLimit, documentLimits } from './limits.ts';
import { getDocument } from './pdfjs.ts';
import type { Source } from './source.ts';

const home = dirname(createRequire(import.meta.url).resolve('pdfjs-dist/package.json'));

/**
 * Opens a PDF for the length of `use`, and takes over its bytes. Call it on a thread only: PDF.js tells of content that
 * it had to leave out through `console.warn` alone, which is therefore replaced meanwhile.
 */
export async function withPdf<T>(
  { filename, bytes }: Pick<Source, 'filename' | 'bytes'>,
  use: (pdf: PDFDocumentProxy) => Promise<T>,
): Promise<T> {
  const { warn } = console;
  let loss: FailureError | undefined;
  console.warn = (warning: unknown): void => {
    loss ??= lossOf(filename, String(warning));
  };
  const loading = getDocument({
    data: bytes,
    isEvalSupported: false,
    // The fonts, character maps and image decoders of the package make the result the same on every machine.
    useSystemFonts: false,
    standardFontDataUrl: `${home}/standard_fonts/`,
    cMapUrl: `${home}/cmaps/`,
    wasmUrl: `${home}/wasm/`,
    maxImageSize: documentLimits.pixels,
  });
  try {
    const pdf = await loading.promise;
    if (pdf.numPages === 0) throw new FailureError('empty_file', `${filename} has no pages.`);
    checkLimit(filename, pdf.numPages, documentLimits.pages, 'pages');
    const result = await use(pdf);
    if (loss) throw loss;
    return result;
  } catch (error) {
    if (error instanceof FailureError) throw error;
    if (error instanceof Error && error.name === 'PasswordException') {
      throw new FailureError('encrypted_file', `${filename} is encrypted; save it without its password.`);
    }
    throw corrupt(filename, messageOf(error));
  } finally {
    await loading.destroy();
    console.warn = warn;
  }
}

function lossOf(filename: string, warning: string): FailureError | undefined {
  if (warning.includes('exceeded maximum allowed size')) {
    const limit = documentLimits.pixels.toLocaleString('en-US');
    return new FailureError('file_too_large', `${filename} holds an image of more than ${limit} pixels.`);
  }
  const isLoss = /Unable to decode image|Invalid stream|ignoring errors during/.test(warning);
  return isLoss ? corrupt(filename, warning.replace('Warning: ', '')) : undefined;
}

function corrupt(filename: string, cause: string): FailureError {
  return new FailureError('corrupt_file', `${filename} is not a readable PDF: ${cause}`);
}
