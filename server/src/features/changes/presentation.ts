// What the outputs of a change share: their options, and the formats of locations and differences.
import type { Growth } from '../../analysis/change-model';
import type { Location } from '../../analysis/results';
import type { Prices } from '../../config/prices';
import { display, plural } from '../../kubernetes/formatting';
import { sortResourceNames } from '../../kubernetes/objects/resource-names';
import { computeCost, formatCost, type Cost } from '../cost';
import { appendNoun } from '../figures';
import type { Inline } from '../markup';

/** The options that differ between the terminal, a pull request comment and the editor's page. */
export interface Presentation {
  readonly nameOfFile: (path: string) => string;
  readonly where: 'command' | 'editor';
  /** The name of the baseline, such as "origin/main (1a2b3c4)". */
  readonly baseline: string;
  readonly maxItems?: number;
  /** True under the heading of a namespace, where its environment need not be named again. */
  readonly isInNamespace?: boolean;
}

/** Formats "file:line", as a link only if the line still `exists`. A line of the baseline may be gone. */
export function formatLocation({ file, range }: Location, { nameOfFile }: Presentation, exists: boolean): Inline {
  return {
    text: `${nameOfFile(file)}:${range.start.line + 1}`,
    style: 'code',
    to: exists ? { file, range } : undefined,
  };
}

export function formatSigned(resource: string, nanos: bigint): string {
  return nanos < 0n ? `-${display(resource, -nanos)}` : `+${display(resource, nanos)}`;
}

/** Returns phrases such as "+8 CPU" for the requests or, if those are unchanged, for the limits or the pod count. */
export function summarizeGrowth({ requests, onEachNode, limits, pods, mostPods }: Growth): string[] {
  const formatAmounts = (differences: ReadonlyMap<string, bigint>): string[] =>
    sortResourceNames(differences.keys()).map((resource) =>
      appendNoun(resource, formatSigned(resource, differences.get(resource) ?? 0n)),
    );
  const formatPods = (difference: number): string =>
    `${difference < 0 ? '-' : '+'}${plural(Math.abs(difference), 'pod')}`;
  const candidatePhrases = [
    [...formatAmounts(requests), ...(onEachNode.size > 0 ? [`${formatAmounts(onEachNode).join(', ')} per node`] : [])],
    limits.size > 0 ? [`limits ${formatAmounts(limits).join(', ')}`] : [],
    pods === 0 ? [] : [formatPods(pods)],
    mostPods === 0 ? [] : [`${formatPods(mostPods)} at maximum scale`],
  ];
  return candidatePhrases.find((parts) => parts.length > 0) ?? [];
}

/** Returns undefined for a change that rounds to zero. `least` is the lower of the changes at the range's two ends. */
export function computeCostChange({ billed }: Growth, prices: Prices): Cost | undefined {
  const cost = computeCost(billed, prices);
  const [least = 0, most = 0] = [cost.least, cost.most]
    .map((amount) => (Math.abs(amount) < 0.005 ? 0 : amount))
    .sort((left, right) => left - right);
  return least === 0 && most === 0 ? undefined : { ...cost, least, most };
}

/** Formats a change in cost, such as "+$302" or "-$12 to +$460". */
export function formatCostChange(cost: Cost): string {
  const formatAmount = (amount: number): string =>
    (amount < 0 ? '-' : amount > 0 ? '+' : '') +
    formatCost({ ...cost, least: Math.abs(amount), most: Math.abs(amount) });
  return [...new Set([cost.least, cost.most].map(formatAmount))].join(' to ');
}
