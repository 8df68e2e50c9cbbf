const { push } = Array.prototype;
const { parse, stringify } = JSON;
const build = 'pdfjs-dist/legacy/build';

export const { getDocument, OPS } = await import('pdfjs-dist/legacy/build/pdf.mjs');
await import(`${build}/pdf.worker.mjs`);

// Loading PDF.js swaps these for slow polyfills that it does not need, and other tasks share the thread.
Array.prototype.push = push;
Object.assign(JSON, { parse, stringify });

// It needs this one to load a font, and Node 20 lacks it. Without it, pages are drawn blank.
(ArrayBuffer.prototype as { transferToFixedLength?: unknown }).transferToFixedLength ??= function (
  this: ArrayBuffer,
  length: number,
): ArrayBuffer {
  return this.slice(0, length);
};
