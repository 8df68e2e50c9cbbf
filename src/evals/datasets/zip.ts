import AdmZip from 'adm-zip';
import { messageOf } from '../../plan/failure.ts';
import { badDataset, checkFileCount, datasetLimits, type Entry, exampleFiles, isUnsafePath } from './layout.ts';

const [typeBits, linkType] = [0o170000, 0o120000];

export function checkZipSize(label: string, size: number): void {
  const { zipBytes } = datasetLimits;
  if (size > zipBytes) throw badDataset(label, `is larger than the limit of ${zipBytes / 2 ** 20} MB for a ZIP`);
}

/** Judges a ZIP by its directory, before anything is unpacked. No file is inflated past the size that it declares. */
export function zipFiles(label: string, bytes: Uint8Array): Entry[] {
  const unpacking = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      throw badDataset(label, `cannot be unpacked as a ZIP: ${messageOf(error).replace('ADM-ZIP: ', '')}`);
    }
  };
  checkZipSize(label, bytes.length);
  const zip = unpacking(() => new AdmZip(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), { noSort: true }));
  checkFileCount(label, zip.getEntryCount());
  const entries = unpacking(() => zip.getEntries()).flatMap((entry): Entry[] => {
    const { entryName, header, isDirectory } = entry;
    // Windows PowerShell writes backslashes, and some tools start each path with a dot.
    const path = entryName.replaceAll('\\', '/').replace(/^\.\/|\/$/g, '');
    const shown = JSON.stringify(entryName.slice(0, 200));
    if (isDirectory && !path) return [];
    if (isUnsafePath(path)) throw badDataset(label, `holds ${shown}, a path that could lead out of its folder`);
    if (((header.attr >>> 16) & typeBits) === linkType) throw badDataset(label, `holds a link, ${shown}`);
    if (header.encrypted) throw badDataset(label, 'is encrypted');
    const size = Math.max(header.size, header.compressedSize);
    return isDirectory ? [] : [{ path, size, read: () => unpacking(() => entry.getData()) }];
  });
  return exampleFiles(label, entries);
}

/** Takes paths that start with an example's name. */
export function packDataset(files: Iterable<[string, Uint8Array]>): Buffer {
  const zip = new AdmZip({ noSort: true });
  for (const [path, bytes] of files) zip.addFile(`examples/${path}`, Buffer.from(bytes));
  return zip.toBuffer();
}
