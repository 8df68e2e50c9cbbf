import type { ReactNode } from 'react';
import type { FileInfo } from '../../../src/plan/file.ts';
import { path, request } from '../api.ts';
import { Icon } from '../ui/icon.tsx';
import { Failure } from '../ui/notice.tsx';
import { useAction } from '../use-action.ts';

export type LoadedFile = FileInfo & { bytes: ArrayBuffer };

const savingMs = 60_000;

/** `file` is an id, or the path of a pipeline's upload. */
export async function loadFile(runId: string, file: string, signal?: AbortSignal): Promise<LoadedFile> {
  const response = await request(path`/runs/${runId}/files/${file}`, { signal });
  const info: FileInfo = JSON.parse(decodeURIComponent(response.headers.get('stepwell-file') ?? ''));
  return { ...info, bytes: await response.arrayBuffer() };
}

/** A link cannot carry the API key, so the file is fetched and then saved. */
export function Download({ runId, file, label }: { runId: string; file: string; label: string }): ReactNode {
  const { busy, error, perform } = useAction();
  const save = async (): Promise<void> => {
    const { filename, bytes } = await loadFile(runId, file);
    // A blob has the console's origin, so it never gets a type that a browser would run.
    const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
    Object.assign(document.createElement('a'), { href, download: filename }).click();
    setTimeout(() => URL.revokeObjectURL(href), savingMs);
  };
  return (
    <>
      <button type="button" aria-disabled={busy} onClick={() => perform(save)}>
        <Icon name="file" />
        {label}
      </button>
      <Failure error={error} />
    </>
  );
}
