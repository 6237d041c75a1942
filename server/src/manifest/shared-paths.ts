// Manifests have the same few hundred field paths, so all documents share one array for each.
// This only saves memory: never compare paths by identity.
import type { FieldPath } from '../kubernetes/objects/origin';
import { detach } from '../syntax/scan/split';
import type { Key } from '../syntax/tree';

/** Labels and half-typed keys have no end, so the table starts again when it is full. */
const MOST_PATHS = 20_000;

export const ROOT_PATH: FieldPath = [];

let children = new Map<FieldPath, Map<Key, FieldPath>>();
let size = 0;

export function childPath(path: FieldPath, key: Key): FieldPath {
  const known = children.get(path)?.get(key);
  if (known) return known;
  if (size++ === MOST_PATHS) [children, size] = [new Map<FieldPath, Map<Key, FieldPath>>(), 0];
  const own = typeof key === 'string' ? detach(key) : key;
  const child = path.concat(own);
  children.set(path, (children.get(path) ?? new Map<Key, FieldPath>()).set(own, child));
  return child;
}
