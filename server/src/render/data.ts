import type { FieldPath } from '../kubernetes/objects/origin';
import { parsePlainData } from '../syntax/plain-data';

/** A value in the user's plain data, with its path. A value of an unexpected type reads as absent. */
export class Data {
  constructor(
    readonly value: unknown,
    readonly path: FieldPath = [],
  ) {}

  /** The value is undefined if the text is not valid YAML. */
  static parse(text = ''): Data {
    return new Data(parsePlainData(text));
  }

  get present(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  get isTrue(): boolean {
    return this.value === true;
  }

  get(...keys: FieldPath): Data {
    let { value } = this;
    for (const key of keys) value = isCollection(value) && Object.hasOwn(value, key) ? value[key] : undefined;
    return new Data(value, [...this.path, ...keys]);
  }

  /** Returns the text of the scalar at a path, or undefined if it is empty. */
  string(...path: FieldPath): string | undefined {
    const { value } = this.get(...path);
    if (typeof value === 'number' || typeof value === 'boolean') return String(value);
    return typeof value === 'string' && value !== '' ? value : undefined;
  }

  /** Returns the text of each of several members. */
  stringsAt(...keys: string[]): (string | undefined)[] {
    return keys.map((key) => this.string(key));
  }

  items(...path: FieldPath): Data[] {
    const list = this.get(...path);
    return Array.isArray(list.value) ? list.value.map((_, index) => list.get(index)) : [];
  }

  strings(...path: FieldPath): string[] {
    return this.items(...path).flatMap((item) => item.string() ?? []);
  }

  entries(...path: FieldPath): [key: string, member: Data][] {
    const map = this.get(...path);
    return isMap(map.value) ? Object.keys(map.value).map((key) => [key, map.get(key)]) : [];
  }

  /** Returns every value that is not a map, with the keys that lead to it from here. */
  leaves(): [keys: string[], leaf: Data][] {
    if (!isMap(this.value)) return [[[], this]];
    return this.entries().flatMap(([key, member]) =>
      member.leaves().map(([keys, leaf]): [string[], Data] => [[key, ...keys], leaf]),
    );
  }
}

export function isCollection(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return isCollection(value) && !Array.isArray(value);
}

/** Returns a copy of `data` with one value set, creating any maps and lists on the way to it. */
export function setValueAt(data: unknown, [key, ...rest]: FieldPath, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = setValueAt(new Data(data).get(key).value, rest, value);
  if (typeof key === 'string') return { ...(isMap(data) && data), [key]: inner };
  return Object.assign(Array.isArray(data) ? [...(data as unknown[])] : [], { [key]: inner });
}

/** Merges maps at any depth. Any other value in `over` replaces the one in `under`. */
export function mergeData(under: unknown, over: unknown): unknown {
  if (!isMap(under) || !isMap(over)) return over === undefined ? under : over;
  const merged = Object.entries(over).map(([key, value]) => [key, mergeData(new Data(under).get(key).value, value)]);
  return { ...under, ...Object.fromEntries(merged) };
}
