// A StatefulSet names its claims TEMPLATE-SET-ORDINAL, and adopts an existing claim of that name.
import type { ObjectReference, VolumeClaim, Workload } from '../objects/objects';

const WITH_ORDINAL = /^(.{3,250})-(0|[1-9]\d*)$/;

/** Returns the StatefulSets that could adopt a claim, judging by the claim's name. */
export function listPossibleAdopters({ name = '' }: VolumeClaim): ObjectReference[] {
  const [, stem = ''] = WITH_ORDINAL.exec(name) ?? [];
  return [...stem.matchAll(/-/g)].map(({ index }) => ({
    group: 'apps',
    kind: 'StatefulSet',
    name: stem.slice(index + 1),
  }));
}

export function adoptsClaim({ name = '', podSets }: Workload, claim: VolumeClaim): boolean {
  const [, stem, ordinal] = WITH_ORDINAL.exec(claim.name ?? '') ?? [];
  return podSets.some(
    ({ count, claims }) =>
      Number(ordinal) < (count.value ?? 0) && claims.some((template) => `${template.name ?? ''}-${name}` === stem),
  );
}
