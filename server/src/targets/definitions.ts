// One object may be defined in several files: copies, or one for each cluster.
import { compareText, uniqueBy } from '../base/collections';
import type { KubernetesObject } from '../kubernetes/objects/objects';
import type { TargetObject } from './target-object';

/** Leaves out the definitions that mean the same as an earlier one. */
export function distinct<T extends TargetObject>(definitions: readonly T[]): T[] {
  return definitions.length < 2 ? [...definitions] : uniqueBy(definitions, ({ object }) => fingerprintOf(object));
}

/** Of the definitions of one object, leaves out those that a later source of an Application replaces. */
export function unreplaced<T>(definitions: readonly T[], objectOf: (one: T) => TargetObject): T[] {
  const last = definitions.reduce((most, one) => Math.max(most, objectOf(one).binding.rank ?? 0), 0);
  return definitions.filter((one) => (objectOf(one).binding.rank ?? last) === last);
}

function fingerprintOf(object: KubernetesObject): string {
  return JSON.stringify(object, (key, value: unknown) => {
    const isOrigin = typeof value === 'object' && value !== null && 'document' in value;
    if (isOrigin || key === 'text' || key === 'binary') return undefined;
    if (value instanceof Map)
      return [...(value as Map<string, unknown>)].sort(([left], [right]) => compareText(left, right));
    return typeof value === 'bigint' ? String(value) : value;
  });
}

/** An order that does not depend on which file was read or edited first. */
export function compareObjects(left: TargetObject, right: TargetObject): number {
  return (
    compareText(left.binding.source, right.binding.source) ||
    compareText(left.object.kind, right.object.kind) ||
    compareText(left.object.name ?? '', right.object.name ?? '') ||
    left.occurrence - right.occurrence ||
    compareText(left.binding.target.id, right.binding.target.id)
  );
}

/** Objects mapped to different contexts are in different clusters. */
export function inContext<T extends TargetObject>(objects: readonly T[], context: string | undefined): T[] {
  return objects.filter(({ binding }) => context === undefined || (binding.context ?? context) === context);
}
