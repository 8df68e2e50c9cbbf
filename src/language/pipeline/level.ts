import type { KnownStep } from './site.ts';

/** One list of steps while it is compiled: what its current member can read, and which members each one needs. */
export class Level {
  /** For each member so far, the positions of the members that it needs. */
  readonly needs: Set<number>[] = [];
  private readonly visible = new Map<string, { member: number; step: KnownStep }>();
  private readonly positions: Map<string | undefined, number>;

  constructor(
    names: (string | undefined)[],
    readonly parent?: Level,
  ) {
    this.positions = new Map(names.map((name, position) => [name, position]));
  }

  beginMember(): void {
    this.needs.push(new Set());
  }

  /** Lets later members read a step that is the current member, or lies inside it. */
  reveal(step: KnownStep): void {
    this.visible.set(step.name, { member: this.needs.length - 1, step });
  }

  /** Finds a step that has ended by now, and makes the member that reads it wait for the one that holds it. */
  read(name: string): KnownStep | undefined {
    const found = this.visible.get(name);
    if (!found) return this.parent?.read(name);
    this.needs.at(-1)?.add(found.member);
    return found.step;
  }

  /** Waits for a step listed later, in this list or one around it. False if there is none. */
  awaitLater(name: string): boolean {
    const position = this.positions.get(name);
    if (position === undefined || position < this.needs.length) return this.parent?.awaitLater(name) ?? false;
    this.needs.at(-1)?.add(position);
    return true;
  }

  /** Whether this is the step being compiled, or one around it. */
  isOpen(name: string): boolean {
    return this.positions.get(name) === this.needs.length - 1 || (this.parent?.isOpen(name) ?? false);
  }

  get ownSteps(): KnownStep[] {
    return Array.from(this.visible.values(), ({ step }) => step);
  }

  get readableNames(): string[] {
    return [...(this.parent?.readableNames ?? []), ...this.visible.keys()];
  }
}
