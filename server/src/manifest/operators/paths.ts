// How a kind's definition names the fields of an object.
import type { FieldPath } from '../../kubernetes/objects/origin';

/**
 * Keys joined by dots, such as `spec.nodeSets[].count` or `metadata.annotations[example.com/size]`. Of several that are
 * joined by `|`, the first that is there counts, and a number at the end is the default.
 */
export type Path = string;

const ONE_PATH = String.raw`[A-Za-z_][\w-]*(\.[\w-]+|\[[^\]|]*\])*`;
export const PATH_PATTERN = String.raw`^(${ONE_PATH}(\|${ONE_PATH})*(\|\d[\w.]*)?|[\w-]+(\.[\w-]+)*)$`;

/** Stands for an item of a list. */
export const ITEM = '[]';

interface ParsedPath {
  readonly alternatives: readonly FieldPath[];
  readonly fallback: string | undefined;
}

export function parsePath(path: Path): ParsedPath {
  const parts = path.split('|');
  const fallback = /^\d/.test(parts.at(-1) ?? '') ? parts.pop() : undefined;
  const keysOf = (one: string): FieldPath =>
    [...one.matchAll(/\[(\d+)\]|\[([^\]]+)\]|\[\]|[^.[]+/g)].map(([whole, index, key]) =>
      index === undefined ? (key ?? whole) : Number(index),
    );
  return { alternatives: parts.map(keysOf), fallback };
}

export function isBelow(field: FieldPath, prefix: FieldPath): boolean {
  return prefix.every((key, depth) => (key === ITEM ? typeof field[depth] === 'number' : key === field[depth]));
}
