import type { FieldPath } from '../../kubernetes/objects/origin';

/**
 * The path of a field, as keys joined by dots: `spec.nodeSets[].count` or `metadata.annotations[example.com/size]`.
 * Alternatives are joined by `|`, and the first that is present is used. A last alternative that is a number is the
 * default.
 */
export type Path = string;

const ONE_PATH = String.raw`[A-Za-z_][\w-]*(\.[\w-]+|\[[^\]|]*\])*`;
export const PATH_PATTERN = String.raw`^(${ONE_PATH}(\|${ONE_PATH})*(\|\d[\w.]*)?|[\w-]+(\.[\w-]+)*)$`;

/** The key that means "an item of this list". */
export const ITEM = '[]';

interface ParsedPath {
  readonly alternatives: readonly FieldPath[];
  readonly fallback: string | undefined;
}

export function parsePath(path: Path): ParsedPath {
  const parts = path.split('|');
  const fallback = /^\d/.test(parts.at(-1) ?? '') ? parts.pop() : undefined;
  const splitKeys = (alternative: string): FieldPath =>
    [...alternative.matchAll(/\[(\d+)\]|\[([^\]]+)\]|\[\]|[^.[]+/g)].map(([whole, index, key]) =>
      index === undefined ? (key ?? whole) : Number(index),
    );
  return { alternatives: parts.map(splitKeys), fallback };
}

export function isBelow(field: FieldPath, prefix: FieldPath): boolean {
  return prefix.every((key, depth) => (key === ITEM ? typeof field[depth] === 'number' : key === field[depth]));
}
