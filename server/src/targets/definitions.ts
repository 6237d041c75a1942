import { compareText, getOrCreate } from '../base/collections';
import type { KubernetesObject } from '../kubernetes/objects/objects';
import type { Member } from './target-object';

const fingerprints = new WeakMap<KubernetesObject, string>();

/** Equal for two definitions that mean the same. */
export function fingerprintOf(object: KubernetesObject): string {
  return getOrCreate(fingerprints, object, () =>
    JSON.stringify(object, (key, value: unknown) => {
      const isOrigin = typeof value === 'object' && value !== null && 'document' in value;
      if (isOrigin || key === 'text' || key === 'binary') return undefined;
      if (value instanceof Map)
        return [...(value as Map<string, unknown>)].sort(([left], [right]) => compareText(left, right));
      return typeof value === 'bigint' ? String(value) : value;
    }),
  );
}

export function distinct<T extends Member>(members: readonly T[]): T[] {
  if (members.length < 2) return [...members];
  const seen = new Set<string>();
  return members.filter(({ object }) => seen.size < seen.add(fingerprintOf(object)).size);
}

/** An order that does not depend on which file was read or edited first. */
export function inStableOrder<T extends Member>(members: Iterable<T>): T[] {
  return [...members].sort(
    (left, right) =>
      compareText(left.file, right.file) ||
      compareText(left.object.kind, right.object.kind) ||
      compareText(left.object.name ?? '', right.object.name ?? '') ||
      compareText(fingerprintOf(left.object), fingerprintOf(right.object)) ||
      left.position() - right.position() ||
      compareText(left.object.origin.path.join(), right.object.origin.path.join()),
  );
}

/** Members mapped to different contexts are in different clusters. */
export function sharesContext(left: string | undefined, right: string | undefined): boolean {
  return left === undefined || right === undefined || left === right;
}
