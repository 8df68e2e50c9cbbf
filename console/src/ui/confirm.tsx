import { type ReactNode, useId, useRef } from 'react';
import { useAction } from '../use-action.ts';
import { Failure } from './notice.tsx';

interface Props {
  /** The button that opens the dialog. */
  label: string;
  title: string;
  /** The button that does it. */
  verb: string;
  danger?: boolean;
  onConfirm(form: FormData): Promise<unknown>;
  children: ReactNode;
}

/** A button for what cannot be taken back: it asks first. */
export function Confirm({ label, title, verb, danger, onConfirm, children }: Props): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const { busy, error, perform } = useAction();
  return (
    <>
      <button type="button" onClick={() => dialog.current?.showModal()}>
        {label}
      </button>
      <dialog ref={dialog} aria-labelledby={id}>
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            const form = new FormData(event.currentTarget);
            void perform(() => onConfirm(form).then(() => dialog.current?.close()));
          }}
        >
          <h2 id={id}>{title}</h2>
          {children}
          <Failure error={error} />
          <div className="row end">
            <button type="button" onClick={() => dialog.current?.close()}>
              Back
            </button>
            <button type="submit" className={danger ? 'danger' : 'primary'} aria-disabled={busy}>
              {verb}
            </button>
          </div>
        </form>
      </dialog>
    </>
  );
}
