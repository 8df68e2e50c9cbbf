/** Remembers what is slow to make from a text. When it is full it starts again, which bounds its memory. */
export class Memo<T extends NonNullable<unknown>> {
  private readonly values = new Map<string, T>();

  constructor(private readonly capacity: number) {}

  get(key: string, make: () => T): T {
    return this.find(key) ?? this.set(key, make());
  }

  find(key: string): T | undefined {
    return this.values.get(key);
  }

  set(key: string, value: T): T {
    if (this.values.size >= this.capacity) this.values.clear();
    this.values.set(key, value);
    return value;
  }
}
