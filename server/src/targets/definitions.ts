import { compareText, uniqueBy } from '../base/collections';
import type { KubernetesObject } from '../kubernetes/objects/objects';
import type { TargetObject } from './target-object';

/** An object may be defined in several files. Drops each definition that means the same as an earlier one. */
export function dropEqualDefinitions<T extends TargetObject>(definitions: readonly T[]): T[] {
  return definitions.length < 2 ? [...definitions] : uniqueBy(definitions, ({ object }) => computeFingerprint(object));
}

/** Drops the definitions of an object that a later source of the same deployer replaces. */
export function dropReplacedDefinitions<T>(definitions: readonly T[], getObject: (definition: T) => TargetObject): T[] {
  const lastRank = definitions.reduce(
    (highest, definition) => Math.max(highest, getObject(definition).binding.rank ?? 0),
    0,
  );
  return definitions.filter((definition) => (getObject(definition).binding.rank ?? lastRank) === lastRank);
}

function computeFingerprint(object: KubernetesObject): string {
  return JSON.stringify(object, (key, value: unknown) => {
    const isOrigin = typeof value === 'object' && value !== null && 'document' in value;
    if (isOrigin || key === 'text' || key === 'binary') return undefined;
    if (value instanceof Map)
      return [...(value as Map<string, unknown>)].sort(([left], [right]) => compareText(left, right));
    return typeof value === 'bigint' ? String(value) : value;
  });
}

/** Sorts objects in an order that does not depend on which file was read or edited first. */
export function compareObjects(left: TargetObject, right: TargetObject): number {
  return (
    compareText(left.binding.source, right.binding.source) ||
    compareText(left.object.kind, right.object.kind) ||
    compareText(left.object.name ?? '', right.object.name ?? '') ||
    left.occurrence - right.occurrence ||
    compareText(left.binding.target.id, right.binding.target.id)
  );
}

/** Drops the objects that are mapped to another kubectl context, because they are in another cluster. */
export function filterByContext<T extends TargetObject>(objects: readonly T[], context: string | undefined): T[] {
  return objects.filter(({ binding }) => context === undefined || (binding.context ?? context) === context);
}
