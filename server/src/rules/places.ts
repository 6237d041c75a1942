import type { Amount, Side } from '../kubernetes/objects/amount';
import type { Container, PodSpec, Requirements } from '../kubernetes/objects/pod';
import type { Prediction } from '../kubernetes/predict';
import type { Place } from './rule';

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
