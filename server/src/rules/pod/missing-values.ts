import type { Subject } from '../../capacity/predictions';
import { joinWords, nameValue, resourceNoun } from '../../kubernetes/formatting';
import type { Container } from '../../kubernetes/objects/pod';
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { getResourcesPlace, findMissingValueCause } from '../causes';
import { formatContainerTitle } from '../citations';
import { podWith, toExample } from '../examples';
import { isAssumedDefault } from '../limit-range/assumed-defaults';
import { OBJECT_TRAITS, type Finding, type Rule } from '../rule';
import { addLimit, addMissingRequests, listCheckedContainers, listMissing } from './choose-values';

export const missingRequest: Rule = {
  id: 'missing-request',
  severity: 'warning',
  ...OBJECT_TRAITS,
  advisesValue: true,
  summary: 'A container requests no CPU or no memory.',
  reason:
    'The scheduler reserves only what a pod requests. Without requests, the pod may be placed on a full node, get the smallest share of CPU, and be evicted first. A limit, a pod-level value or a LimitRange default also counts as a request. The finding is only informational for an init container, which can use what the other containers request.',
  example: toExample(podWith('requests: { cpu: «100m→100m, memory: 128Mi» }')),
  checkWorkload: (subject) =>
    listCheckedContainers(subject).flatMap((container) => {
      const missing = listMissing(subject, container, 'requests');
      return describeMissing(subject, container, missing) ?? describeAssumed(subject, container) ?? [];
    }),
};

/** Returns a hidden finding for requests from a guessed LimitRange, so that Add Missing Requests adds them. */
function describeAssumed(subject: Subject, container: Container): Finding | undefined {
  const assumed = COMPUTE.filter((resource) => isAssumedDefault(subject, container.resources.requests.get(resource)));
  const finding = describeMissing(subject, container, assumed);
  return finding && { ...finding, isHidden: true, withoutExcused: () => describeAssumed(subject, container) };
}

/** A pod reserves the larger of an init container's request and the sum of its other containers' requests. */
function isReservedByPod({ prediction }: Subject, resource: string): boolean {
  return (prediction.admission?.requests.get(resource)?.nanos ?? 0n) > 0n;
}

function describeMissing(subject: Subject, container: Container, missing: readonly string[]): Finding | undefined {
  if (missing.length === 0) return undefined;
  const runsWithinPod = container.role === 'init' && missing.every((resource) => isReservedByPod(subject, resource));
  const nouns = joinWords(missing.map(resourceNoun), 'or');
  const rootCause = findMissingValueCause(container);
  const lack = rootCause && missing.length === COMPUTE.length ? 'requests or limits' : `${nouns} request`;
  const consequence = runsWithinPod
    ? 'it uses what the other containers request'
    : `the scheduler reserves no ${nouns} for it`;
  return {
    origin: container.origin,
    causes: [getResourcesPlace(container)],
    message: `${formatContainerTitle(container)} has no ${lack}, so ${consequence}.`,
    rootCause,
    isAdvice: runsWithinPod,
    excess: Object.fromEntries(missing.map((resource) => [resource, 1])),
    fixes: (context) => addMissingRequests(subject, container, context),
    withoutExcused(values) {
      const remaining = missing.filter((resource) => !values.includes(`requests.${resource}`));
      return describeMissing(subject, container, remaining);
    },
  };
}

export const missingMemoryLimit: Rule = {
  id: 'missing-memory-limit',
  severity: 'information',
  ...OBJECT_TRAITS,
  advisesValue: true,
  summary: 'A container has no memory limit.',
  reason:
    'Without a limit, a memory leak grows until the node runs out of memory. Pods are then evicted or OOMKilled, and not necessarily the pod that leaks.',
  example: toExample(podWith('requests: { cpu: 100m, memory: 128Mi }', 'limits: «{}→{ memory: 256Mi }»')),
  checkWorkload: checkMissingLimit('memory', "it can use all of the node's memory"),
};

export const missingCpuLimit: Rule = {
  id: 'missing-cpu-limit',
  severity: 'off',
  ...OBJECT_TRAITS,
  advisesValue: true,
  summary: 'A container has no CPU limit.',
  reason:
    'A limit makes performance predictable, but throttles the container even while the node is idle. Many teams deliberately set no CPU limits, so this rule is off by default.',
  example: toExample(podWith('requests: { cpu: 100m }', 'limits: { «memory→cpu: 1, memory»: 256Mi }')),
  checkWorkload: checkMissingLimit('cpu', 'it can use all idle CPU on the node'),
};

function checkMissingLimit(resource: ComputeResource, consequence: string): (subject: Subject) => Finding[] {
  return (subject) =>
    listCheckedContainers(subject)
      .filter((container) => listMissing(subject, container, 'limits').includes(resource))
      .map((container) => {
        const finding: Finding = {
          origin: container.origin,
          causes: [getResourcesPlace(container)],
          message: `${formatContainerTitle(container)} has no ${nameValue(resource, 'limits')}, so ${consequence}.`,
          rootCause: findMissingValueCause(container),
          fixes: (context) => addLimit({ ...context, subject, container }, resource),
          withoutExcused: (values) => (values.includes(`limits.${resource}`) ? undefined : finding),
        };
        return finding;
      });
}
