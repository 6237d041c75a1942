import { getOrCreate } from '../base/collections';
import type { Earlier, Memo } from '../base/memo';
import type { Task } from '../base/task';
import { exactly, scaled } from '../kubernetes/objects/amount';
import { isDaemonSet, isLasting } from '../kubernetes/objects/objects';
import { podsCreated } from '../kubernetes/predict';
import { count } from '../kubernetes/quantity';
import { eligibleNodesOf, isConfinedTo } from '../kubernetes/scheduling/eligible-nodes';
import { PODS, type EligibleNodes } from '../kubernetes/scheduling/node-set';
import type { NamespaceGroup } from '../targets/namespace-group';
import type { PolicyResolver } from '../targets/policy/policy-resolver';
import { isOfType, type TargetObject } from '../targets/target-object';
import { subjectsIn, type GovernedGroup } from './predictions';
import { largestOf, UsageTotals, type Contribution } from './totals';
import { emptyTotalsIndex, recount, type KeyedContribution, type TotalsIndex } from './totals-index';

/** What the long-running workloads of one target ask of each set of nodes. */
export interface TargetNodeTotals {
  readonly groups: ReadonlyMap<string, GovernedGroup>;
  readonly index: TotalsIndex<KeyedContribution>;
}

interface TargetInputs {
  readonly groups: readonly NamespaceGroup[];
  /** For each group. */
  readonly resolvers: readonly PolicyResolver[];
}

export function* countTarget(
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
    index = yield* recount(index, before, after, (one, governed) => contributionsOf(memo, governed, one));
  }
  return { groups, index };
}

function contributionsOf(memo: Memo, governed: GovernedGroup, targetObject: TargetObject): KeyedContribution[] {
  const { nodes } = governed.resolver.resolve(memo, targetObject).policy.cluster;
  if (nodes.isEmpty || !isOfType(targetObject, 'workload') || !isLasting(targetObject.object)) return [];
  return subjectsIn(memo, governed, targetObject).flatMap(({ prediction }) => {
    const { object, podSet, admission, replicas } = prediction;
    const pods = replicas === undefined ? 0 : podsCreated(prediction);
    if (!admission || pods === 0) return [];
    const usage = scaled(admission.requests, pods).set(PODS, exactly(count(pods)));
    // A DaemonSet's pods have their nodes from the start, and compete for no others.
    const subtotal = isDaemonSet(object) ? undefined : eligibleNodesOf(admission, nodes).mask;
    return [{ targetObject, podSet, usage, subtotal, totalsKey: nodes.key }];
  });
}

/** What one target asks of one set of nodes. Its subtotals are by the nodes that the pods may use. */
export class NodeTotals {
  private readonly confined = new Map<string, ReadonlySet<string>>();
  private readonly rankings = new Map<string, readonly Contribution[]>();

  constructor(readonly all: UsageTotals) {}

  /** What the pods ask for that may use no other nodes than these. */
  totalWithin(eligible: EligibleNodes, resource: string): bigint {
    return [...this.masksWithin(eligible)].reduce((sum, mask) => sum + this.all.subtotal(mask, resource), 0n);
  }

  consumersWithin(eligible: EligibleNodes, resource: string, most: number): readonly Contribution[] {
    return getOrCreate(this.rankings, `${resource} ${most} ${eligible.mask}`, () => {
      const masks = this.masksWithin(eligible);
      const confined = this.all.counted().filter(({ subtotal }) => subtotal !== undefined && masks.has(subtotal));
      return largestOf(confined, resource, most);
    });
  }

  private masksWithin({ mask }: EligibleNodes): ReadonlySet<string> {
    return getOrCreate(
      this.confined,
      mask,
      () => new Set(this.all.subtotalNames().filter((other) => isConfinedTo(mask, other))),
    );
  }
}

export const NO_NODE_TOTALS = new NodeTotals(UsageTotals.NONE);
