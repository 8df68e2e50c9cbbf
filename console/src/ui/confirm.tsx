import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import { useAction } from '../use-action.ts';
import { Failure } from './notice.tsx';

interface Question {
  title: string;
  /** The button that does it. */
  verb: string;
  danger?: boolean;
  onConfirm(form: FormData): Promise<unknown>;
  children: ReactNode;
}

/** A button for what cannot be taken back: it asks first. */
export function Confirm({ label, ...question }: { label: string } & Question): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && createPortal(<Dialog {...question} onClose={() => setOpen(false)} />, document.body)}
    </>
  );
}

function Dialog({ title, verb, danger, onConfirm, onClose, children }: Question & { onClose(): void }): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  const { busy, error, perform } = useAction();
  const close = (): void => dialog.current?.close();
  useEffect(() => dialog.current?.showModal(), []);
  // The button may stand in another form, which React would also tell of this one's keys and submission.
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose} onKeyDown={(event) => event.stopPropagation()}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          const form = new FormData(event.currentTarget);
          void perform(() => onConfirm(form).then(close));
        }}
      >
        <h2 id={id}>{title}</h2>
        {children}
        <Failure error={error} />
        <div className="row end">
          <button type="button" onClick={close}>
            Back
          </button>
          <button type="submit" className={danger ? 'danger' : 'primary'} aria-disabled={busy}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}
