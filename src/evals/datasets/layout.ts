import { Refusal } from '../../plan/refusal.ts';

export const datasetLimits = { files: 100_000, fileBytes: 100 * 2 ** 20, totalBytes: 2 ** 30, zipBytes: 2 ** 28 };

/** A file of a folder or ZIP, not yet read. */
export interface Entry {
  path: string;
  size: number;
  read(): Uint8Array;
}

const clutter = /(^|\/)(\.DS_Store|\.git[^/]*|\._[^/]*|__MACOSX|Thumbs\.db|desktop\.ini)(\/|$)/;

/** What an operating system or git leaves in a folder. */
export function isClutter(path: string): boolean {
  return clutter.test(path);
}

export function badDataset(label: string, problem: string): Refusal {
  return new Refusal('invalid_input', `${label} ${problem}.`);
}

/** Whether a path could lead out of the folder that it starts in, on any system. */
export function isUnsafePath(path: string): boolean {
  return /^[a-z]:|[\\\p{Cc}]/iu.test(path) || path.split('/').some((part) => ['', '.', '..'].includes(part));
}

export function checkFileCount(label: string, count: number): void {
  if (count > datasetLimits.files) throw badDataset(label, `holds more than the limit of ${datasetLimits.files} files`);
}

/** Checks the limits, and gives the files of the examples, each with a path that starts with its example's name. */
export function exampleFiles(label: string, all: Entry[]): Entry[] {
  const entries = all.filter(({ path }) => !isClutter(path));
  const megabytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MB`;
  const { fileBytes, totalBytes } = datasetLimits;
  const large = entries.find(({ size }) => size > fileBytes);
  if (large) {
    throw badDataset(label, `holds ${large.path}, of ${megabytes(large.size)}; the limit is ${megabytes(fileBytes)}`);
  }
  const total = entries.reduce((sum, { size }) => sum + size, 0);
  if (total > totalBytes) throw badDataset(label, `holds ${megabytes(total)}; the limit is ${megabytes(totalBytes)}`);

  const roots = entries.flatMap(({ path }) => /^((?:[^/]+\/){0,2}?)examples\/[^/]+\/./.exec(path)?.[1] ?? []);
  const [root, other] = [...new Set(roots)].sort((a, b) => a.length - b.length);
  if (entries.some(({ path }) => path === `${root ?? ''}manifest.json`)) {
    throw badDataset(label, 'has a manifest.json, a layout that is not read. Put each example in examples/<name>/');
  }
  if (root === undefined) throw badDataset(label, 'has no examples. Put each in examples/<name>/input.json');
  if (root && other) throw badDataset(label, `holds two datasets, in ${root} and ${other}`);
  const prefix = `${root}examples/`;
  return entries
    .filter(({ path }) => path.startsWith(prefix) && path.includes('/', prefix.length))
    .map((entry) => ({ ...entry, path: entry.path.slice(prefix.length) }));
}
