// How a message names a policy, so that the reader knows when it comes from a snapshot.
import type { Subject } from '../capacity/predictions';
import { titleOf, type PolicyObject } from '../kubernetes/objects/objects';
import { sourceOf } from '../targets/policy/effective-policy';
import type { SnapshotHeader } from '../targets/snapshot';

/** The policy's name, with the context and date when it was imported. */
export function cite({ effectivePolicy }: Subject, policy: PolicyObject): string {
  return titleOf(policy) + citeSnapshot(sourceOf(effectivePolicy, policy)?.binding.target.snapshot);
}

export function citeSnapshot(header: SnapshotHeader | undefined): string {
  return header ? ` (context ${header.context}${header.date ? `, imported ${header.date.slice(0, 10)}` : ''})` : '';
}
