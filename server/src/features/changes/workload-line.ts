// One changed workload, in one line.
import type { Size, WorkloadChange } from '../../analysis/change-model';
import type { RequestsAndLimits } from '../../analysis/report-model';
import { uniqueBy } from '../../base/collections';
import type { Prices } from '../../config/prices';
import { SIDES, type Total } from '../../kubernetes/objects/amount';
import { inUsualOrder } from '../../kubernetes/objects/resource-names';
import { displayExactly, nounOf, plural } from '../../kubernetes/units';
import { formatAmounts, formatTotal } from '../figures';
import { computeCostChange, formatCostChange, summarizeGrowth } from './growth';

export function formatWorkloadTitle({ kind, name, podSet }: WorkloadChange): string {
  return [kind, name, podSet && `(${podSet})`].filter(Boolean).join(' ');
}

/** Returns a line such as "1 → 40 pods, memory request 256Mi → 16Gi. In all +640Gi, +$1,977 a month." */
export function summarizeWorkloadChange({ before, after, growth }: WorkloadChange, prices: Prices): string {
  const [latest, status] = after ? [after, 'new'] : [before, 'removed'];
  const differences =
    before && after ? listDifferences(before, after) : [status, ...(latest ? describeSize(latest) : [])];
  const cost = computeCostChange(growth, prices);
  const sum = [
    ...(growth.requests.size + growth.onEachNode.size > 0 ? summarizeGrowth(growth) : []),
    ...(cost ? [`${formatCostChange(cost)} a month`] : []),
  ];
  const estimate = latest?.isEstimate ? ' (estimated)' : '';
  return `${differences.join(', ') || 'its containers differ'}${estimate}.${sum.length > 0 ? ` In all ${sum.join(', ')}.` : ''}`;
}

function describeSize(size: Size): string[] {
  const { isClaim, pod, storage, qosClass } = size;
  const volumes = storage.nanos > 0n || !storage.exact ? [`${formatTotal('storage', storage)} storage`] : [];
  if (isClaim) return volumes;
  const perPod = [...(pod ? formatAmounts(pod.requests) : []), ...volumes].join(' and ');
  return [`${describePods(size)}${perPod && ` of ${perPod}`}`, ...(qosClass ? [qosClass] : [])];
}

function listDifferences(before: Size, after: Size): string[] {
  const inContainers = listContainerDifferences(before, after);
  return [
    ...describeIfChanged('', describePods(before), describePods(after)).map((text) =>
      text.replace(/^(\d+) pods? →/, '$1 →'),
    ),
    // If no container differs, the difference is in the pod-level resources or the overhead.
    ...(inContainers.length > 0 || !before.pod || !after.pod
      ? inContainers
      : listValueDifferences(before.pod, after.pod, "the pod's ")),
    ...describeIfChanged('storage ', formatTotal('storage', before.storage), formatTotal('storage', after.storage)),
    ...describeIfChanged('', before.qosClass ?? 'QoS unknown', after.qosClass ?? 'QoS unknown'),
  ];
}

function listContainerDifferences({ containers: earlier }: Size, { containers: later }: Size): string[] {
  if (earlier.length === 0 || later.length === 0) return [];
  if (earlier[0] && later[0] && earlier.length + later.length === 2)
    return listValueDifferences(earlier[0], later[0], '');
  const describeContainer = (status: string, { name, requests }: Size['containers'][number]): string => {
    const amounts = formatAmounts(requests).join(' and ');
    return `${status} container ${name}${amounts && ` of ${amounts}`}`;
  };
  return [
    ...uniqueBy(later, ({ name }) => name).flatMap((container) => {
      const previous = earlier.find(({ name }) => name === container.name);
      return previous
        ? listValueDifferences(previous, container, `${container.name}'s `)
        : describeContainer('new', container);
    }),
    ...earlier
      .filter(({ name }) => !later.some((candidate) => candidate.name === name))
      .map((candidate) => describeContainer('removed', candidate)),
  ];
}

function listValueDifferences(before: RequestsAndLimits, after: RequestsAndLimits, owner: string): string[] {
  const resources = inUsualOrder(
    [before, after].flatMap(({ requests, limits }) => [...requests.keys(), ...limits.keys()]),
  );
  const differences = resources.flatMap((resource) =>
    SIDES.flatMap((side) =>
      describeIfChanged(
        `${nounOf(resource)} ${side.slice(0, -1)} `,
        formatUnrounded(resource, before[side].get(resource)),
        formatUnrounded(resource, after[side].get(resource)),
      ),
    ),
  );
  return differences.map((text, index) => (index === 0 ? owner + text : text));
}

function describeIfChanged(label: string, before: string, after: string): string[] {
  return before === after ? [] : [`${label}${before} → ${after}`];
}

function describePods({ replicas, autoscaled, onEachNode }: Size): string {
  if (replicas === undefined) return onEachNode ? 'a pod on each node' : 'an unknown number of pods';
  return plural(replicas, 'pod') + (autoscaled ? ` (scaling from ${autoscaled.least} to ${autoscaled.most})` : '');
}

/** Formats an amount without rounding, so that two different values never look the same. */
function formatUnrounded(resource: string, total: Total | undefined): string {
  if (!total) return 'none';
  const brief = formatTotal(resource, total);
  return total.exact && !brief.endsWith(' B') ? displayExactly(resource, total.nanos) : brief;
}
