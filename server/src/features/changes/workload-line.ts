// One changed workload, in one line.
import type { Size, WorkloadChange } from '../../analysis/change-model';
import type { RequestsAndLimits } from '../../analysis/report-model';
import { uniqueBy } from '../../base/collections';
import type { Prices } from '../../config/prices';
import { SIDES, type Total } from '../../kubernetes/objects/amount';
import { inUsualOrder } from '../../kubernetes/objects/resource-names';
import { displayExactly, nounOf, plural } from '../../kubernetes/units';
import { briefAmounts, briefTotal } from '../figures';
import { briefGrowth, costOfGrowth, signedCost } from './growth';

export function titleOfChange({ kind, name, podSet }: WorkloadChange): string {
  return [kind, name, podSet && `(${podSet})`].filter(Boolean).join(' ');
}

/** "1 → 40 pods, memory request 256Mi → 16Gi. In all +640Gi, +$1,977 a month." */
export function describeWorkloadChange({ before, after, growth }: WorkloadChange, prices: Prices): string {
  const [only, word] = after ? [after, 'new'] : [before, 'removed'];
  const what = before && after ? differencesOf(before, after) : [word, ...(only ? describeSize(only) : [])];
  const cost = costOfGrowth(growth, prices);
  const sum = [
    ...(growth.requests.size + growth.onEachNode.size > 0 ? briefGrowth(growth) : []),
    ...(cost ? [`${signedCost(cost)} a month`] : []),
  ];
  const estimate = only?.isEstimate ? ' (estimated)' : '';
  return `${what.join(', ') || 'its containers differ'}${estimate}.${sum.length > 0 ? ` In all ${sum.join(', ')}.` : ''}`;
}

function describeSize(size: Size): string[] {
  const { isClaim, pod, storage, qosClass } = size;
  const volumes = storage.nanos > 0n || !storage.exact ? [`${briefTotal('storage', storage)} storage`] : [];
  if (isClaim) return volumes;
  const each = [...(pod ? briefAmounts(pod.requests) : []), ...volumes].join(' and ');
  return [`${podsOf(size)}${each && ` of ${each}`}`, ...(qosClass ? [qosClass] : [])];
}

function differencesOf(before: Size, after: Size): string[] {
  const inContainers = containerDifferencesOf(before, after);
  return [
    ...arrow('', podsOf(before), podsOf(after)).map((text) => text.replace(/^(\d+) pods? →/, '$1 →')),
    // Otherwise it is the pod's own values that differ, or its overhead.
    ...(inContainers.length > 0 || !before.pod || !after.pod
      ? inContainers
      : valueDifferencesOf(before.pod, after.pod, "the pod's ")),
    ...arrow('storage ', briefTotal('storage', before.storage), briefTotal('storage', after.storage)),
    ...arrow('', before.qosClass ?? 'QoS unknown', after.qosClass ?? 'QoS unknown'),
  ];
}

function containerDifferencesOf({ containers: earlier }: Size, { containers: later }: Size): string[] {
  if (earlier.length === 0 || later.length === 0) return [];
  if (earlier[0] && later[0] && earlier.length + later.length === 2)
    return valueDifferencesOf(earlier[0], later[0], '');
  const sized = (word: string, { name, requests }: Size['containers'][number]): string => {
    const amounts = briefAmounts(requests).join(' and ');
    return `${word} container ${name}${amounts && ` of ${amounts}`}`;
  };
  return [
    ...uniqueBy(later, ({ name }) => name).flatMap((container) => {
      const same = earlier.find(({ name }) => name === container.name);
      return same ? valueDifferencesOf(same, container, `${container.name}'s `) : sized('new', container);
    }),
    ...earlier.filter(({ name }) => !later.some((one) => one.name === name)).map((one) => sized('removed', one)),
  ];
}

function valueDifferencesOf(before: RequestsAndLimits, after: RequestsAndLimits, owner: string): string[] {
  const resources = inUsualOrder(
    [before, after].flatMap(({ requests, limits }) => [...requests.keys(), ...limits.keys()]),
  );
  const differences = resources.flatMap((resource) =>
    SIDES.flatMap((side) =>
      arrow(
        `${nounOf(resource)} ${side.slice(0, -1)} `,
        amountOf(resource, before[side].get(resource)),
        amountOf(resource, after[side].get(resource)),
      ),
    ),
  );
  return differences.map((text, index) => (index === 0 ? owner + text : text));
}

function arrow(label: string, before: string, after: string): string[] {
  return before === after ? [] : [`${label}${before} → ${after}`];
}

function podsOf({ replicas, autoscaled, onEachNode }: Size): string {
  if (replicas === undefined) return onEachNode ? 'a pod on each node' : 'an unknown number of pods';
  return plural(replicas, 'pod') + (autoscaled ? ` (scaling from ${autoscaled.least} to ${autoscaled.most})` : '');
}

/** Two values that differ must not read the same. */
function amountOf(resource: string, total: Total | undefined): string {
  if (!total) return 'none';
  const brief = briefTotal(resource, total);
  return total.exact && !brief.endsWith(' B') ? displayExactly(resource, total.nanos) : brief;
}
