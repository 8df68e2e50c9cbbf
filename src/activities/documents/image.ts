import sharp, { type Sharp } from 'sharp';
import { FailureError, messageOf } from '../../plan/failure.ts';
import type { GreyImage } from './grey-image.ts';
import { checkLimit, documentLimits, fitted } from './limits.ts';
import type { Source } from './source.ts';

// Image files go through sharp, which works on native threads of its own. The canvas library's decoder crashes the
// process on a damaged PNG, and reads a cut-off file as if it were whole.

/** A TIFF file has a page for each of its images. An animation counts as its first frame. */
export function countImagePages(source: Source): Promise<number> {
  return decoding(source, async () => {
    const { format, pages = 1 } = await sharp(source.bytes, { limitInputPixels: false }).metadata();
    return format === 'tiff' ? pages : 1;
  });
}

export function imageJpeg(source: Source, pageIndex: number, quality: number): Promise<Uint8Array> {
  return decoding(source, async () => (await upright(source, pageIndex)).jpeg({ quality }).toBuffer());
}

export function imageGrey(source: Source, pageIndex: number): Promise<GreyImage> {
  return decoding(source, async () => {
    const { data, info } = await (await upright(source, pageIndex))
      .greyscale()
      .raw()
      .toBuffer({ resolveWithObject: true });
    return { width: info.width, height: info.height, pixels: data };
  });
}

async function upright({ filename, bytes }: Source, page: number): Promise<Sharp> {
  const image = sharp(bytes, { page, autoOrient: true, failOn: 'error', limitInputPixels: false });
  const size = (await image.metadata()).autoOrient;
  checkLimit(filename, size.width * size.height, documentLimits.pixels, 'pixels');
  return image.flatten({ background: 'white' }).resize(Math.max(Math.floor(size.width * fitted(size, 1)), 1));
}

async function decoding<T>({ filename }: Source, decode: () => Promise<T>): Promise<T> {
  try {
    return await decode();
  } catch (error) {
    if (error instanceof FailureError) throw error;
    throw new FailureError('corrupt_file', `${filename} is not a readable image: ${messageOf(error).split('\n', 1)}`);
  }
}
