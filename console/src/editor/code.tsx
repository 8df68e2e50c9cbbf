import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { bracketMatching, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, lintKeymap, type Diagnostic as Mark, setDiagnostics } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { EditorState } from '@codemirror/state';
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { type ReactNode, type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef } from 'react';
import type { Checked } from '../../../src/client/stepwell.ts';
import type { Edit } from './yaml-edit.ts';
import './code.css';

type Diagnostic = Checked['diagnostics'][number];

export interface CodeHandle {
  /** Makes a change that the reader can undo. */
  apply(edit: Edit): void;
  goTo(diagnostic: Diagnostic): void;
}

interface Props {
  text: string;
  /** Those of `text`. While they are absent, the marks that are there move with the typing. */
  diagnostics?: Diagnostic[];
  /** Read-only without it. */
  onChange?(text: string): void;
  ref?: Ref<CodeHandle>;
}

export default function Code({ text, diagnostics, onChange, ref }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);
  const changed = useEffectEvent((now: string) => onChange?.(now));
  const readOnly = !onChange;

  useEffect(() => {
    const view = new EditorView({
      parent: parent.current ?? undefined,
      extensions: [
        lineNumbers(),
        yaml(),
        syntaxHighlighting(classHighlighter),
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ 'aria-label': 'Workflow source' }),
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
        readOnly
          ? []
          : [history(), lintGutter(), bracketMatching(), highlightActiveLineGutter(), keymap.of([indentWithTab])],
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && changed(state.doc.toString())),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [readOnly]);

  useEffect(() => {
    const view = editor.current;
    if (!view) return;
    const { doc } = view.state;
    if (doc.toString() !== text) view.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
    const marks = diagnostics?.map((found) => markOf(view.state, found));
    if (marks) view.dispatch(setDiagnostics(view.state, marks));
  }, [text, diagnostics]);

  useImperativeHandle(ref, () => ({
    apply: (changes) => editor.current?.dispatch({ changes, effects: EditorView.scrollIntoView(changes.from) }),
    goTo(diagnostic): void {
      const view = editor.current;
      view?.dispatch({ selection: { anchor: markOf(view.state, diagnostic).from }, scrollIntoView: true });
      view?.focus();
    },
  }));

  return <div ref={parent} className="source" />;
}

/** A diagnostic has a position and no length, so its mark covers the word there. */
function markOf({ doc }: EditorState, { line, column, severity, message, fix }: Diagnostic): Mark {
  const { from: start, to: end } = doc.line(Math.min(line, doc.lines));
  const from = Math.min(start + column - 1, end);
  const word = /^.?[^\s:,\]}]*/.exec(doc.sliceString(from, end))?.[0] ?? '';
  return { from, to: from + word.length, severity, message: fix ? `${message} ${fix}` : message };
}
