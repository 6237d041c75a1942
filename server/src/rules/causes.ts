// Finds the fields that cause a finding: the values that make up a pod's total, and the number of pods.
import type { Subject } from '../capacity/predictions';
import { plural } from '../kubernetes/formatting';
import type { Amount, Side } from '../kubernetes/objects/amount';
import { formatTitle } from '../kubernetes/objects/objects';
import type { Origin } from '../kubernetes/objects/origin';
import { type Container, type PodSpec, type Requirements, isEmptyBlock } from '../kubernetes/objects/pod';
import type { Prediction } from '../kubernetes/predict';
import { decisionFix, set, type Fix } from './fix';
import type { Finding, FindingPlace, RootCause } from './rule';

export function getResourcesPlace({ resources }: Container): FindingPlace {
  return { origin: resources.origin, onKey: true };
}

interface WrittenValue {
  readonly block: Requirements;
  readonly amount: Amount;
}

/** Returns the largest written value in a pod's total, which is the value to edit. */
export function findLargestValue(pod: PodSpec, side: Side, resource: string): WrittenValue | undefined {
  return listWrittenValues(pod, side, resource)[0];
}

/** Returns the fields that make up a pod's total, the largest first. */
export function listValueFields({ admission }: Prediction, side: Side, resource: string): FindingPlace[] {
  return admission ? listWrittenValues(admission.pod, side, resource).map(({ amount }) => amount) : [];
}

/** Returns the field that sets the number of pods, if that number is above 1. */
export function listCountField({ count }: Prediction): FindingPlace[] {
  return count?.written && (count.value ?? 0) > 1 ? [count] : [];
}

function listWrittenValues(pod: PodSpec, side: Side, resource: string): WrittenValue[] {
  const findWritten = (block: Requirements): WrittenValue[] => {
    const amount = block[side].get(resource);
    return amount?.quantity && (amount.via === undefined || amount.via === 'limit') ? [{ block, amount }] : [];
  };
  const getNanos = ({ amount }: WrittenValue): bigint => amount.quantity?.nanos ?? 0n;
  const podLevelValues = pod.resources ? findWritten(pod.resources) : [];
  if (podLevelValues.length > 0) return podLevelValues;
  return pod.containers
    .flatMap(({ resources }) => findWritten(resources))
    .sort((left, right) => Number(getNanos(right) - getNanos(left)));
}

/** Returns a fix that lowers `replicas` or `minReplicas`, whichever sets the count, but not below 1 or the other. */
export function scaleTo({ prediction: { podSet, autoscaler, count } }: Subject, replicas: number): Fix[] {
  const isSetByAutoscaler = count === autoscaler?.min;
  const [field, floor] = isSetByAutoscaler ? [count, podSet?.count] : [podSet?.count, autoscaler?.min];
  const value = Math.floor(replicas / (field?.podsEach ?? 1));
  if (!field?.written || value < Math.max(1, floor?.value ?? 1) || !Number.isFinite(value)) return [];
  return [decisionFix(`Set ${String(field.origin.path.at(-1))} to ${value}`, set(field.origin, value))];
}

/** Returns the workload's own `replicas`, unless an autoscaler's minimum decides the number of pods. */
export function findReplicasField({ prediction: { podSet, autoscaler, count } }: Subject): Origin | undefined {
  return podSet?.count.written && count !== autoscaler?.min ? podSet.count.origin : undefined;
}

/** Adds a note to a finding if an autoscaler, and not the workload, sets the number of pods. */
export function withAutoscaledCount(finding: Finding, { prediction: { podSet, autoscaler, count } }: Subject): Finding {
  if (!autoscaler || count?.value === undefined || count === podSet?.count) return finding;
  const note = `${formatTitle(autoscaler)} scales the workload to ${plural(count.value, 'replica')}.`;
  return {
    ...finding,
    message: `${finding.message} ${note}`,
    related: [...(finding.related ?? []), { origin: count.origin, message: note }],
  };
}

/** All findings about the missing values of a container without any requests or limits have one root cause. */
export function findMissingValueCause({ resources }: Container): RootCause | undefined {
  return isEmptyBlock(resources) ? 'no-resources' : undefined;
}
