import type { Subject } from '../../capacity/predictions';
import type { Admission } from '../../kubernetes/admission/admit';
import { joinWords, display, withResourceName, nameValue } from '../../kubernetes/formatting';
import { SIDES } from '../../kubernetes/objects/amount';
import { getNameOrigin, isDaemonSet } from '../../kubernetes/objects/objects';
import { childOrigin, type Origin } from '../../kubernetes/objects/origin';
import { allowsOvercommit, isHugePages } from '../../kubernetes/objects/resource-names';
import { toFixText, roundDownForFix } from '../../kubernetes/round-values';
import { PODS } from '../../kubernetes/scheduling/node-set';
import { computeNodeFit, findLargestFittingRequests, type NodeFit } from '../../kubernetes/scheduling/placement';
import {
  findLargestValue,
  findReplicasField,
  listCountField,
  listValueFields,
  scaleTo,
  withAutoscaledCount,
} from '../causes';
import { citeNodes, formatSchedulerEvent } from '../citations';
import { deploymentWith, nodeWith, toExample } from '../examples';
import { set, unsafeFix, type Edit, type Fix } from '../fix';
import { explainPodTotal } from '../pod-totals';
import { CAPACITY_TRAITS, requireFacts, type Rule } from '../rule';

const NAMED_TAINTS = 3;

type Requests = readonly [resource: string, nanos: bigint][];

export const unschedulable: Rule = {
  id: 'unschedulable',
  severity: 'warning',
  ...CAPACITY_TRAITS,
  summary: 'A pod fits none of the known nodes, or only some replicas do.',
  wrongUnitEffect: 'As written, the pods do not fit the nodes, and stay Pending.',
  reason:
    "The scheduler compares requests, not limits or actual usage, with each node's allocatable resources. The rule places DaemonSet pods first, and applies node selectors, required node affinity, taints and cordons. As on managed clusters, a pod that requests a GPU or another device tolerates the taint with that device's name. Pod affinity, topology spread, host ports and volumes are not checked, and can only reduce the number of pods that fit. The rule reports nothing if no nodes are known.",
  example: toExample(nodeWith('{ cpu: 4, memory: 8Gi }'), deploymentWith(1, '{ cpu: 1, memory: «16Gi→6Gi» }')),
  checkWithTotals: requireFacts(['nodes'], function* (subject, { nodes }) {
    const { prediction } = subject;
    const { admission, object } = prediction;
    const placement = object.uncharged ? undefined : computeNodeFit(prediction, nodes);
    if (!admission || !placement || placement.fitting >= placement.wanted) return;
    const isDaemon = isDaemonSet(object);
    const resource = placement.exhausted.find((name) => name !== PODS);
    const fitting = [...findLargestFittingRequests(admission, placement, isDaemon, nodes)];
    const finding = {
      origin: findMainCause(subject, admission, placement, resource),
      causes: [
        ...(placement.fitting > 0 ? listCountField(prediction) : []),
        ...placement.exhausted.flatMap((name) => listValueFields(prediction, 'requests', name)),
      ],
      message: `${describeOutcome(admission, placement, isDaemon)}${citeNodes(subject)}.${describeTaints(placement)}${describeRequest(admission, resource)}${describeFitting(fitting, placement)}`,
      excess: { pods: placement.wanted - placement.fitting },
      fixes: () => [...lowerRequests(admission, fitting), ...scaleTo(subject, placement.fitting)],
    };
    yield withAutoscaledCount(finding, subject);
  }),
};

function describeOutcome({ pod }: Admission, placement: NodeFit, isDaemon: boolean): string {
  const { fitting, wanted, exhausted, exact } = placement;
  const { nodeName } = pod.constraints;
  const share = `${exact ? 'Only' : 'At most'} ${fitting} of ${wanted} pods fit`;
  if (nodeName) {
    const failure =
      exhausted[0] === undefined
        ? 'is rejected because of a label or taint mismatch'
        : `fails with OutOf${exhausted[0]}`;
    return `${fitting > 0 ? `${share}. Each additional pod` : 'The pod'} bypasses the scheduler and ${failure} on node ${nodeName.value}`;
  }
  if (isDaemon)
    return `${share} their nodes: ${[...placement.reasons].map(([reason, nodes]) => `${nodes} ${reason}`).join(', ')}`;
  return `${fitting > 0 ? `${share}, and the rest stay` : 'The pod stays'} Pending. ${formatSchedulerEvent(placement)}`;
}

/** Names the taints that the pod does not tolerate, which the scheduler's own event leaves out. */
function describeTaints({ taints }: NodeFit): string {
  const named = taints.length > NAMED_TAINTS ? [...taints.slice(0, NAMED_TAINTS), 'others'] : taints;
  return named.length > 0 ? ` The pod does not tolerate ${joinWords(named, 'or')}.` : '';
}

function findMainCause(
  subject: Subject,
  { pod }: Admission,
  { fitting }: NodeFit,
  resource: string | undefined,
): Origin {
  const { object } = subject.prediction;
  const count = fitting > 0 ? findReplicasField(subject) : undefined;
  if (count) return count;
  if (resource) return findLargestValue(pod, 'requests', resource)?.amount.origin ?? getNameOrigin(object);
  return pod.constraints.selector.size > 0 ? childOrigin(pod.origin, 'nodeSelector') : getNameOrigin(object);
}

/** States the request that does not fit, unless it is the single value that the finding underlines. */
function describeRequest(admission: Admission, resource: string | undefined): string {
  const explanation = resource && explainPodTotal(admission, 'requests', resource);
  if (!explanation) return '';
  const amount = display(resource, admission.requests.get(resource)?.nanos ?? 0n);
  return ` Each pod requests ${withResourceName(resource, amount)}${explanation}.`;
}

function describeFitting(fitting: Requests, { wanted }: NodeFit): string {
  const [only, second] = fitting;
  const scope = wanted > 1 ? ` all ${wanted} pods` : '';
  if (!second)
    return only ? ` The largest ${nameValue(only[0], 'requests')} that fits${scope} is ${toFixText(...only)}.` : '';
  return ` The largest requests that fit${scope} are ${joinWords(fitting.map((request) => withResourceName(request[0], toFixText(...request))))}.`;
}

function lowerRequests({ pod, requests }: Admission, fitting: Requests): Fix[] {
  const phrases: string[] = [];
  const edits: Edit[] = [];
  for (const [resource, total] of fitting) {
    const largest = findLargestValue(pod, 'requests', resource);
    // The largest request alone is lowered, by the amount that the pod's total is too high.
    const nanos = (largest?.amount.quantity?.nanos ?? 0n) - ((requests.get(resource)?.nanos ?? 0n) - total);
    if (!largest || nanos <= 0n) return [];
    const text = toFixText(resource, isHugePages(resource) ? nanos : roundDownForFix(resource, nanos));
    phrases.push(`the ${nameValue(resource, 'requests')} to ${text}`);
    for (const side of allowsOvercommit(resource) ? ['requests'] : SIDES)
      edits.push(set(childOrigin(largest.block.origin, side, resource), text));
  }
  return edits.length > 0 ? [unsafeFix(`Lower ${joinWords(phrases)}`, ...edits)] : [];
}
