// Names policies and nodes in messages, and says when they come from a snapshot of a cluster.
import { isInside } from '../base/paths';
import type { Subject } from '../capacity/predictions';
import { titleOf, type PolicyObject } from '../kubernetes/objects/objects';
import type { Placement } from '../kubernetes/scheduling/placement';
import { sourceOf } from '../targets/policy/effective-policy';
import { provenanceOf, type Provenance } from '../targets/snapshot';

/** Returns a policy's kind and name, followed by its context and date if it was imported. */
export function cite({ effectivePolicy }: Subject, policy: PolicyObject): string {
  const { binding, namespace } = sourceOf(effectivePolicy, policy) ?? {};
  return titleOf(policy) + citeSnapshot(provenanceOf(binding?.target.snapshot, { kind: policy.kind, namespace }));
}

export function citeSnapshot(from: Provenance | undefined): string {
  return from ? ` (context ${from.context}${from.date ? `, imported ${from.date.slice(0, 10)}` : ''})` : '';
}

/** Formats the reasons as the scheduler's FailedScheduling event does, which sorts them as strings. */
export function formatSchedulerEvent({ nodeCount, reasons }: Placement): string {
  const items = [...reasons].map(([reason, nodes]) => `${nodes} ${reason}`).sort();
  return `0/${nodeCount} nodes are available: ${items.join(', ')}`;
}

/** Returns the context and date of the subject's nodes if they were imported, and otherwise an empty string. */
export function citeNodes(subject: Subject): string {
  return citeSnapshot(snapshotOfNodes(subject));
}

export function snapshotOfNodes(
  { effectivePolicy: { snapshot, cluster } }: Subject,
  kind = 'Node',
): Provenance | undefined {
  const isImported =
    snapshot && cluster.nodes.all.some(({ origin }) => isInside(origin.document.file, snapshot.folder));
  return isImported ? provenanceOf(snapshot.snapshot, { kind }) : undefined;
}
