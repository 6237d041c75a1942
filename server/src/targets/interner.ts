/** Hands out the same value for the same key across one change of epoch, so that unaffected caches stay valid. */
export class Interner<V> {
  private current = new Map<string, V>();
  private previous = new Map<string, V>();

  get(key: string, create: () => V): V {
    const value = this.current.get(key) ?? this.previous.get(key) ?? create();
    this.current.set(key, value);
    return value;
  }

  /** Forgets what the last epoch did not ask for. */
  rotate(): void {
    if (this.current.size > 0) [this.previous, this.current] = [this.current, new Map<string, V>()];
  }
}
