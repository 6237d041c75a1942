import { exceeds, NO_RESOURCES, toTotals, type Side, type Totals } from '../objects/amount';
import type { ResourceQuota, RuntimeClass } from '../objects/objects';
import { childOrigin, isSameOrigin } from '../objects/origin';
import { getDistinctContainers, hasPodLevelValues, type Container, type PodSpec } from '../objects/pod';
import { COMPUTE, type ComputeResource } from '../objects/resource-names';
import { MILLI, roundUp } from '../quantity';
import { getQuotaKeySide, normalizeQuotaKey } from '../quota/keys';
import { coversPod } from '../quota/scopes';
import { validatePod } from '../validation/pod';
import type { Problem } from '../validation/problem';
import { computeEffectiveTotals } from './aggregate';
import { applyApiDefaults, applyRangeDefaults } from './defaulting';
import { enforceOnPod, type Violation } from './limit-range';
import type { Cluster, Policy } from './policy';
import { computeQos, type Qos } from './qos';

/** A request or limit that a ResourceQuota requires and a container does not set. */
export interface MissingQuotaValue {
  readonly quota: ResourceQuota;
  readonly key: string;
  readonly container: Container;
  readonly side: Side;
  readonly resource: ComputeResource;
}

export interface Admission {
  /** The pod as it would be stored. */
  readonly pod: PodSpec;
  readonly qos: Qos;
  readonly requests: Totals;
  readonly limits: Totals;
  readonly runtimeClass: RuntimeClass | undefined;
  /** The name of the PriorityClass: '' if there is none, and undefined if it is unknown. */
  readonly priorityClass: string | undefined;
  readonly problems: readonly Problem[];
  /** The validation errors that exist only because a LimitRange added a default. */
  readonly injectedProblems: readonly Problem[];
  readonly violations: readonly Violation[];
  readonly missingValues: readonly MissingQuotaValue[];
}

/**
 * Runs a new pod through the API server's defaulting, validation and admission, in the server's order. The server stops
 * at the first stage that fails, but every stage runs here, so that the user sees all errors at once.
 */
export function admit(writtenPod: PodSpec, policy: Policy): Admission {
  const defaultedPod = applyApiDefaults(writtenPod);
  const pod = applyRangeDefaults(defaultedPod, policy.limitRanges);
  const runtimeClass = pod.runtimeClassName && policy.cluster.runtimeClasses.get(pod.runtimeClassName.value);
  const overhead = resolveOverhead(pod, runtimeClass);
  const priorityClass = resolvePriorityClass(pod, policy.cluster);
  const qos = computeQos(pod);

  const podProblems = validatePod(pod);
  // A problem that the pod did not have before the LimitRanges' defaults is caused by those defaults.
  const problemsBeforeRanges =
    pod === defaultedPod || podProblems.length === 0 ? podProblems : validatePod(defaultedPod);
  const isIndependentOfRanges = (problem: Problem): boolean =>
    problemsBeforeRanges.some((candidate) => isSameProblem(problem, candidate));
  const coveringQuotas = policy.quotas.filter((quota) => coversPod(quota, pod, qos.class, priorityClass));
  return {
    pod,
    qos,
    requests: computeEffectiveTotals(pod, 'requests', overhead),
    limits: computeEffectiveTotals(pod, 'limits', overhead),
    runtimeClass,
    priorityClass,
    problems: [...podProblems.filter(isIndependentOfRanges), ...checkRuntimeClass(pod, runtimeClass)],
    injectedProblems: podProblems.filter((problem) => !isIndependentOfRanges(problem)),
    violations: enforceOnPod(pod, policy.limitRanges),
    missingValues: coveringQuotas.flatMap((quota) => [...findMissingQuotaValues(quota, pod)]),
  };
}

export function isSameProblem(left: Problem, right: Problem): boolean {
  return left.code === right.code && left.onKey === right.onKey && isSameOrigin(left.origin, right.origin);
}

/** Returns the pod overhead, or undefined if it depends on a RuntimeClass that is not known. */
export function resolveOverhead(pod: PodSpec, runtimeClass: RuntimeClass | undefined): Totals | undefined {
  if (!runtimeClass && pod.runtimeClassName && pod.overhead.size === 0) return undefined;
  const totals = toTotals(runtimeClass?.overhead ?? pod.overhead);
  for (const [name, total] of totals) totals.set(name, { ...roundUp(total, MILLI), exact: total.exact });
  return totals;
}

function resolvePriorityClass({ priorityClassName }: PodSpec, { priorityClasses }: Cluster): string | undefined {
  if (priorityClassName) return priorityClassName.unknown ? undefined : priorityClassName.value;
  for (const [name, { globalDefault }] of priorityClasses) if (globalDefault) return name;
  return '';
}

function* checkRuntimeClass(pod: PodSpec, runtimeClass: RuntimeClass | undefined): Generator<Problem> {
  if (pod.runtimeClassName && !runtimeClass) return;
  const fixed = runtimeClass?.overhead ?? NO_RESOURCES;
  const differsFromClass =
    pod.overhead.size !== fixed.size ||
    [...pod.overhead].some(
      ([name, amount]) => !fixed.has(name) || exceeds(amount, fixed.get(name)) || exceeds(fixed.get(name), amount),
    );
  if (pod.overhead.size > 0 && differsFromClass) {
    const message = runtimeClass
      ? `The overhead differs from the overhead of RuntimeClass ${runtimeClass.name ?? ''}. Remove it, because Kubernetes sets it automatically.`
      : 'Only a RuntimeClass can set overhead, and this pod has no runtimeClassName. Remove the overhead.';
    yield { code: 'overhead', origin: childOrigin(pod.origin, 'overhead'), onKey: true, message };
  }
  for (const [label, value] of runtimeClass?.selector ?? []) {
    if ((pod.constraints.selector.get(label) ?? value) === value) continue;
    const message = `This node selector conflicts with RuntimeClass ${runtimeClass?.name ?? ''}, which selects nodes with ${label}: ${value}.`;
    yield { code: 'overhead', origin: childOrigin(pod.origin, 'nodeSelector', label), message };
  }
}

/** A quota on CPU or memory requires every container to set that value, unless the pod has pod-level resources. */
export function* findMissingQuotaValues(quota: ResourceQuota, pod: PodSpec): Generator<MissingQuotaValue> {
  for (const key of hasPodLevelValues(pod) ? [] : quota.hard.keys()) {
    const normalizedKey = normalizeQuotaKey(key);
    const side = getQuotaKeySide(key);
    const resource = COMPUTE.find((name) => normalizedKey === `${side}.${name}`);
    if (!resource) continue;
    for (const container of getDistinctContainers(pod)) {
      if (!container.resources[side].has(resource)) yield { quota, key, container, side, resource };
    }
  }
}
