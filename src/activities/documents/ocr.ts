import { copyFile, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { createWorker, OEM, type Worker } from 'tesseract.js';
import { FailureError } from '../../plan/failure.ts';
import { fromRgba, type GreyImage, isBlank, toPgm, turnedClockwise } from './grey-image.ts';
import { ocrData } from './ocr-languages.ts';
import type { Source } from './source.ts';

export interface OcrPage {
  outcome: 'read' | 'unsure' | 'no-text' | 'blank';
  text: string;
  /** From 0 to 100. */
  confidence: number;
}

const dotsAnInch = 216;
const sureEnough = 65;
/** Fewer letters than this, read with no confidence, are specks in a picture. */
const fewestLetters = 12;

/** Runs on a thread. */
export async function recognisePdf(source: Source, pageIndexes: number[], languages: string[]): Promise<OcrPage[]> {
  const { eachDrawnPage } = await import('./pdf-image.ts');
  return withEngine(languages, (recognise) =>
    eachDrawnPage(source, pageIndexes, dotsAnInch / 72, (canvas) =>
      recognise(fromRgba(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height))),
    ),
  );
}

/** Runs on a thread. */
export function recogniseImage(image: GreyImage, languages: string[]): Promise<OcrPage> {
  return withEngine(languages, (recognise) => recognise(image));
}

async function withEngine<T>(
  languages: string[],
  use: (recognise: (image: GreyImage) => Promise<OcrPage>) => Promise<T>,
): Promise<T> {
  let worker: Worker | undefined;
  try {
    return await use(async (image) => {
      if (isBlank(image)) return { outcome: 'blank', text: '', confidence: 100 };
      worker ??= await startEngine(languages);
      return readAnyWayUp(worker, image);
    });
  } finally {
    await worker?.terminate();
  }
}

async function readAnyWayUp(worker: Worker, image: GreyImage): Promise<OcrPage> {
  const upright = await read(worker, image);
  let turned = image;
  for (let turns = 1; turns < 4 && upright.outcome !== 'read'; turns++) {
    turned = turnedClockwise(turned);
    const other = await read(worker, turned);
    // A few marks of a picture may pass for letters from one side or another.
    if (other.outcome === 'read' && other.text.length >= fewestLetters) return other;
  }
  return upright;
}

async function read(worker: Worker, image: GreyImage): Promise<OcrPage> {
  const { data } = await worker.recognize(toPgm(image), { rotateAuto: true });
  const { confidence } = data;
  const letters = data.text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;
  const text = data.text.trim();
  if (letters && confidence >= sureEnough) return { outcome: 'read', text, confidence };
  return letters < fewestLetters
    ? { outcome: 'no-text', text: '', confidence }
    : { outcome: 'unsure', text, confidence };
}

async function startEngine(languages: string[]): Promise<Worker> {
  const data = new Map(languages.map(ocrData).map(({ code, path }) => [code, path]));
  if (data.size <= 1) {
    const { code, path } = ocrData(languages[0] ?? 'eng');
    return startWith([code], dirname(path));
  }
  // Tesseract reads every language from one folder, and each is a package of its own.
  const folder = await mkdtemp(join(tmpdir(), 'stepwell-ocr-'));
  try {
    for (const path of data.values()) await copyFile(path, join(folder, basename(path)));
    return await startWith([...data.keys()], folder);
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function startWith(codes: string[], langPath: string): Promise<Worker> {
  const worker = await new Promise<Worker>((resolve, reject) => {
    // A failure to load a language reaches only the handler; the promise never settles.
    const errorHandler = (cause: unknown): void =>
      reject(new FailureError('ocr_failed', `OCR could not start: ${cause}`));
    createWorker(codes, OEM.LSTM_ONLY, { langPath, cacheMethod: 'none', errorHandler }).then(resolve, reject);
  });
  await worker.setParameters({ user_defined_dpi: String(dotsAnInch), debug_file: '/dev/null' });
  return worker;
}
