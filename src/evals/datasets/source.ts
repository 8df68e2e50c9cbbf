import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../plan/failure.ts';
import { Refusal } from '../../plan/refusal.ts';
import type { DatasetSource } from '../evaluations.ts';
import { badDataset, checkFileCount, type Entry, exampleFiles, isClutter, isUnsafePath } from './layout.ts';
import { checkZipSize, zipFiles } from './zip.ts';

/** Reads a dataset's files one at a time. Each path starts with its example's name. */
export function* readDataset(source: DatasetSource): Generator<[string, Uint8Array]> {
  const label = typeof source === 'string' ? `The dataset ${source}` : 'The dataset';
  try {
    for (const { path, read } of entriesOf(label, source)) yield [path, read()];
  } catch (error) {
    throw error instanceof Refusal ? error : badDataset(label, `cannot be read: ${messageOf(error)}`);
  }
}

function entriesOf(label: string, source: DatasetSource): Entry[] {
  if (typeof source !== 'string') return zipFiles(label, source);
  const stats = statSync(source, { throwIfNoEntry: false });
  if (!stats) throw badDataset(label, 'does not exist');
  if (stats.isDirectory()) return exampleFiles(label, folderEntries(label, source));
  checkZipSize(label, stats.size);
  return zipFiles(label, readFileSync(source));
}

function folderEntries(label: string, root: string): Entry[] {
  const entries: Entry[] = [];
  const folders = [''];
  for (const folder of folders) {
    for (const found of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = folder + found.name;
      const file = join(root, path);
      if (isClutter(path) || (!folder && found.name !== 'examples' && found.name !== 'manifest.json')) continue;
      if (isUnsafePath(path)) throw badDataset(label, `holds ${JSON.stringify(path)}, a name that must be changed`);
      if (found.isDirectory()) folders.push(`${path}/`);
      else if (found.isFile()) entries.push({ path, size: statSync(file).size, read: () => readFileSync(file) });
      // A link could bring in any file of this machine, and `push` would upload it.
      else throw badDataset(label, `holds a link, ${path}. Put a copy of the file in its place`);
      checkFileCount(label, entries.length);
    }
  }
  return entries;
}
