import type { Subject } from '../../capacity/predictions';
import { nameValue, resourceNoun } from '../../kubernetes/formatting';
import type { PodSpec, ResourceReference } from '../../kubernetes/objects/pod';
import { isCompute, isHugePages } from '../../kubernetes/objects/resource-names';
import { parseResourceReference } from '../../kubernetes/validation/pod';
import { formatContainerTitle } from '../citations';
import { pod, resources, toExample } from '../examples';
import { addLimit } from '../pod/choose-values';
import { reportValidationErrors } from '../problems';
import { OBJECT_TRAITS, type Finding, type Rule } from '../rule';

export const resourceFieldRef: Rule = {
  id: 'resource-field-ref',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'A resourceFieldRef is not valid, or refers to a limit that is not set.',
  reason:
    "The API server accepts only certain resources and divisors: 1 or 1m for CPU, and one unit such as 1Mi for memory and storage. An unknown containerName is a warning, because the pod is created but never starts. A reference to a limit that is not set is only informational, because the process gets the node's allocatable amount instead.",
  example: toExample(
    pod([
      'env:',
      '  - name: CORES',
      '    valueFrom:',
      '      resourceFieldRef: { resource: limits.cpu, divisor: «100m→1» }',
      ...resources('limits: { cpu: 2, memory: 1Gi }'),
    ]),
  ),
  *checkWorkload(subject) {
    const { podSet, admission } = subject.prediction;
    if (!podSet?.spec?.references.length || !admission) return;
    yield* reportValidationErrors('reference')(subject);
    for (const reference of admission.pod.references) yield* checkReferencedLimit(subject, admission.pod, reference);
  },
};

function* checkReferencedLimit(
  subject: Subject,
  admittedPod: PodSpec,
  reference: ResourceReference,
): Generator<Finding> {
  const { containerName, envContainerName } = reference;
  const referred = parseResourceReference(reference);
  if (!referred || !reference.resource || containerName?.unknown) return;
  const container = admittedPod.containers.find(({ name }) => name === (containerName?.value ?? envContainerName));
  if (!container && containerName && !admittedPod.partlyUnknown) {
    const message = `The pod has no container ${containerName.value}, so the pod is created but never starts.`;
    yield { key: 'container', origin: containerName.origin, message, uncertain: true };
  }
  const { side, resource } = referred;
  if (!container || side === 'requests' || isHugePages(resource) || container.resources.partlyUnknown) return;
  // The kubelet falls back on the pod's limit for an environment variable, but not for a file in a volume.
  const limits = [container.resources, ...(envContainerName === undefined ? [] : [admittedPod.resources])].map(
    (block) => block?.limits.get(resource),
  );
  if (limits.some((limit) => limit && limit.quantity?.nanos !== 0n) || subject.prediction.policy.limitRangesUnknown)
    return;
  // The kubelet defaults the limits of regular containers only, so a variable that names an init container gets 0.
  const result =
    containerName && container.role !== 'regular' && envContainerName
      ? '0'
      : `the node's allocatable ${resourceNoun(resource)}`;
  yield {
    key: `no limit ${resource}`,
    origin: reference.resource.origin,
    message: `${formatContainerTitle(container)} has no ${nameValue(resource, 'limits')}, so this reference resolves to ${result}.`,
    isAdvice: true,
    fixes: (context) =>
      isCompute(resource)
        ? addLimit({ ...context, subject, container }, resource).map((fix) => ({ ...fix, explicitOnly: true }))
        : [],
  };
}
