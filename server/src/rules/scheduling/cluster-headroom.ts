import type { Subject } from '../../capacity/predictions';
import { getNameOrigin } from '../../kubernetes/objects/objects';
import { largest } from '../../kubernetes/quantity';
import { computeTotalDemand } from '../../kubernetes/quota/charges';
import type { NodeSet } from '../../kubernetes/scheduling/node-set';
import { computeNodeFit } from '../../kubernetes/scheduling/placement';
import { findPolicySource } from '../../targets/policy/effective-policy';
import { POD_SUMS } from '../../targets/snapshot';
import { cite, citeSnapshot, findNodeSnapshot, formatSchedulerEvent } from '../citations';
import { formatQuotaAmount } from '../quota/overruns';
import { CROSS_OBJECT_TRAITS, requireFacts, type Finding, type Rule } from '../rule';

const MAY_BE_COUNTED = 'Its own running pods may already be counted as used.';

export const clusterHeadroom: Rule = {
  id: 'cluster-headroom',
  severity: 'warning',
  ...CROSS_OBJECT_TRAITS,
  summary: 'An object needs more than was left in the cluster when the snapshot was taken.',
  reason:
    'A snapshot records what each quota had used and what was requested on each node, by all tenants. If the workload was running then, it is part of that figure, and the finding may not apply.',
  *checkWorkload(subject) {
    const finding = fitsAnEmptyCluster(subject) ? checkQuotaLeft(subject) : undefined;
    if (finding) yield finding;
  },
  checkWithTotals: requireFacts(['nodes'], function* (subject, { nodes }) {
    const finding =
      fitsAnEmptyCluster(subject) && !checkQuotaLeft(subject) ? checkNodesLeft(subject, nodes) : undefined;
    if (finding) yield finding;
  }),
};

/** Other rules report an object that would not fit even an empty cluster. */
function fitsAnEmptyCluster({
  effectivePolicy,
  prediction: { rejected, object, room, minReplicas },
}: Subject): boolean {
  return effectivePolicy.snapshot !== undefined && !rejected && !object.uncharged && room >= minReplicas;
}

function checkQuotaLeft(subject: Subject): Finding | undefined {
  const { object, demands, minReplicas } = subject.prediction;
  for (const demand of demands) {
    const { quota, key, hard } = demand;
    const used = quota.used.get(key)?.quantity?.nanos;
    const needed = computeTotalDemand(demand, minReplicas).nanos;
    const isImported = findPolicySource(subject.effectivePolicy, quota)?.binding.target.kind === 'snapshot';
    if (!isImported || !hard.quantity || !used || needed === 0n || used + needed <= hard.quantity.nanos) continue;
    const left = formatQuotaAmount(key, largest(0n, hard.quantity.nanos - used), needed);
    const caveat = object.type === 'workload' ? MAY_BE_COUNTED : 'It may already be counted as used.';
    return {
      origin: getNameOrigin(object),
      message: `This needs ${formatQuotaAmount(key, needed)} of ${key}, and ${cite(subject, quota)} had ${left} of ${hard.text} left. ${caveat}`,
      excess: { [key]: used + needed - hard.quantity.nanos },
      related: [{ origin: hard.origin, message: `${formatQuotaAmount(key, used)} of ${hard.text} was used.` }],
    };
  }
  return undefined;
}

function checkNodesLeft(subject: Subject, nodes: NodeSet): Finding | undefined {
  const { prediction, effectivePolicy } = subject;
  const onEmptyNodes = computeNodeFit(prediction, nodes);
  if (!onEmptyNodes || onEmptyNodes.fitting < onEmptyNodes.wanted) return undefined;
  const placement = computeNodeFit(prediction, effectivePolicy.cluster.nodes.withSnapshotLoad());
  if (!placement || placement.fitting >= placement.wanted) return undefined;
  const source = citeSnapshot(findNodeSnapshot(subject, POD_SUMS));
  const share = `${placement.fitting} of ${placement.wanted} pods fit what was left on the nodes${source}`;
  return {
    origin: getNameOrigin(prediction.object),
    message: `${share}. ${formatSchedulerEvent(placement)}. ${MAY_BE_COUNTED}`,
    excess: { unscheduled: placement.wanted - placement.fitting },
  };
}
