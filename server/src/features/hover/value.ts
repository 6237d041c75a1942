import { display, formatExactNumber, formatWithNoun } from '../../kubernetes/formatting';
import { isExtended, isHugePages, isMeasuredInBytes } from '../../kubernetes/objects/resource-names';
import { divideUp, MILLI, UNIT, type Quantity } from '../../kubernetes/quantity';
import {
  CPU_PERIOD_MICROS,
  cpuQuotaMicros,
  cpuShares,
  linearCpuWeight,
  quadraticCpuWeight,
} from '../../kubernetes/runtime';
import type { Value, ValueRole } from '../../manifest/manifest';
import { code, line, strong, type Block, type Line } from '../markup';
import type { HoverContent } from './layout';

export const ENFORCED_AT_CREATION =
  'Kubernetes enforces this when a pod is created, so running pods are not affected until they are recreated.';

const POLICY_ROLES: Partial<Record<ValueRole, string>> = {
  min: 'The lowest request that is allowed.',
  max: 'The highest limit that is allowed. For containers it is also the default limit, unless default is set.',
  default:
    'The default limit for a container that sets no limit. It is also the default request, unless defaultRequest is set.',
  defaultRequest: 'The default request for a container that sets neither a request nor a limit.',
  maxLimitRequestRatio: 'The highest allowed ratio of a limit to its request.',
  hard: 'The highest total that is allowed in the namespace.',
};

const OTHER_ROLES: Partial<Record<ValueRole, string>> = {
  claim: 'The volume will be at least this large.',
  'claim-limit': "Kubernetes does not enforce a claim's limit. Only its request counts.",
  overhead: "This amount is added to each pod's total for the container runtime. The scheduler and quotas count it.",
  'size-limit': 'The pod is evicted if the volume grows beyond this size.',
  'memory-volume':
    'Writes beyond this size fail. The files count against the memory limit of the container that wrote them.',
  divisor: 'The request or limit is divided by this value, and rounded up to a whole number.',
  target: 'The autoscaler adds pods while their average usage is above this value.',
  minAllowed:
    'The lowest request that the autoscaler sets. The limit changes in proportion, unless controlledValues is RequestsOnly.',
  maxAllowed:
    'The highest request that the autoscaler sets. The limit changes in proportion, so the limit may exceed this value.',
  node: "The requests of all pods on a node cannot exceed the node's allocatable amount.",
};

/** Shows a quantity's exact size and a line on its effect. `usage`, such as a quota's use, replaces that line. */
export function describeValue(value: Value, usage: readonly Block[]): Required<HoverContent> {
  const { amount, role, state } = value;
  if (state !== 'known' && state !== 'placeholder') return { blocks: [], details: [] };
  const { quantity } = amount;
  const size = quantity ? describeExactSize(value, quantity) : line`This is a placeholder, so its value is not known.`;
  const policy = POLICY_ROLES[role];
  if (policy && usage.length > 0) return { blocks: [size, ...usage], details: [[`${policy} ${ENFORCED_AT_CREATION}`]] };
  if (policy) return { blocks: [size, [policy]], details: [[ENFORCED_AT_CREATION]] };
  const runtimeEffect = quantity && quantity.nanos >= 0n ? describeCgroupEffect(value, quantity) : [];
  return {
    blocks: [size, ...(usage.length > 0 ? usage : [[OTHER_ROLES[role] ?? describeEffect(value)]])],
    details: runtimeEffect.length > 0 ? [runtimeEffect] : [],
  };
}

/** States the exact size, and adds the spelling that tables use for it if that differs from the written one. */
function describeExactSize({ amount, resource, role, form }: Value, quantity: Quantity): Line {
  const text = amount.text.trim();
  const written = strong(form === 'null' ? 'An empty value' : text);
  const { nanos } = quantity;
  if (role === 'maxLimitRequestRatio') return line`${written} is a ratio of ${formatExactNumber(nanos)} to 1.`;
  if (resource !== 'cpu' && !isMeasuredInBytes(resource))
    return text === formatExactNumber(nanos) ? [] : line`${written} is ${formatExactNumber(nanos)}.`;
  const canonical = display(resource, nanos);
  const showsCanonical = canonical !== text && /[a-z]/i.test(canonical);
  return line`${written} is ${formatWithNoun(nanos, resource === 'cpu' ? 'core' : 'byte')}${showsCanonical ? ` (${canonical})` : ''}.`;
}

function describeEffect({ resource, role, amount }: Value): string {
  if (isExtended(resource) || isHugePages(resource)) return 'This amount is reserved exclusively for the container.';
  if (role === 'requests') {
    const reserves = 'The scheduler reserves this much on a node';
    return resource === 'cpu' ? `${reserves}. The container can use more while CPU is idle.` : `${reserves}.`;
  }
  if (amount.quantity?.nanos === 0n) return 'A limit of 0 means no limit.';
  if (resource === 'cpu') return 'Above this limit the container is throttled, but not killed.';
  return resource === 'memory'
    ? 'Above this limit the container is OOMKilled (exit code 137).'
    : 'Above this limit the whole pod is evicted.';
}

function describeCgroupEffect({ resource, role }: Value, quantity: Quantity): Line {
  if (role === 'requests' && resource === 'cpu') {
    const shares = cpuShares(quantity);
    return line`${code('cpu.shares')} is ${shares}. ${code('cpu.weight')} is ${quadraticCpuWeight(shares)}, or ${linearCpuWeight(shares)} before runc 1.3.2 and crun 1.23.`;
  }
  if (role === 'requests' && resource === 'memory')
    return line`A container that uses more is among the first to be evicted when its node runs low on memory. ${code('memory.min')} stays 0 unless MemoryQoS is on, so this memory is not protected.`;
  if (role !== 'limits' || (resource !== 'cpu' && resource !== 'memory')) return [];
  if (quantity.nanos === 0n) return line`${code(`${resource}.max`)} is unlimited.`;
  if (resource === 'memory') return line`${code('memory.max')} is ${String(divideUp(quantity.nanos, UNIT))}.`;
  const micros = cpuQuotaMicros(quantity);
  const across = micros > CPU_PERIOD_MICROS ? ', across all cores' : '';
  return line`${code('cpu.max')} is ${String(micros)} ${String(CPU_PERIOD_MICROS)}, so ${formatExactNumber(micros * MILLI)} ms in every 100 ms${across}.`;
}
