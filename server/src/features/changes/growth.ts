// A difference in few characters: "+8 CPU, +38Gi".
import type { Growth } from '../../analysis/change-model';
import type { Prices } from '../../config/prices';
import { inUsualOrder } from '../../kubernetes/objects/resource-names';
import { display, plural } from '../../kubernetes/units';
import { briefCost, costOf, type Cost } from '../cost';
import { withNoun } from '../figures';

export function signed(resource: string, nanos: bigint): string {
  return nanos < 0n ? `-${display(resource, -nanos)}` : `+${display(resource, nanos)}`;
}

/** The requests or, where those are the same, what else has changed. Empty where nothing adds up to a difference. */
export function briefGrowth({ requests, onEachNode, limits, pods, mostPods }: Growth): string[] {
  const amounts = (differences: ReadonlyMap<string, bigint>): string[] =>
    inUsualOrder(differences.keys()).map((resource) =>
      withNoun(resource, signed(resource, differences.get(resource) ?? 0n)),
    );
  const count = (difference: number): string => `${difference < 0 ? '-' : '+'}${plural(Math.abs(difference), 'pod')}`;
  const choices = [
    [...amounts(requests), ...(onEachNode.size > 0 ? [`${amounts(onEachNode).join(', ')} a node`] : [])],
    limits.size > 0 ? [`limits ${amounts(limits).join(', ')}`] : [],
    pods === 0 ? [] : [count(pods)],
    mostPods === 0 ? [] : [`${count(mostPods)} at most`],
  ];
  return choices.find((parts) => parts.length > 0) ?? [];
}

/** `least` is the lower of the two ends, whichever has grown more. Undefined for less than a cent. */
export function costOfGrowth({ billed }: Growth, prices: Prices): Cost | undefined {
  const cost = costOf(billed, prices);
  const [least = 0, most = 0] = [cost.least, cost.most]
    .map((amount) => (Math.abs(amount) < 0.005 ? 0 : amount))
    .sort((left, right) => left - right);
  return least === 0 && most === 0 ? undefined : { ...cost, least, most };
}

/** "+$302", or "-$12 to +$460". */
export function signedCost(cost: Cost): string {
  const textOf = (amount: number): string =>
    (amount < 0 ? '-' : amount > 0 ? '+' : '') +
    briefCost({ ...cost, least: Math.abs(amount), most: Math.abs(amount) });
  return [...new Set([cost.least, cost.most].map(textOf))].join(' to ');
}
