import type { Subject } from '../capacity/predictions';
import type { Amount, Side } from '../kubernetes/objects/amount';
import { titleOf } from '../kubernetes/objects/objects';
import type { Origin } from '../kubernetes/objects/origin';
import type { Container, PodSpec, Requirements } from '../kubernetes/objects/pod';
import type { Prediction } from '../kubernetes/predict';
import { plural } from '../kubernetes/units';
import { decision, set, type Fix } from './fix';
import type { Finding, Place } from './rule';

export function blockOf({ resources }: Container): Place {
  return { origin: resources.origin, onKey: true };
}

interface WrittenValue {
  readonly block: Requirements;
  readonly amount: Amount;
}

/** The written value that weighs most in a pod's total, and so is the one to edit. */
export function heaviestValue(pod: PodSpec, side: Side, resource: string): WrittenValue | undefined {
  return writtenValues(pod, side, resource)[0];
}

/** The fields that make up a pod's total, the heaviest first. */
export function valuesOf({ admission }: Prediction, side: Side, resource: string): Place[] {
  return admission ? writtenValues(admission.pod, side, resource).map(({ amount }) => amount) : [];
}

/** The field that asks for more than one pod, if one does. */
export function countOf({ count }: Prediction): Place[] {
  return count?.written && (count.value ?? 0) > 1 ? [count] : [];
}

function writtenValues(pod: PodSpec, side: Side, resource: string): WrittenValue[] {
  const written = (block: Requirements): WrittenValue[] => {
    const amount = block[side].get(resource);
    return amount?.quantity && (amount.via === undefined || amount.via === 'limit') ? [{ block, amount }] : [];
  };
  const nanosOf = ({ amount }: WrittenValue): bigint => amount.quantity?.nanos ?? 0n;
  const ofPod = pod.resources ? written(pod.resources) : [];
  if (ofPod.length > 0) return ofPod;
  return pod.containers
    .flatMap(({ resources }) => written(resources))
    .sort((left, right) => Number(nanosOf(right) - nanosOf(left)));
}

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
