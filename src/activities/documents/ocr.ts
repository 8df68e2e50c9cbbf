import { copyFile, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Canvas } from '@napi-rs/canvas';
import { createWorker, OEM, type Worker } from 'tesseract.js';
import { FailureError } from '../../plan/failure.ts';
import { ocrData } from './ocr-languages.ts';
import { eachDrawnPage, whiteCanvas } from './page-image.ts';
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
export async function recognise(source: Source, pageIndexes: number[], languages: string[]): Promise<OcrPage[]> {
  let worker: Worker | undefined;
  try {
    return await eachDrawnPage(source, pageIndexes, dotsAnInch / 72, async (canvas) => {
      const upright = greyImage(canvas);
      if (upright.isBlank) return { outcome: 'blank', text: '', confidence: 100 };
      worker ??= await startEngine(languages);
      let best = await read(worker, upright.bytes);
      for (const quarterTurns of [2, 1, 3]) {
        if (best.outcome === 'read') break;
        const other = await read(worker, greyImage(turned(canvas, quarterTurns)).bytes);
        if (other.outcome === 'read') best = other;
      }
      return best;
    });
  } finally {
    await worker?.terminate();
  }
}

async function read(worker: Worker, image: Buffer): Promise<OcrPage> {
  const { data } = await worker.recognize(image, { rotateAuto: true });
  const { confidence } = data;
  const letters = data.text.match(/[\p{L}\p{N}]/gu)?.length ?? 0;
  const text = data.text.trim();
  if (letters && confidence >= sureEnough) return { outcome: 'read', text, confidence };
  return letters < fewestLetters
    ? { outcome: 'no-text', text: '', confidence }
    : { outcome: 'unsure', text, confidence };
}

async function startEngine(languages: string[]): Promise<Worker> {
  const data = new Map((languages.length ? languages : ['eng']).map(ocrData).map(({ code, path }) => [code, path]));
  // Tesseract reads every language from one folder, and each is a package of its own.
  const langPath = await mkdtemp(join(tmpdir(), 'stepwell-ocr-'));
  try {
    for (const [code, path] of data) await copyFile(path, join(langPath, `${code}.traineddata.gz`));
    const worker = await new Promise<Worker>((resolve, reject) => {
      // A failure to load a language reaches only the handler; the promise never settles.
      const errorHandler = (cause: unknown): void =>
        reject(new FailureError('ocr_failed', `OCR could not start: ${cause}`));
      createWorker([...data.keys()], OEM.LSTM_ONLY, { langPath, cacheMethod: 'none', errorHandler }).then(
        resolve,
        reject,
      );
    });
    await worker.setParameters({ user_defined_dpi: String(dotsAnInch), debug_file: '/dev/null' });
    return worker;
  } finally {
    await rm(langPath, { recursive: true });
  }
}

/** The page as a PGM image, which takes no time to encode or decode. */
function greyImage(canvas: Canvas): { bytes: Buffer; isBlank: boolean } {
  const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const grey = Buffer.allocUnsafe(data.length / 4);
  let [darkest, lightest] = [255, 0];
  for (let pixel = 0, at = 0; pixel < grey.length; pixel++, at += 4) {
    const shade = (77 * (data[at] ?? 0) + 150 * (data[at + 1] ?? 0) + 29 * (data[at + 2] ?? 0)) >> 8;
    grey[pixel] = shade;
    if (shade < darkest) darkest = shade;
    if (shade > lightest) lightest = shade;
  }
  const header = Buffer.from(`P5\n${canvas.width} ${canvas.height}\n255\n`);
  return { bytes: Buffer.concat([header, grey]), isBlank: lightest - darkest < 24 };
}

function turned(canvas: Canvas, quarterTurns: number): Canvas {
  const { width, height } = canvas;
  const result = quarterTurns % 2 ? whiteCanvas(height, width) : whiteCanvas(width, height);
  const pen = result.getContext('2d');
  pen.translate(result.width / 2, result.height / 2);
  pen.rotate((quarterTurns * Math.PI) / 2);
  pen.drawImage(canvas, -width / 2, -height / 2);
  return result;
}
