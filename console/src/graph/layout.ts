import type { Outline, OutlineStep } from '../../../src/plan/outline.ts';

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Positions are relative to the layout's own corner. */
export interface Layout {
  width: number;
  height: number;
  steps: PlacedStep[];
  /** SVG paths. */
  edges: string[];
}

export interface PlacedStep extends Box {
  step: OutlineStep;
  inner: (Box & { label?: string; layout: Layout })[];
}

/** A step, or the gap through which an edge passes a row. */
interface Slot {
  box: Box;
  row: number;
  above: Slot[];
}

const stepWidth = 200;
const rowGap = 30;
const gap = 16;
const padding = 12;
const labelHeight = 24;

export function headHeight({ when }: OutlineStep): number {
  return when ? 68 : 52;
}

/** Puts each step one row below the last that it waits for, and near them. No edge passes behind a step. */
export function layOut(outline: Outline): Layout {
  const steps = outline.steps.map(sized);
  const slots: Slot[] = steps.map((box) => ({ box, row: 0, above: [] }));
  const pairs = outline.edges.map((edge) => edge.map((index) => slots[index]) as [Slot, Slot]);
  for (const [from, to] of pairs) to.row = Math.max(to.row, from.row + 1);
  const chains = pairs.map(([from, to]) => {
    const chain = [from];
    for (let row = from.row + 1; row < to.row; row++) {
      chain.push({ box: { x: 0, y: 0, width: 0, height: 0 }, row, above: chain.slice(-1) });
    }
    slots.push(...chain.slice(1));
    to.above.push(...chain.slice(-1));
    return [...chain, to];
  });

  const rows: Slot[][] = [];
  for (const slot of slots) rows[slot.row] = [...(rows[slot.row] ?? []), slot];
  const widthOf = (row: Slot[]): number => row.reduce((sum, { box }) => sum + box.width + gap, -gap);
  const width = Math.max(0, ...rows.map(widthOf));
  const bottoms: number[] = [];
  for (const row of rows) {
    const top = (bottoms.at(-1) ?? -rowGap) + rowGap;
    const pull = ({ above }: Slot): number => above.reduce((sum, { box }) => sum + middle(box) / above.length, 0);
    let x = (width - widthOf(row)) / 2;
    for (const { box } of row.sort((a, b) => pull(a) - pull(b))) {
      Object.assign(box, { x, y: top });
      x += box.width + gap;
    }
    bottoms.push(top + Math.max(...row.map(({ box }) => box.height)));
  }
  return { width, height: bottoms.at(-1) ?? 0, steps, edges: chains.map((chain) => pathOf(chain, bottoms)) };
}

function sized(step: OutlineStep): PlacedStep {
  const head = headHeight(step);
  let x = padding;
  const inner = step.inner.map((outline) => {
    const layout = layOut(outline);
    const height = layout.height + (outline.label ? labelHeight : 0);
    const box = { x, y: head, width: layout.width, height, label: outline.label, layout };
    x += layout.width + padding;
    return box;
  });
  const height = head + Math.max(0, ...inner.map((box) => box.height + padding));
  return { step, inner, x: 0, y: 0, width: Math.max(stepWidth, x), height };
}

function middle({ x, width }: Box): number {
  return x + width / 2;
}

/** Straight down within a row, and curved between rows. */
function pathOf(chain: Slot[], bottoms: number[]): string {
  const parts = chain.map(({ box }, i) => {
    const before = chain[i - 1];
    if (!before) return `M${middle(box)} ${box.y + box.height}`;
    const start = bottoms[before.row] ?? 0;
    const end = box.y - (i === chain.length - 1 ? 6 : 0);
    const bend = (start + end) / 2;
    return `V${start}C${middle(before.box)} ${bend} ${middle(box)} ${bend} ${middle(box)} ${end}`;
  });
  return `${parts.join('')}v5m-3.5 -4 3.5 4 3.5 -4`;
}
