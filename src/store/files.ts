import mime from 'mime';
import type { FileInfo } from '../plan/file.ts';
import { isObject, type Json } from '../plan/json.ts';
import { Refusal } from '../plan/refusal.ts';
import { chunks, type Db } from './database.ts';
import { digest } from './digest.ts';

export interface NewFile {
  filename: string;
  mimeType?: string;
  bytes: Uint8Array;
}

export interface DescribedFile {
  info: FileInfo;
  bytes: Uint8Array;
  /** What a `$file` calls it. */
  path?: string;
}

export type StoredFile = FileInfo & { bytes: Buffer };

/** Owns the files that were uploaded ahead of a request. No run can have this id. */
export const uploadsOwner = '';

export const maxFileSize = 100 * 1024 * 1024;

/** A file's id follows from its name and content, so writing it again adds nothing. */
export function describeFile({ filename, mimeType, bytes }: NewFile): FileInfo {
  const stated = mimeType === 'application/octet-stream' ? undefined : mimeType;
  return {
    fileId: `file_${digest(`${digest(bytes)}${filename}`)}`,
    filename,
    mimeType: stated || mime.getType(filename) || 'application/octet-stream',
    size: bytes.length,
  };
}

/** As `describeFile`, for a file that a caller sends. */
export function describeUpload(file: NewFile): FileInfo {
  if (file.bytes.length <= maxFileSize) return describeFile(file);
  throw new Refusal('invalid_input', `${file.filename} is larger than the limit of ${maxFileSize} bytes.`);
}

export async function saveFile(tx: Db, owner: string, { info, bytes, path }: DescribedFile): Promise<void> {
  const named = { created_at: Date.now(), ...(path !== undefined && { path: JSON.stringify(path) }) };
  const content = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  await tx
    .insertInto('files')
    .values({ run_id: owner, id: info.fileId, info: JSON.stringify(info), listed: 0, bytes: content, ...named })
    .onConflict((clash) => clash.columns(['run_id', 'id']).doUpdateSet(named))
    .execute();
}

/** Counts files among those that the run's steps wrote. */
export async function listAsWritten(tx: Db, runId: string, files: FileInfo[]): Promise<void> {
  for (const info of files) {
    const update = tx.updateTable('files').set({ listed: 1, info: JSON.stringify(info) });
    await update.where('run_id', '=', runId).where('id', '=', info.fileId).execute();
  }
}

export async function writtenFiles(db: Db, runId: string): Promise<FileInfo[]> {
  const query = db.selectFrom('files').select('info').where('run_id', '=', runId).where('listed', '=', 1);
  return (await query.orderBy('created_at').orderBy('id').execute()).map((row) => JSON.parse(row.info) as FileInfo);
}

/** Finds one of an owner's files by its id or its `$file` path. */
export async function findFile(db: Db, owner: string, name: string): Promise<StoredFile | undefined> {
  const query = db.selectFrom('files').select(['info', 'bytes']).where('run_id', '=', owner);
  const row = await (/^file_\w+$/.test(name)
    ? query.where('id', '=', name)
    : query.where('path', '=', JSON.stringify(name)).orderBy('created_at', 'desc').limit(1)
  ).executeTakeFirst();
  return row && { ...(JSON.parse(row.info) as FileInfo), bytes: row.bytes };
}

/** The id or path that a file reference holds. */
export function referredFile(reference: Json): string | undefined {
  const name = isObject(reference) ? (reference.fileId ?? reference.$fileId ?? reference.$file) : reference;
  return typeof name === 'string' ? name : undefined;
}

/** The file that a `{ $inline }` reference spells out. */
export function inlineFile(reference: Json): NewFile | undefined {
  if (!isObject(reference) || !isObject(reference.$inline)) return undefined;
  const { filename, mimeType, base64 } = reference.$inline;
  if (typeof filename !== 'string' || typeof base64 !== 'string') return undefined;
  return {
    filename,
    mimeType: typeof mimeType === 'string' ? mimeType : undefined,
    bytes: Buffer.from(base64, 'base64'),
  };
}

/** Gives another owner its own copy of the files that `value` mentions, or of all of them. */
export async function copyFiles(tx: Db, from: string, to: string, value?: unknown): Promise<void> {
  const text = JSON.stringify(value);
  const mentioned = new Set(text?.match(/file_[0-9a-f]{32}/g));
  const rows = await tx.selectFrom('files').select(['id', 'path']).where('run_id', '=', from).execute();
  const wanted = rows.filter(({ id, path }) => !text || mentioned.has(id) || (path !== null && text.includes(path)));
  for (const ids of chunks(wanted.map((row) => row.id))) {
    const source = tx
      .selectFrom('files')
      .select((eb) => [eb.val(to).as('run_id'), eb.lit(0).as('listed')])
      .select(['id', 'path', 'info', 'created_at', 'bytes'])
      .where('run_id', '=', from)
      .where('id', 'in', ids);
    const insert = tx.insertInto('files').columns(['run_id', 'listed', 'id', 'path', 'info', 'created_at', 'bytes']);
    await insert
      .expression(source)
      .onConflict((clash) => clash.doNothing())
      .execute();
  }
}
