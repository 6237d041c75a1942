// Names containers, policies and nodes in messages, and says when they come from a snapshot of a cluster.
import { isInside } from '../base/paths';
import type { Subject } from '../capacity/predictions';
import { formatTitle, type PolicyObject } from '../kubernetes/objects/objects';
import type { Container } from '../kubernetes/objects/pod';
import type { NodeFit } from '../kubernetes/scheduling/placement';
import { findPolicySource } from '../targets/policy/effective-policy';
import { getProvenance, type Provenance } from '../targets/snapshot';

/** Returns a policy's kind and name, followed by its context and date if it was imported. */
export function cite({ effectivePolicy }: Subject, policy: PolicyObject): string {
  const { binding, namespace } = findPolicySource(effectivePolicy, policy) ?? {};
  return formatTitle(policy) + citeSnapshot(getProvenance(binding?.target.snapshot, { kind: policy.kind, namespace }));
}

export function citeSnapshot(from: Provenance | undefined): string {
  return from ? ` (context ${from.context}${from.date ? `, imported ${from.date.slice(0, 10)}` : ''})` : '';
}

/** Formats the reasons as the scheduler's FailedScheduling event does, which sorts them as strings. */
export function formatSchedulerEvent({ nodeCount, reasons }: NodeFit): string {
  const items = [...reasons].map(([reason, nodes]) => `${nodes} ${reason}`).sort();
  return `0/${nodeCount} nodes are available: ${items.join(', ')}`;
}

/** Returns the context and date of the subject's nodes if they were imported, and otherwise an empty string. */
export function citeNodes(subject: Subject): string {
  return citeSnapshot(findNodeSnapshot(subject));
}

export function findNodeSnapshot(
  { effectivePolicy: { snapshot, cluster } }: Subject,
  kind = 'Node',
): Provenance | undefined {
  const isImported =
    snapshot && cluster.nodes.all.some(({ origin }) => isInside(origin.document.file, snapshot.folder));
  return isImported ? getProvenance(snapshot.snapshot, { kind }) : undefined;
}

/** Returns "Container web" or "Init container migrate", for the start of a sentence. */
export function formatContainerTitle({ name, role }: Container): string {
  return `${role === 'init' ? 'Init container' : 'Container'} ${name}`;
}
