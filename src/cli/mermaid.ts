import { type Outline, type OutlineStep, outlineOf } from '../plan/outline.ts';
import type { Plan } from '../plan/plan.ts';

/** A Mermaid flowchart of a plan's steps. Ids are made up, so a name appears only inside an escaped label. */
export function mermaidOf(plan: Plan): string {
  let count = 0;
  const indent = (line: string): string => `  ${line}`;
  const group = (id: string, label: string, lines: string[]): string[] => [
    `subgraph ${id}["${label}"]`,
    ...['direction TB', ...lines].map(indent),
    'end',
  ];
  const draw = ({ label, steps, edges }: Outline): string[] => {
    const ids = steps.map(() => `s${++count}`);
    const lines = [
      ...steps.flatMap((step, i) =>
        step.inner.length
          ? group(`${ids[i]}`, linesOf(step).join(' · '), step.inner.flatMap(draw))
          : [`${ids[i]}["${linesOf(step).join('<br>')}"]`],
      ),
      ...edges.map(([from, to]) => `${ids[from]} --> ${ids[to]}`),
    ];
    return label ? group(`s${++count}`, escaped(label), lines) : lines;
  };
  const { body, hooks } = outlineOf(plan);
  return ['flowchart TB', ...[body, ...hooks].flatMap(draw).map(indent)].join('\n');
}

function linesOf({ name, type, operations, when }: OutlineStep): string[] {
  const kind = operations.length ? `${type} (${operations.join(', ')})` : type;
  return [name, kind, ...(when ? [`if ${when}`] : [])].map(escaped);
}

/** Mermaid reads HTML, Markdown, icons and maths inside a label, so all but plain characters become entity codes. */
function escaped(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[^\p{L}\p{N} .,()=≠≥≤…-]/gu, (found) => `#${found.codePointAt(0)};`);
}
