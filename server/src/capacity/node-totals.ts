import { getOrCreate, groupBy } from '../base/collections';
import type { Earlier, Memo } from '../base/memo';
import { selectNearest } from '../base/paths';
import type { Task } from '../base/task';
import type { Admission } from '../kubernetes/admission/admit';
import { compareSizes, scaleTotals, toExactTotal } from '../kubernetes/objects/amount';
import { isDaemonSet, isLongRunning } from '../kubernetes/objects/objects';
import { countCreatedPods } from '../kubernetes/predict';
import { count } from '../kubernetes/quantity';
import { findEligibleNodes, isConfinedTo } from '../kubernetes/scheduling/constraints';
import { PODS, type EligibleNodes, type NodeSet } from '../kubernetes/scheduling/node-set';
import { withDaemonPods } from '../kubernetes/scheduling/placement';
import type { NamespaceGroup } from '../targets/namespace-group';
import type { PolicyResolver } from '../targets/policy/policy-resolver';
import { isOfType, type TargetObject } from '../targets/target-object';
import { predictSubjects, type GovernedGroup, type Subject } from './predictions';
import { findLargest, UsageTotals, type Contribution } from './totals';
import { emptyTotalsIndex, recount, type KeyedContribution, type TotalsIndex } from './totals-index';

/** What the long-running workloads of one target request from each set of nodes. */
export interface TargetNodeTotals {
  readonly groups: ReadonlyMap<string, GovernedGroup>;
  readonly index: TotalsIndex<KeyedContribution>;
}

interface TargetInputs {
  readonly groups: readonly NamespaceGroup[];
  /** The policy resolver of each group, in the same order. */
  readonly resolvers: readonly PolicyResolver[];
}

/** Updates a target's node totals, and recounts only the namespace groups that have changed. */
export function* countTargetOnNodes(
  inputs: TargetInputs,
  { memo, previous }: Earlier<TargetNodeTotals>,
): Task<TargetNodeTotals> {
  const groups = new Map<string, GovernedGroup>();
  for (const [position, group] of inputs.groups.entries()) {
    const resolver = inputs.resolvers[position];
    if (resolver) groups.set(group.key, { group, resolver });
  }
  let index = previous?.index ?? emptyTotalsIndex();
  for (const key of new Set([...(previous?.groups.keys() ?? []), ...groups.keys()])) {
    const [before, after] = [previous?.groups.get(key), groups.get(key)];
    if (before?.group === after?.group && before?.resolver === after?.resolver) continue;
    index = yield* recount(index, before, after, (object, governed) => listNodeContributions(memo, governed, object));
  }
  return { groups, index };
}

function listNodeContributions(memo: Memo, governed: GovernedGroup, targetObject: TargetObject): KeyedContribution[] {
  const { nodes } = governed.resolver.resolve(memo, targetObject).policy.cluster;
  if (nodes.isEmpty || !isOfType(targetObject, 'workload') || !isLongRunning(targetObject.object)) return [];
  return predictSubjects(memo, governed, targetObject).flatMap(({ prediction }) => {
    const { object, podSet, admission, replicas } = prediction;
    const pods = replicas === undefined ? 0 : countCreatedPods(prediction);
    if (!admission || pods === 0) return [];
    const usage = scaleTotals(admission.requests, pods).set(PODS, toExactTotal(count(pods)));
    // A DaemonSet's pods are tied to their nodes, so they do not compete with the pods that the scheduler places.
    const subtotal = isDaemonSet(object) ? undefined : findEligibleNodes(admission, nodes).mask;
    return [{ targetObject, podSet, usage, subtotal, totalsKey: nodes.key }];
  });
}

/** What one target requests from one set of nodes. Pods are subtotalled by mask: the nodes that they can run on. */
export class NodeTotals {
  private readonly masksByEligible = new Map<string, ReadonlySet<string>>();
  private readonly rankings = new Map<string, readonly Contribution[]>();

  constructor(readonly all: UsageTotals) {}

  /** Returns the total requests of the pods that can run only on the eligible nodes. */
  totalWithin(eligible: EligibleNodes, resource: string): bigint {
    return [...this.masksWithin(eligible)].reduce((sum, mask) => sum + this.all.subtotal(mask, resource), 0n);
  }

  /** Returns the largest consumers among the pods that can run only on the eligible nodes. */
  consumersWithin(eligible: EligibleNodes, resource: string, limit: number): readonly Contribution[] {
    return getOrCreate(this.rankings, `${resource} ${limit} ${eligible.mask}`, () => {
      const masks = this.masksWithin(eligible);
      const confined = this.all.counted().filter(({ subtotal }) => subtotal !== undefined && masks.has(subtotal));
      return findLargest(confined, resource, limit);
    });
  }

  private masksWithin({ mask }: EligibleNodes): ReadonlySet<string> {
    const isWithin = (otherMask: string): boolean => isConfinedTo(mask, otherMask);
    return getOrCreate(this.masksByEligible, mask, () => new Set(this.all.subtotalNames().filter(isWithin)));
  }
}

export const NO_NODE_TOTALS = new NodeTotals(UsageTotals.NONE);

/** Puts each DaemonSet's pods on the nodes once. A workload that is itself a DaemonSet sees only the earlier ones. */
export function placeDaemonSets(memo: Memo, workload: TargetObject, empty: NodeSet, daemonSets: Subject[]): NodeSet {
  const position = daemonSets.findIndex(({ targetObject }) => targetObject.identity === workload.identity);
  const earlier = position < 0 ? daemonSets : daemonSets.slice(0, position);
  return [...groupBy(earlier, ({ targetObject }) => targetObject.identity).values()]
    .flatMap((definitions) => findSmallestNearby(definitions, workload.binding.folder) ?? [])
    .reduce((nodes, daemon) => memo.get(daemon, withDaemonPods, { nodes, daemon }), empty);
}

/** Returns the smallest of a DaemonSet's nearest definitions. They are alternatives, so only that much is certain. */
function findSmallestNearby(definitions: readonly Subject[], folder: string): Admission | undefined {
  const nearest = selectNearest(folder, definitions, ({ targetObject }) => targetObject.binding.folder);
  const admissions = nearest.flatMap(({ prediction: { admission, rejected } }) =>
    admission && !rejected ? [admission] : [],
  );
  return admissions.sort((left, right) => compareSizes(left.requests, right.requests))[0];
}
