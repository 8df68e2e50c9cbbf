import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';

/** A lock that is collected is released, so those held are kept here. */
const held = new Set<Database.Database>();

/**
 * Waits for an exclusive lock on a file, and gives the function that releases it. Node has no file locks of its own;
 * SQLite's are the operating system's, which frees them however the process ends.
 */
export async function lock(path: string, onWait?: () => void): Promise<() => void> {
  const file = new Database(path, { timeout: 0 });
  for (let tries = 0; !tryLock(file); tries++) {
    if (tries === 0) onWait?.();
    await sleep(15 + Math.random() * 20);
  }
  held.add(file);
  return () => {
    held.delete(file);
    file.close();
  };
}

function tryLock(file: Database.Database): boolean {
  try {
    file.exec('pragma journal_mode = memory; begin exclusive');
    return true;
  } catch (error) {
    if (error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY') return false;
    throw error;
  }
}
