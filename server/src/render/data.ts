import type { FieldPath } from '../kubernetes/objects/origin';

/** A place in plain data of the user's, which may have any shape. What is not as expected reads as absent. */
export class Data {
  constructor(
    readonly value: unknown,
    readonly path: FieldPath = [],
  ) {}

  get present(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get isTrue(): boolean {
    return this.value === true;
  }

  get(...keys: FieldPath): Data {
    const value = keys.reduce<unknown>(
      (held, key) =>
        typeof held === 'object' && held !== null && Object.hasOwn(held, key)
          ? (held as Record<string, unknown>)[key]
          : undefined,
      this.value,
    );
    return new Data(value, [...this.path, ...keys]);
  }

  /** Undefined when it is empty. A number or a boolean counts as its text. */
  string(): string | undefined {
    const { value } = this;
    if (typeof value === 'number' || typeof value === 'boolean') return String(value);
    return typeof value === 'string' && value !== '' ? value : undefined;
  }

  /** Returns `string()` of each of the given members. */
  stringsAt(...keys: string[]): (string | undefined)[] {
    return keys.map((key) => this.get(key).string());
  }

  items(): Data[] {
    return Array.isArray(this.value) ? this.value.map((_, index) => this.get(index)) : [];
  }

  strings(): string[] {
    return this.items().flatMap((item) => item.string() ?? []);
  }

  entries(): [key: string, member: Data][] {
    return isMap(this.value) ? Object.keys(this.value).map((key) => [key, this.get(key)]) : [];
  }

  /** Each value that is no map, with the keys that lead to it from here. */
  leaves(): [keys: string[], leaf: Data][] {
    if (!isMap(this.value)) return [[[], this]];
    return this.entries().flatMap(([key, member]) =>
      member.leaves().map(([keys, leaf]): [string[], Data] => [[key, ...keys], leaf]),
    );
  }
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A copy with one value set, and the maps on the way to it made. */
export function withValueAt(data: unknown, [key, ...rest]: FieldPath, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValueAt(new Data(data).get(key).value, rest, value);
  if (typeof key === 'string') return { ...(isMap(data) && data), [key]: inner };
  return Object.assign(Array.isArray(data) ? [...(data as unknown[])] : [], { [key]: inner });
}

/** Maps are merged, and anything else in `over` replaces what is under it. */
export function mergedData(under: unknown, over: unknown): unknown {
  if (!isMap(under) || !isMap(over)) return over === undefined ? under : over;
  const merged = Object.entries(over).map(([key, value]) => [key, mergedData(new Data(under).get(key).value, value)]);
  return { ...under, ...Object.fromEntries(merged) };
}
