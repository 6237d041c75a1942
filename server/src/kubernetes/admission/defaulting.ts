import type { Amount, ResourceList, Total } from '../objects/amount';
import type { LimitRange, LimitRangeItem } from '../objects/objects';
import type { Origin } from '../objects/origin';
import { hasPodLevelValues, type Container, type PodSpec, type Requirements } from '../objects/pod';
import { isCompute, isHugePages, isPodLevelResource } from '../objects/resource-names';
import { formatQuantity } from '../quantity';
import { aggregate } from './aggregate';

/** Applies the API server's defaults, which precede all admission plugins: a limit also sets an absent request. */
export function applyApiDefaults(pod: PodSpec): PodSpec {
  const containers = pod.containers.map((container) => {
    const { requests, limits } = container.resources;
    return withResources(container, fillAbsent(requests, limits, 'limit'), limits);
  });
  const resources =
    pod.resources && hasPodLevelValues(pod) ? defaultPodLevel(pod.resources, containers) : pod.resources;
  return { ...pod, containers, resources };
}

/**
 * Applies the defaults of a pod-level `resources` block. An absent hugepages limit is the containers' total. If the
 * block then has any limit, an absent CPU or memory request is the containers' total, and any request that is still
 * absent is the limit.
 */
function defaultPodLevel(block: Requirements, containers: readonly Container[]): Requirements {
  const limits = new Map(block.limits);
  for (const [name, total] of aggregate(containers, 'limits')) {
    if (isHugePages(name) && !limits.has(name) && !block.requests.has(name)) {
      limits.set(name, toContainersAmount(total, block.origin));
    }
  }
  if (limits.size === 0) return block;
  const requests = new Map(block.requests);
  for (const [name, total] of aggregate(containers, 'requests')) {
    if (isCompute(name) && !requests.has(name)) requests.set(name, toContainersAmount(total, block.origin));
  }
  const supportedLimits = new Map([...limits].filter(([name]) => isPodLevelResource(name)));
  return { ...block, requests: fillAbsent(requests, supportedLimits, 'limit'), limits };
}

function toContainersAmount(total: Total, origin: Origin): Amount {
  return { origin, text: formatQuantity(total), quantity: total.exact ? total : undefined, via: 'containers' };
}

/** Applies the default requests and limits of LimitRanges. The first LimitRange to supply a value wins. */
export function applyRangeDefaults(pod: PodSpec, ranges: readonly LimitRange[]): PodSpec {
  const items = ranges.flatMap((range) => selectRangeItems(range, 'Container'));
  if (items.length === 0) return pod;
  const containers = pod.containers.map((container) => {
    if (container.resources.partlyUnknown) return container;
    let { requests, limits } = container.resources;
    for (const item of items) {
      requests = fillAbsent(requests, item.defaultRequest, 'limit-range');
      limits = fillAbsent(limits, item.default, 'limit-range');
    }
    return withResources(container, requests, limits);
  });
  return { ...pod, containers };
}

export function selectRangeItems(
  range: LimitRange,
  type: 'Container' | 'Pod' | 'PersistentVolumeClaim',
): LimitRangeItem[] {
  return range.items.filter((item) => item.appliesTo?.value === type);
}

/** Applies a LimitRange's own defaulting, in which `max` alone also sets the default limit and request. */
export function defaultRangeItem(item: LimitRangeItem): LimitRangeItem {
  if (item.appliesTo?.value !== 'Container') return item;
  const limits = fillAbsent(item.default, item.max, 'limit-range');
  const requests = fillAbsent(fillAbsent(item.defaultRequest, limits, 'limit-range'), item.min, 'limit-range');
  return { ...item, default: limits, defaultRequest: requests };
}

function withResources(container: Container, requests: ResourceList, limits: ResourceList): Container {
  const { resources } = container;
  if (requests === resources.requests && limits === resources.limits) return container;
  return { ...container, resources: { ...resources, requests, limits } };
}

function fillAbsent(list: ResourceList, source: ResourceList, via: NonNullable<Amount['via']>): ResourceList {
  let filled: Map<string, Amount> | undefined;
  for (const [name, { origin, text, quantity }] of source) {
    if (!list.has(name)) (filled ??= new Map(list)).set(name, { origin, text, quantity, via });
  }
  return filled ?? list;
}
