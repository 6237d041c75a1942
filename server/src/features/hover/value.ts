import { isExtended, isHugePages, isMeasuredInBytes } from '../../kubernetes/objects/resource-names';
import { divideUp, MILLI, UNIT, type Quantity } from '../../kubernetes/quantity';
import {
  CPU_PERIOD_MICROS,
  cpuQuotaMicros,
  cpuShares,
  linearCpuWeight,
  quadraticCpuWeight,
} from '../../kubernetes/runtime';
import { counted, exactNumber, roundedSize } from '../../kubernetes/units';
import type { Value, ValueRole } from '../../manifest/manifest';
import { code, line, strong, type Block, type Line } from '../markup';

export const ENFORCED_AT_CREATION =
  'It is enforced when a pod is created, so running pods are unaffected until they are recreated.';

const POLICY_ROLES: Partial<Record<ValueRole, string>> = {
  min: 'The least that may be requested.',
  max: 'The most that may be asked for. For containers it is also the default limit, unless default is set.',
  default: 'The limit of a container that sets none. It is also the default request, unless defaultRequest is set.',
  defaultRequest: 'The request of a container that sets neither a request nor a limit.',
  maxLimitRequestRatio: 'The most that a limit may be, as a multiple of its request.',
  hard: 'The most that the whole namespace may hold.',
};

const OTHER_ROLES: Partial<Record<ValueRole, string>> = {
  claim: 'The volume will be at least this large.',
  'claim-limit': "Kubernetes does not enforce a claim's limit. Only its request counts.",
  overhead: "Added to each pod's total, for the runtime's own use. The scheduler and quotas count it.",
  'size-limit': 'The pod is evicted if the volume grows beyond this.',
  node: "The scheduler fits the sum of all pods' requests into a node's allocatable.",
};

export function describeValue(value: Value, usage: readonly Block[]): Block[] {
  const { amount, role, state } = value;
  if (state !== 'known' && state !== 'placeholder') return [];
  const { quantity } = amount;
  const size = quantity ? sizeOf(value, quantity) : line`A placeholder, so the value is not known here.`;
  const policy = POLICY_ROLES[role];
  if (policy) return [size, ...usage, line`${policy} ${ENFORCED_AT_CREATION}`];
  return [
    size,
    line`${OTHER_ROLES[role] ?? meaningOf(value)}`,
    quantity && quantity.nanos >= 0n ? atRunTime(value, quantity) : [],
  ];
}

function sizeOf({ amount, resource, role, form }: Value, quantity: Quantity): Line {
  const written = strong(form === 'null' ? 'An empty value' : amount.text.trim());
  const { nanos } = quantity;
  if (role === 'maxLimitRequestRatio') return line`${written} is a ratio of ${exactNumber(nanos)} to 1.`;
  if (resource === 'cpu')
    return line`${written} is ${counted(nanos, 'core')}, ${counted((nanos / MILLI) * UNIT, 'millicore')}.`;
  if (!isMeasuredInBytes(resource))
    return amount.text === exactNumber(nanos) ? [] : line`${written} is ${exactNumber(nanos)}.`;
  const systems = quantity.binary ? (['decimal', 'binary'] as const) : (['binary', 'decimal'] as const);
  const sizes = systems.flatMap((system) => roundedSize(quantity, system) ?? []);
  const [other, own] = sizes;
  return line`${written} is ${counted(nanos, 'byte')}${other ? `, ${other}` : ''}${own ? ` (${own})` : ''}.`;
}

function meaningOf({ resource, role, amount }: Value): string {
  if (isExtended(resource) || isHugePages(resource))
    return 'It is reserved for this container alone. A request must equal its limit, and a limit alone sets both.';
  if (role === 'requests') {
    const reserves = 'A request reserves this much room on a node when the pod is scheduled.';
    if (resource === 'cpu') return `${reserves} Up to its limit, the container may use more while CPU is idle.`;
    return `${reserves} A container that uses more is among the first evicted when the node runs short.`;
  }
  if (amount.quantity?.nanos === 0n) return 'A limit of 0 means no limit.';
  if (resource === 'cpu') return 'Above this limit the container is throttled: it waits, and is not killed.';
  return resource === 'memory'
    ? 'Above this limit the container is killed: OOMKilled, exit code 137.'
    : 'Above this limit the whole pod is evicted.';
}

function atRunTime({ resource, role }: Value, quantity: Quantity): Line {
  if (role === 'requests' && resource === 'cpu') {
    const shares = cpuShares(quantity);
    return line`${code('cpu.shares')} ${shares}. ${code('cpu.weight')} ${quadraticCpuWeight(shares)}, or ${linearCpuWeight(shares)} before runc 1.3.2 and crun 1.23.`;
  }
  if (role === 'requests' && resource === 'memory')
    return line`${code('memory.min')} stays 0 unless MemoryQoS is on, so this memory is not protected.`;
  if (role !== 'limits' || (resource !== 'cpu' && resource !== 'memory')) return [];
  if (quantity.nanos === 0n) return line`${code(`${resource}.max`)} max.`;
  if (resource === 'memory') return line`${code('memory.max')} ${String(divideUp(quantity.nanos, UNIT))}.`;
  const micros = cpuQuotaMicros(quantity);
  const across = micros > CPU_PERIOD_MICROS ? ', across all cores' : '';
  return line`${code('cpu.max')} ${String(micros)} ${String(CPU_PERIOD_MICROS)}, so ${exactNumber(micros * MILLI)} ms in every 100 ms${across}.`;
}
