import type { Subject } from '../capacity/predictions';
import { titleOf } from '../kubernetes/objects/objects';
import type { Origin } from '../kubernetes/objects/origin';
import { plural } from '../kubernetes/units';
import { decision, set, type Fix } from './fix';
import type { Finding } from './rule';

/** Never to zero, and below an autoscaler's minimum only by lowering that, where it alone asks for more. */
export function scaleTo({ prediction: { podSet, autoscaler, count } }: Subject, replicas: number): Fix[] {
  const isRaised = count === autoscaler?.min;
  const [field, floor] = isRaised ? [count, podSet?.count] : [podSet?.count, autoscaler?.min];
  const value = Math.floor(replicas / (field?.podsEach ?? 1));
  if (!field?.written || value < Math.max(1, floor?.value ?? 1) || !Number.isFinite(value)) return [];
  return [decision(`Set ${String(field.origin.path.at(-1))} to ${value}`, set(field.origin, value))];
}

/** The workload's own `replicas`, where that is the line to edit for fewer pods. */
export function ownCountOf({ prediction: { podSet, autoscaler, count } }: Subject): Origin | undefined {
  return podSet?.count.written && count !== autoscaler?.min ? podSet.count.origin : undefined;
}

/** Says why a finding speaks of another number of pods than the workload does. */
export function withAutoscaledCount(finding: Finding, { prediction: { podSet, autoscaler, count } }: Subject): Finding {
  if (!autoscaler || count?.value === undefined || count === podSet?.count) return finding;
  const note = `${titleOf(autoscaler)} sets ${plural(count.value, 'replica')}.`;
  return {
    ...finding,
    message: `${finding.message} ${note}`,
    related: [...(finding.related ?? []), { origin: count.origin, message: note }],
  };
}
