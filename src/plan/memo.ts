/** Remembers what is slow to make from a text. When it is full it starts again, which bounds its memory. */
export class Memo<T> {
  private readonly values = new Map<string, T>();

  constructor(private readonly capacity: number) {}

  get(key: string, make: () => T): T {
    const known = this.values.get(key);
    if (known !== undefined) return known;
    const made = make();
    if (this.values.size >= this.capacity) this.values.clear();
    this.values.set(key, made);
    return made;
  }
}
