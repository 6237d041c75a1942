import type { QosClass } from '../admission/qos';
import type { ClaimSpec, QuotaScope, ResourceQuota } from '../objects/objects';
import type { PodSpec } from '../objects/pod';

/** Whether a quota covers something; undefined when that depends on an unknown value. */
export type Match = boolean | undefined;

/** A class name: '' for none, undefined for unknown. */
type ClassName = string | undefined;

export function coversPod(
  quota: ResourceQuota,
  pod: PodSpec,
  qos: QosClass | undefined,
  priorityClass: ClassName,
): Match {
  return everyScope(quota, (scope) => {
    switch (scope.name.value) {
      case 'Terminating':
        return pod.hasDeadline;
      case 'NotTerminating':
        return !pod.hasDeadline;
      case 'BestEffort':
        return qos && qos === 'BestEffort';
      case 'NotBestEffort':
        return qos && qos !== 'BestEffort';
      case 'PriorityClass':
        return matchesClass(scope, priorityClass);
      case 'CrossNamespacePodAffinity':
        return pod.crossNamespaceAffinity;
      default:
        return false;
    }
  });
}

export function coversClaim(quota: ResourceQuota, { attributesClass }: ClaimSpec): Match {
  const name = attributesClass?.unknown ? undefined : (attributesClass?.value ?? '');
  return everyScope(quota, (scope) => scope.name.value === 'VolumeAttributesClass' && matchesClass(scope, name));
}

function everyScope({ scopes }: ResourceQuota, matches: (scope: QuotaScope) => Match): Match {
  const results = scopes.map((scope) => (scope.name.unknown ? undefined : matches(scope)));
  if (results.includes(false)) return false;
  return results.includes(undefined) ? undefined : true;
}

function matchesClass({ operator, values }: QuotaScope, name: ClassName): Match {
  if (name === undefined || operator?.unknown || values.some(({ unknown }) => unknown)) return undefined;
  const listed = name !== '' && values.some(({ value }) => value === name);
  switch (operator?.value) {
    case 'In':
      return listed;
    case 'NotIn':
      return !listed;
    case 'DoesNotExist':
      return name === '';
    default:
      return name !== '';
  }
}
