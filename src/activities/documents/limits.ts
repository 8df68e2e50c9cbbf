import { FailureError } from '../../plan/failure.ts';

export const documentLimits = {
  bytes: 100 * 1024 * 1024,
  pages: 2000,
  /** Pages that one step turns into images, for OCR or for a model. */
  imagePages: 500,
  /** Of an image file, or of an image in a PDF. */
  pixels: 50_000_000,
  /** A larger page or image is scaled down to this before it is read. */
  drawnPixels: 12_000_000,
  drawnSide: 8000,
};

/** Refuses `amount` of something, such as `pages`, if it is past its limit. */
export function checkLimit(subject: string, amount: number, limit: number, unit: string): void {
  if (amount <= limit) return;
  const [has, allowed] = [amount, limit].map((count) => count.toLocaleString('en-US'));
  throw new FailureError('file_too_large', `${subject} has ${has} ${unit}; the limit is ${allowed}.`);
}

/** `scale`, lowered as far as the drawn image needs to stay within its limits. */
export function fitted({ width, height }: { width: number; height: number }, scale: number): number {
  const { drawnPixels, drawnSide } = documentLimits;
  return Math.min(scale, Math.sqrt(drawnPixels / (width * height)), drawnSide / Math.max(width, height));
}
