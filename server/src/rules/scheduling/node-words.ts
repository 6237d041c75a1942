import type { Placement } from '../../kubernetes/scheduling/placement';
import { citeSnapshot } from '../doubts';
import type { Subject } from '../rule';

/** As the scheduler words its event, which sorts the reasons as strings. */
export function schedulerVerdict({ nodeCount, reasons }: Placement): string {
  const items = [...reasons].map(([reason, nodes]) => `${nodes} ${reason}`).sort();
  return `0/${nodeCount} nodes are available: ${items.join(', ')}`;
}

/** The context and date, when the nodes were imported. */
export function citeNodes({ setting: { snapshot, cluster } }: Pick<Subject, 'setting'>): string {
  const isImported =
    snapshot && cluster.nodes.some(({ origin }) => origin.document.file.startsWith(`${snapshot.folder}/`));
  return isImported ? citeSnapshot(snapshot) : '';
}
