import type { Subject } from '../../capacity/predictions';
import { plural } from '../../kubernetes/formatting';
import { getNameOrigin, formatTitle } from '../../kubernetes/objects/objects';
import { largest } from '../../kubernetes/quantity';
import { computeTotalDemand } from '../../kubernetes/quota/charges';
import type { NodeSet } from '../../kubernetes/scheduling/node-set';
import { computeNodeFit } from '../../kubernetes/scheduling/placement';
import { findPolicySource } from '../../targets/policy/effective-policy';
import { POD_SUMS } from '../../targets/snapshot';
import { cite, citeSnapshot, findNodeSnapshot, formatSchedulerEvent } from '../citations';
import { formatQuotaAmount, describeQuotaAmount } from '../quota/overruns';
import { CROSS_OBJECT_TRAITS, requireFacts, type Finding, type Rule } from '../rule';

const MAY_BE_COUNTED = 'If the workload was already running when the snapshot was taken, it may still fit.';

export const clusterHeadroom: Rule = {
  id: 'cluster-headroom',
  severity: 'warning',
  ...CROSS_OBJECT_TRAITS,
  summary: 'An object needs more than was left in the cluster when the snapshot was taken.',
  reason:
    'A snapshot records how much of each quota and each node was in use, by all tenants. If the workload was already running when the snapshot was taken, that usage includes its pods, and the finding may not apply.',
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
    const caveat =
      object.type === 'workload'
        ? MAY_BE_COUNTED
        : 'If the object already existed when the snapshot was taken, it may still fit.';
    return {
      origin: getNameOrigin(object),
      message: `${formatTitle(object)} needs ${describeQuotaAmount(key, needed)}, but ${cite(subject, quota)} had only ${left} left of ${key}: ${hard.text}. ${caveat}`,
      excess: { [key]: used + needed - hard.quantity.nanos },
      related: [{ origin: hard.origin, message: `${formatQuotaAmount(key, used)} of ${hard.text} was in use.` }],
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
  const share = `The nodes${source} had free capacity for ${placement.fitting} of ${plural(placement.wanted, 'pod')}`;
  return {
    origin: getNameOrigin(prediction.object),
    message: `${share}. ${formatSchedulerEvent(placement)}. ${MAY_BE_COUNTED}`,
    excess: { unscheduled: placement.wanted - placement.fitting },
  };
}
