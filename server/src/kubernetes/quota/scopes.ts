import type { QosClass } from '../admission/qos';
import type { ClaimSpec, QuotaScope, ResourceQuota } from '../objects/objects';
import type { PodSpec } from '../objects/pod';

/** Whether a quota's scopes match an object. It is undefined if that depends on an unknown value. */
export type ScopeMatch = boolean | undefined;

/** The name of a class: '' if there is none, and undefined if it is unknown. */
type ClassName = string | undefined;

export function coversPod(
  quota: ResourceQuota,
  pod: PodSpec,
  qos: QosClass | undefined,
  priorityClass: ClassName,
): ScopeMatch {
  return matchesEveryScope(quota, (scope) => {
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

export function coversClaim(quota: ResourceQuota, { attributesClass }: ClaimSpec): ScopeMatch {
  const name = attributesClass?.unknown ? undefined : (attributesClass?.value ?? '');
  return matchesEveryScope(quota, (scope) => scope.name.value === 'VolumeAttributesClass' && matchesClass(scope, name));
}

function matchesEveryScope({ scopes }: ResourceQuota, matches: (scope: QuotaScope) => ScopeMatch): ScopeMatch {
  const results = scopes.map((scope) => (scope.name.unknown ? undefined : matches(scope)));
  if (results.includes(false)) return false;
  return results.includes(undefined) ? undefined : true;
}

function matchesClass({ operator, values }: QuotaScope, name: ClassName): ScopeMatch {
  if (name === undefined || operator?.unknown || values.some(({ unknown }) => unknown)) return undefined;
  const isListed = name !== '' && values.some(({ value }) => value === name);
  if (operator?.value === 'In') return isListed;
  if (operator?.value === 'NotIn') return !isListed;
  return operator?.value === 'DoesNotExist' ? name === '' : name !== '';
}
