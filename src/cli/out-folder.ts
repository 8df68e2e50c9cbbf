import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { Option } from 'commander';
import type { RunHandle } from '../client/stepwell.ts';
import { messageOf } from '../plan/failure.ts';
import type { FileInfo } from '../plan/file.ts';
import { UsageError } from './exit.ts';
import { note } from './terminal.ts';

const longestStem = 200;

export function outOption(): Option {
  return new Option('--out <dir>', 'save the files that the run wrote');
}

export async function ensureOutFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true }).catch((error: unknown) => {
    throw new UsageError(`--out cannot use ${folder} as a folder (${messageOf(error)}).`);
  });
}

export async function saveFiles(handle: Pick<RunHandle, 'file'>, files: FileInfo[], folder: string): Promise<void> {
  await ensureOutFolder(folder);
  if (!files.length) note('The run wrote no files.', 'dim');
  const taken = new Map<string, number>();
  for (const { fileId, filename } of files) {
    const path = join(folder, freeName(filename, taken));
    // Removed first, so that a link of the same name is not followed out of the folder.
    await rm(path, { force: true });
    await writeFile(path, (await handle.file(fileId)).bytes, { flag: 'wx' });
    note(`Saved ${path}`);
  }
}

/** A filename comes from data: only its last part counts, it is never hidden, and one already taken gets a number. */
function freeName(filename: string, taken: Map<string, number>): string {
  const last = filename.split(/[/\\]/).at(-1) ?? '';
  const { name, ext } = parse(last.replace(/^[. ]+/, '').replace(/[\p{Cc}<>:"|?*]/gu, '_') || 'file');
  const stem = Buffer.from(name).subarray(0, longestStem).toString();
  const numbered = (n: number): string => `${stem}${n > 1 ? `-${n}` : ''}${ext.slice(0, 12)}`;
  const plain = numbered(1).toLowerCase();
  let n = taken.get(plain) ?? 1;
  while (taken.has(numbered(n).toLowerCase())) n++;
  taken.set(numbered(n).toLowerCase(), 1).set(plain, n);
  return numbered(n);
}
