import type { Admission } from '../kubernetes/admission/admit';
import type { Side, Totals } from '../kubernetes/objects/amount';
import { COMPUTE, isCompute } from '../kubernetes/objects/resource-names';
import { displayTotal } from '../kubernetes/units';
import type { pod } from '../rules/examples';

export function inUsualOrder(names: Iterable<string>): string[] {
  const all = [...new Set(names)];
  return [...COMPUTE.filter((name) => all.includes(name)), ...all.filter((name) => !isCompute(name)).sort()];
}

/** "250m cpu, 128Mi memory", or "nothing". */
export function describeTotals(totals: Totals): string {
  const parts = inUsualOrder(totals.keys()).flatMap((name) => {
    const total = totals.get(name);
    return total && (total.nanos > 0n || !total.exact) ? [`${displayTotal(name, total)} ${name}`] : [];
  });
  return parts.join(', ') || 'nothing';
}

/** A pod has a ceiling only if every container has one, or the pod itself. */
export function isCapped({ pod }: Admission, resource: string): boolean {
  const caps = (limits: (typeof pod.containers)[number]['resources'][Side] | undefined): boolean =>
    limits?.has(resource) === true && limits.get(resource)?.quantity?.nanos !== 0n;
  return caps(pod.resources?.limits) || pod.containers.every(({ resources }) => caps(resources.limits));
}

export function percentOf(part: bigint, whole: bigint): number {
  if (whole <= 0n) return part > 0n ? Infinity : 0;
  return Number((part * 1000n) / whole) / 10;
}
