// How a message names a policy, so that the reader knows when it comes from a snapshot.
import type { Subject } from '../capacity/predictions';
import { titleOf, type PolicyObject } from '../kubernetes/objects/objects';
import { sourceOf } from '../targets/policy/effective-policy';
import { provenanceOf, type Provenance } from '../targets/snapshot';

/** The policy's name, with the context and date when it was imported. */
export function cite({ effectivePolicy }: Subject, policy: PolicyObject): string {
  const { binding, namespace } = sourceOf(effectivePolicy, policy) ?? {};
  return titleOf(policy) + citeSnapshot(provenanceOf(binding?.target.snapshot, { kind: policy.kind, namespace }));
}

export function citeSnapshot(from: Provenance | undefined): string {
  return from ? ` (context ${from.context}${from.date ? `, imported ${from.date.slice(0, 10)}` : ''})` : '';
}
