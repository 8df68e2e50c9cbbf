import AdmZip from 'adm-zip';
import { FailureError, messageOf } from '../../../plan/failure.ts';

/** The unpacked parts of an Office file, by path. */
export type Parts = Map<string, Buffer>;

const maxUnpackedMb = 200;
const maxParts = 10_000;
const zipSignature = '504b';
const compoundSignature = 'd0cf11e0a1b11ae1';

function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Whether the bytes start as an Office file of any age does. */
export function isOfficeFile(bytes: Uint8Array): boolean {
  const start = bufferOf(bytes).toString('hex', 0, 8);
  return start.startsWith(`${zipSignature}0304`) || start === compoundSignature;
}

export function corrupt(filename: string, why: string): FailureError {
  return new FailureError('corrupt_file', `${filename} is damaged: ${why}.`);
}

/**
 * Unpacks a DOCX or XLSX file, or fails with why it is empty, encrypted, too old, damaged or too large. No part is
 * inflated past the size that it declares, so a file that passes is safe to hand to any other ZIP reader.
 */
export function checkOfficeFile(bytes: Uint8Array, filename: string): Parts {
  const buffer = bufferOf(bytes);
  const encrypted = (): FailureError =>
    new FailureError('encrypted_file', `${filename} is encrypted. Save a copy without the password.`);
  const tooLarge = (what: string): FailureError => new FailureError('file_too_large', `${filename} ${what}.`);
  if (!buffer.length) throw new FailureError('empty_file', `${filename} is empty.`);
  if (buffer.toString('hex', 0, 8) === compoundSignature) {
    if (buffer.includes('EncryptedPackage', 0, 'utf16le')) throw encrypted();
    const message = `${filename} is in an old binary Office format (.xls or .doc). Save it as .xlsx or .docx.`;
    throw new FailureError('unsupported_file', message);
  }
  if (buffer.toString('hex', 0, 2) !== zipSignature) throw corrupt(filename, 'it is not a DOCX or XLSX file');
  try {
    const zip = new AdmZip(buffer, { noSort: true });
    if (zip.getEntryCount() > maxParts) throw tooLarge(`has more than ${maxParts} parts`);
    const entries = zip.getEntries().filter((entry) => !entry.isDirectory);
    if (entries.some((entry) => entry.header.encrypted)) throw encrypted();
    const size = entries.reduce((sum, { header }) => sum + Math.max(header.size, header.compressedSize), 0) / 2 ** 20;
    if (size > maxUnpackedMb) throw tooLarge(`unpacks to ${Math.ceil(size)} MB, and the limit is ${maxUnpackedMb} MB`);
    return new Map(entries.map((entry) => [entry.entryName.replaceAll('\\', '/'), entry.getData()]));
  } catch (error) {
    if (error instanceof FailureError) throw error;
    throw corrupt(filename, `it cannot be unpacked (${messageOf(error).replace('ADM-ZIP: ', '')})`);
  }
}

export function packOfficeFile(parts: Parts): Buffer {
  const zip = new AdmZip({ noSort: true });
  for (const [path, bytes] of parts) zip.addFile(path, bytes);
  return zip.toBuffer();
}
