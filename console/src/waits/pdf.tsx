import { GlobalWorkerOptions, getDocument, type PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import worker from 'pdfjs-dist/legacy/build/pdf.worker.min.mjs?url';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Notice } from '../ui/notice.tsx';
import { Loading } from '../ui/page.tsx';
import { useWidth } from '../ui/use-width.ts';

GlobalWorkerOptions.workerSrc = worker;

/** In pixels. */
const longestSide = 4096;

/** Draws one page at a time. The PDF's scripts, forms and links are never loaded. */
export default function Pdf({ bytes }: { bytes: ArrayBuffer }): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const pixels = Math.round(useWidth(holder) * devicePixelRatio);
  const [pdf, setPdf] = useState<PDFDocumentProxy>();
  const [number, setNumber] = useState(1);
  const [error, setError] = useState<Error>();

  useEffect(() => {
    // PDF.js takes the buffer that it is given away.
    const task = getDocument({ data: bytes.slice(0), wasmUrl: '/pdf/', useWasm: false, isEvalSupported: false });
    task.promise.then(setPdf, (thrown: Error) => task.destroyed || setError(thrown));
    return () => void task.destroy();
  }, [bytes]);

  useEffect(() => {
    let isWanted = true;
    const draw = async (source: PDFDocumentProxy): Promise<void> => {
      const page = await source.getPage(number);
      const { width, height } = page.getViewport({ scale: 1 });
      const viewport = page.getViewport({ scale: Math.min(pixels / width, longestSide / Math.max(width, height)) });
      const canvas = document.createElement('canvas');
      Object.assign(canvas, {
        width: viewport.width,
        height: viewport.height,
        role: 'img',
        ariaLabel: `Page ${number}`,
      });
      await page.render({ canvas, viewport }).promise;
      if (isWanted) holder.current?.replaceChildren(canvas);
    };
    if (pdf && pixels) draw(pdf).catch((thrown: Error) => isWanted && setError(thrown));
    return () => {
      isWanted = false;
    };
  }, [pdf, number, pixels]);

  if (error) return <Notice state="failed">The PDF cannot be shown: {error.message}</Notice>;
  return (
    <>
      {!pdf && <Loading />}
      {pdf && pdf.numPages > 1 && (
        <label className="row pages">
          Page
          <select value={number} onChange={(event) => setNumber(Number(event.target.value))}>
            {Array.from({ length: pdf.numPages }, (_, i) => i + 1).map((page) => (
              <option key={page}>{page}</option>
            ))}
          </select>
          of {pdf.numPages}
        </label>
      )}
      <div ref={holder} className="drawn" />
    </>
  );
}
