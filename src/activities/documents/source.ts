import { FailureError } from '../../plan/failure.ts';
import { checkLimit, documentLimits } from './limits.ts';

/** A file as the readers take it. It can cross to a thread. */
export interface Source {
  kind: 'pdf' | 'image' | 'docx' | 'xlsx' | 'html' | 'text';
  filename: string;
  bytes: Uint8Array;
}

const imageSignature = /^(\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*)/s;
const compoundFile = '\xd0\xcf\x11\xe0';

const kindsByName: [Source['kind'], RegExp, RegExp][] = [
  ['pdf', /\.pdf$/i, /^application\/pdf/],
  ['image', /\.(png|jpe?g|gif|webp|tiff?)$/i, /^image\/(png|jpeg|gif|webp|tiff?)/],
  ['docx', /\.doc[xm]$/i, /wordprocessingml/],
  ['xlsx', /\.xls[xm]$/i, /spreadsheetml/],
  ['html', /\.x?html?$/i, /html/],
];

const unsupported: [RegExp, string][] = [
  [/^BM.{4}\0\0\0\0/s, 'a BMP image; save it as PNG'],
  [/^.{4}ftyp(hei|mif|avi)/s, 'a HEIC or AVIF image; save it as JPEG'],
  [/^\{\\rtf/, 'an RTF document; save it as DOCX or PDF'],
];

/** Tells a file's kind from its bytes, since uploads often have a wrong name or type, and from those otherwise. */
export function sourceOf(file: { filename: string; mimeType: string; bytes: Buffer }): Source {
  const { filename, bytes } = file;
  if (bytes.length === 0) throw new FailureError('empty_file', `${filename} is empty.`);
  checkLimit(filename, bytes.length, documentLimits.bytes, 'bytes');
  return { kind: kindOf(file), filename, bytes };
}

function kindOf({ filename, mimeType, bytes }: Parameters<typeof sourceOf>[0]): Source['kind'] {
  const head = bytes.toString('latin1', 0, 64);
  const refusal = (what: string): FailureError => new FailureError('unsupported_file', `${filename} is ${what}.`);
  const named = (kindsByName.find(([, name]) => name.test(filename)) ??
    kindsByName.find(([, , type]) => type.test(mimeType)))?.[0];
  if (/^\s*%PDF-/.test(head)) return 'pdf';
  if (imageSignature.test(head)) return 'image';
  const other = unsupported.find(([signature]) => signature.test(head));
  if (other) throw refusal(other[1]);
  const isZip = head.startsWith('PK\x03\x04');
  if (isZip && bytes.includes('word/document')) return 'docx';
  if (isZip && bytes.includes('xl/workbook')) return 'xlsx';
  // Its reader says what is wrong with a file that is not what its name says.
  if (named === 'image')
    throw new FailureError('corrupt_file', `${filename} is not a PNG, JPEG, GIF, WebP or TIFF image.`);
  if (named) return named;
  if (isZip) throw refusal('an archive, but neither DOCX nor XLSX');
  if (head.startsWith(compoundFile)) throw refusal('an old or encrypted Office file; save it as DOCX, XLSX or PDF');
  return /^\W*(!doctype html|html[\s>])/i.test(head) && head.includes('<') ? 'html' : 'text';
}
