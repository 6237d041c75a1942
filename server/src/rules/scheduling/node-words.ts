import { isInside } from '../../base/paths';
import type { Subject } from '../../capacity/predictions';
import type { Placement } from '../../kubernetes/scheduling/placement';
import { provenanceOf, type Provenance } from '../../targets/snapshot';
import { citeSnapshot } from '../citations';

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
