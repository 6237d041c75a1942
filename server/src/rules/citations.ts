// How a message names a policy, so that the reader knows when it comes from a snapshot.
import { isInside } from '../base/paths';
import type { Subject } from '../capacity/predictions';
import { titleOf, type PolicyObject } from '../kubernetes/objects/objects';
import type { Placement } from '../kubernetes/scheduling/placement';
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

/** As the scheduler words its event, which sorts the reasons as strings. */
export function schedulerVerdict({ nodeCount, reasons }: Placement): string {
  const items = [...reasons].map(([reason, nodes]) => `${nodes} ${reason}`).sort();
  return `0/${nodeCount} nodes are available: ${items.join(', ')}`;
}

/** The context and date, when the nodes were imported. */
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
