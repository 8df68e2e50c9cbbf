import { readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf } from '../plan/failure.ts';
import { type Compiled, type CompileOptions, compileSources } from './compile-sources.ts';
import type { Diagnostic } from './diagnostics.ts';
import type { Source } from './source.ts';
import { maxFileSize } from './yaml.ts';

const reasons: Record<string, string> = {
  ENOENT: 'There is no such file.',
  EISDIR: 'This is a folder, not a workflow file.',
  EACCES: 'There is no permission to read the file.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'The file is not UTF-8 text. Save it as UTF-8.',
};

/** Checks files from disk. The YAML files of each one's folder are its siblings, and its assets lie relative to it. */
export async function compileFiles(
  paths: string[],
  options: Pick<CompileOptions, 'deployment' | 'pushed'>,
): Promise<Compiled> {
  const read = [...new Map(paths.map((path) => [resolve(path), path])).values()].map(readSource);
  const unreadable = read.filter((result) => 'code' in result);
  const folders = new Map<string, Source[]>();
  const { diagnostics, workflows } = await compileSources(read.filter(isSource), {
    ...options,
    siblings: async ({ file }) => {
      const siblings = folders.get(dirname(file)) ?? readFolder(dirname(file));
      folders.set(dirname(file), siblings);
      return siblings;
    },
    readAsset: ({ file }, path) => {
      try {
        return readFileSync(resolve(dirname(file), path));
      } catch {
        return undefined;
      }
    },
  });
  return { diagnostics: [...unreadable, ...diagnostics], workflows: unreadable.length ? [] : workflows };
}

function isSource(result: Source | Diagnostic): result is Source {
  return 'text' in result;
}

function readSource(file: string): Source | Diagnostic {
  const unreadable = (code: string, message: string): Diagnostic => ({
    file,
    line: 1,
    column: 1,
    severity: 'error',
    code,
    message,
    source: '',
  });
  try {
    if (statSync(file).size > maxFileSize)
      return unreadable('file_too_large', 'The file is larger than the limit of 1 MB.');
    return { file, text: new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)) };
  } catch (error) {
    const reason = reasons[String((error as NodeJS.ErrnoException).code)];
    return unreadable('unreadable_file', reason ?? `The file cannot be read: ${messageOf(error)}.`);
  }
}

function readFolder(folder: string): Source[] {
  return readdirSync(folder)
    .filter((name) => /\.ya?ml$/i.test(name))
    .sort()
    .map((name) => readSource(join(folder, name)))
    .filter(isSource);
}
