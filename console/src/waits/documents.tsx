import { lazy, type ReactNode, Suspense, useEffect, useMemo, useState } from 'react';
import { isObject, type Json } from '../../../src/plan/json.ts';
import { Download, type LoadedFile, loadFile } from '../runs/files.tsx';
import { Failure } from '../ui/notice.tsx';
import { Empty, Loading } from '../ui/page.tsx';
import { LongText } from '../ui/value.tsx';

const Pdf = lazy(() => import('./pdf.tsx'));

/** The files under review. Each is drawn as pixels or shown as text, so nothing in it can run. */
export function Documents({ runId, files }: { runId: string; files: Json[] }): ReactNode {
  const named = new Map(
    files.filter(isObject).map(({ $file, $fileId, fileId, filename }) => {
      const name = String($file ?? $fileId ?? fileId);
      return [name, String(filename ?? name).replace(/^input\//, '')];
    }),
  );
  const [file, setFile] = useState([...named.keys()][0] ?? '');
  const [zoomed, setZoomed] = useState(false);
  const [shown, setShown] = useState<{ file: string; loaded?: LoadedFile; error?: Error }>();
  useEffect(() => {
    const leaving = new AbortController();
    loadFile(runId, file, leaving.signal).then(
      (loaded) => setShown({ file, loaded }),
      (error: Error) => leaving.signal.aborted || setShown({ file, error }),
    );
    return () => leaving.abort();
  }, [runId, file]);
  const { loaded, error } = shown?.file === file ? shown : {};

  return (
    <section className="documents" aria-label="Document">
      <div className="row">
        {named.size > 1 ? (
          <select aria-label="File" value={file} onChange={(event) => setFile(event.target.value)}>
            {Array.from(named, ([name, label]) => (
              <option key={name} value={name}>
                {label}
              </option>
            ))}
          </select>
        ) : (
          <strong className="clamp">{loaded?.filename}</strong>
        )}
        <button type="button" className="aside" onClick={() => setZoomed(!zoomed)}>
          {zoomed ? 'Fit' : 'Enlarge'}
        </button>
        <Download runId={runId} file={file} label="Download" />
      </div>
      <div className="sheet" data-zoomed={zoomed}>
        <Failure error={error} />
        {loaded ? <Preview key={file} {...loaded} /> : !error && <Loading />}
      </div>
    </section>
  );
}

function Preview(file: LoadedFile): ReactNode {
  const { mimeType, bytes } = file;
  if (mimeType === 'application/pdf') {
    return (
      <Suspense fallback={<Loading />}>
        <Pdf bytes={bytes} />
      </Suspense>
    );
  }
  if (/^image\/(png|jpeg|gif|webp|avif|bmp)$/.test(mimeType)) return <Picture {...file} />;
  if (/^(text|message)\/|[/+](json|xml|yaml)$/.test(mimeType)) return <Text {...file} />;
  return (
    <Empty icon="file" title="No preview">
      <p>Download the file to read it.</p>
    </Empty>
  );
}

function Picture({ bytes, mimeType, filename }: LoadedFile): ReactNode {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = URL.createObjectURL(new Blob([bytes], { type: mimeType }));
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [bytes, mimeType]);
  return <img src={url} alt={filename} />;
}

function Text({ bytes }: LoadedFile): ReactNode {
  return <LongText code text={useMemo(() => new TextDecoder().decode(bytes), [bytes])} />;
}
