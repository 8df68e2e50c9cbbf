import type { ModelDelta, RunEvent } from '../../../src/plan/event.ts';
import type { Json } from '../../../src/plan/json.ts';
import type { RunError } from '../../../src/plan/run.ts';
import type { State } from '../ui/status.tsx';

type EventOf<Type> = Extract<RunEvent, { type: Type }>;

/** A turn, or one pass through a step. */
export interface Span {
  /** The `seq` of its first event. */
  id: number;
  name: string;
  kind: string;
  /** Which pass of the nearest loop. */
  pass?: string;
  within?: string;
  parent?: Span;
  turn: Turn;
  depth: number;
  start: number;
  end?: number;
  state: State;
  /** Its own, and those of the steps inside. */
  openWaits: number;
  output?: Json;
  error?: RunError | null;
  /** What happened in it, besides the steps inside. */
  events: RunEvent[];
  children: Span[];
}

export class Turn {
  readonly span: Span;
  /** The time of its latest event. */
  latest: number;
  ended?: EventOf<'turn.ended'>;
  readonly exhaustions: EventOf<'limit.exhausted'>[] = [];
  /** The replies being streamed, by address. */
  readonly replies = new Map<string, ModelDelta>();
  /** The reply that was last written to. It stays on show until the turn has an output. */
  lastReply?: ModelDelta;
  readonly open = new Map<string, Span>();
  readonly #steps = new Map<string, { passes: number; open: Set<Span>; last: Span }>();
  readonly #waits = new Map<string, Span>();

  constructor(readonly started: EventOf<'turn.started'>) {
    this.latest = Date.parse(started.time);
    this.span = this.#newSpan(started, `Turn ${started.turn}`, started.trigger);
  }

  /** A step's pass that most needs looking at: one that waits, one that runs, or else the last to end. */
  step(name: string, within?: string): { passes: number; span: Span } | undefined {
    const found = this.#steps.get(`${within}/${name}`);
    if (!found) return undefined;
    const open = [...found.open];
    return { passes: found.passes, span: open.find((span) => span.openWaits) ?? open[0] ?? found.last };
  }

  add(event: RunEvent): void {
    const { address = '' } = event;
    const time = Date.parse(event.time);
    this.latest = Math.max(this.latest, time);
    switch (event.type) {
      case 'turn.ended':
        for (const address of this.open.keys()) this.#close(address, 'stopped', time);
        this.ended = event;
        this.replies.clear();
        Object.assign(this.span, { end: time, output: event.output, error: event.error });
        this.span.state =
          event.status === 'completed' ? 'completed' : event.status === 'cancelled' ? 'stopped' : 'failed';
        return;
      case 'step.started':
        this.#enter(event).kind = event.kind;
        return;
      case 'step.completed':
      case 'step.skipped':
        this.#enter(event).output = event.output;
        this.#close(address, event.type === 'step.completed' ? 'completed' : 'skipped', time);
        return;
      case 'step.failed':
        this.#enter(event).error = event.error;
        this.#close(address, 'failed', time);
        return;
      case 'step.exhausted':
        return;
      default:
        this.#note(event);
    }
  }

  stream(delta: ModelDelta): void {
    const earlier = this.replies.get(delta.address);
    if (this.ended || (earlier && earlier.attempt > delta.attempt)) return;
    this.lastReply = { ...delta, text: (earlier?.attempt === delta.attempt ? earlier.text : '') + delta.text };
    this.replies.set(delta.address, this.lastReply);
  }

  #note(event: RunEvent): void {
    const { address = '' } = event;
    const asker = event.type === 'wait.answered' ? this.#waits.get(event.wait) : undefined;
    const span = asker ?? this.open.get(address) ?? this.#around(address);
    span.events.push(event);
    countWait(asker, -1);
    if (event.type === 'wait.raised') {
      this.#waits.set(event.wait.id, span);
      countWait(span, 1);
    }
    if (event.type === 'limit.exhausted') this.exhaustions.push(event);
    if (event.type === 'model.replied' || event.type === 'model.failed') this.replies.delete(address);
    if (event.type === 'model.failed' && this.lastReply?.address === address) this.lastReply = undefined;
  }

  #enter(event: RunEvent): Span {
    const { address = '', step = '', within } = event;
    const known = this.open.get(address);
    if (known) return known;
    const span = this.#newSpan(event, step, '', this.#around(address));
    span.pass = /\[(\d+)\]\/[^/]*$/.exec(address)?.[1];
    const tally = this.#steps.get(`${within}/${step}`) ?? { passes: 0, open: new Set(), last: span };
    tally.passes++;
    tally.open.add(span);
    this.#steps.set(`${within}/${step}`, tally);
    this.open.set(address, span);
    return span;
  }

  #close(address: string, state: State, end: number): void {
    const span = this.open.get(address);
    const tally = span && this.#steps.get(`${span.within}/${span.name}`);
    if (!tally) return;
    this.open.delete(address);
    tally.open.delete(span);
    tally.last = Object.assign(span, { state, end });
  }

  #newSpan({ seq, time, within }: RunEvent, name: string, kind: string, parent?: Span): Span {
    const place = {
      id: seq,
      within,
      parent,
      turn: this,
      depth: parent ? parent.depth + 1 : 0,
      start: Date.parse(time),
    };
    const span: Span = { ...place, name, kind, state: 'running', openWaits: 0, events: [], children: [] };
    parent?.children.push(span);
    return span;
  }

  /** The open step that holds an address, or else the turn. */
  #around(address: string): Span {
    for (let end = address.length - 1; end > 0; end--) {
      const span = './['.includes(address.charAt(end)) ? this.open.get(address.slice(0, end)) : undefined;
      if (span) return span;
    }
    return this.span;
  }
}

function countWait(asker: Span | undefined, change: number): void {
  for (let span = asker; span; span = span.parent) span.openWaits += change;
}

export function stateOf({ state, openWaits }: Span): State {
  return state === 'running' && openWaits > 0 ? 'waiting' : state;
}

/** A run's events, folded as they arrive. Each costs the same however many came before. */
export class Story {
  readonly turns = new Map<number, Turn>();
  last?: Turn;

  add(event: RunEvent | ModelDelta): void {
    if (event.type === 'turn.started') {
      this.last = new Turn(event);
      this.turns.set(event.turn, this.last);
    } else if (event.type === 'model.delta') this.turns.get(event.turn)?.stream(event);
    else this.turns.get(event.turn)?.add(event);
  }

  /** Every span, each followed by those inside it. */
  spans(isFolded: (span: Span) => boolean): Span[] {
    const rows: Span[] = [];
    const visit = (span: Span): void => {
      rows.push(span);
      if (!isFolded(span)) span.children.forEach(visit);
    };
    for (const { span } of this.turns.values()) visit(span);
    return rows;
  }
}
