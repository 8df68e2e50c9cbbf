import type { RunFacts } from '../plan/call.ts';
import { FailureError } from '../plan/failure.ts';
import type { FileInfo } from '../plan/file.ts';
import type { Json } from '../plan/json.ts';
import { readCache, writeCache } from '../store/cache.ts';
import type { Db } from '../store/database.ts';
import { digestOf } from '../store/digest.ts';
import {
  describeFile,
  findFile,
  inlineFile,
  maxFileSize,
  referredFile,
  type StoredFile,
  saveFile,
} from '../store/files.ts';
import { forgetMemory, searchMemory, writeMemory } from '../store/memory.ts';
import { recordWith } from './recording.ts';
import { persist, type Services } from './services.ts';
import type { RunFiles, RunMemory, ToolContext } from './tool-context.ts';

const builtinCacheMs = 7 * 24 * 3_600_000;

function write<T>(services: Services, run: RunFacts, work: (tx: Db) => Promise<T>): Promise<T> {
  return recordWith(services, run.id, undefined, work);
}

/** A tool reaches its own run's files and no others. */
export function runFiles(services: Services, run: RunFacts, onWrite: (file: FileInfo) => void = () => {}): RunFiles {
  return {
    async read(reference): Promise<StoredFile> {
      const inline = inlineFile(reference);
      if (inline) return { ...describeFile(inline), bytes: Buffer.from(inline.bytes) };
      const name = referredFile(reference);
      const file = name === undefined ? undefined : await persist(() => findFile(services.store.db, run.id, name));
      if (file) return file;
      const shown = JSON.stringify(name ?? reference).slice(0, 120);
      throw new FailureError('file_not_found', `${shown} is not one of this run's files.`, { delivery: 'unsent' });
    },
    async write(file): Promise<FileInfo> {
      if (file.bytes.length > maxFileSize) {
        throw new FailureError(
          'file_too_large',
          `${file.filename} would be larger than the limit of ${maxFileSize} bytes.`,
        );
      }
      const info = describeFile(file);
      await write(services, run, (tx) => saveFile(tx, run.id, { info, bytes: file.bytes }));
      if (!file.scratch) onWrite(info);
      return info;
    },
  };
}

export function runMemory(services: Services, run: RunFacts): RunMemory {
  return {
    search: (query, limit) => persist(() => searchMemory(services.store.db, run.memory, query, limit)),
    write: (key, text) => write(services, run, (tx) => writeMemory(tx, run.memory, { key, text })),
    forget: (key) => write(services, run, (tx) => forgetMemory(tx, run.memory, key)),
  };
}

export function runCache(services: Services, run: RunFacts): ToolContext['cache'] {
  const keyOf = (key: string): string => digestOf(['built-in', key]);
  return {
    get: (key) => write(services, run, (tx) => readCache<Json>(tx, keyOf(key), run.id)),
    set: (key, value) =>
      write(services, run, (tx) => writeCache(tx, { key: keyOf(key), value, ttlMs: builtinCacheMs, runId: run.id })),
  };
}
