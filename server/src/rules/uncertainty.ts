// Each `qualify` function returns the assumption that a rejection depends on, or undefined if the rejection is certain.
import { relativeTo } from '../base/paths';
import type { Subject } from '../capacity/predictions';
import { SIDES } from '../kubernetes/objects/amount';
import { formatTitle, type PolicyObject } from '../kubernetes/objects/objects';
import { findPolicySource, isCertainLink, shareNamespaceByGuess } from '../targets/policy/effective-policy';
import type { Finding } from './rule';

/** Ends a message about an ephemeral volume, whose claim is rejected only after its pod has been created. */
export const PENDING_WITHOUT_VOLUME = 'The pod is created, but stays Pending without its volume.';

export function withAssumption(finding: Finding, assumption: string | undefined): Finding {
  return assumption
    ? { ...finding, assumptions: [...(finding.assumptions ?? []), assumption], uncertain: true }
    : finding;
}

export function qualifyPodCount({ prediction }: Subject): string | undefined {
  if (prediction.minReplicas > 0) return undefined;
  const { object, successor, replicas } = prediction;
  const title = formatTitle(object);
  if (object.type === 'workload' && object.paused) return `Assumes that ${title} is resumed.`;
  if (successor) return `Assumes that ${title} runs pods of its own, although ${formatTitle(successor)} replaces it.`;
  return replicas === 0
    ? `Assumes that ${title} is scaled up from 0 replicas.`
    : `Assumes that ${title} runs at least one pod. Its number of replicas is not known.`;
}

/** Qualifies a finding that relies on a LimitRange or a quota which may not apply to the checked object. */
export function qualifyPolicyLink(
  { targetObject, effectivePolicy }: Subject,
  policy: PolicyObject,
): string | undefined {
  const source = findPolicySource(effectivePolicy, policy);
  if (targetObject.binding.assumption) return targetObject.binding.assumption;
  if (effectivePolicy.partial)
    return 'Assumes that the checked LimitRanges and quotas are the ones deployed. There are too many alternative definitions to check them all.';
  if (!source || isCertainLink(targetObject, source)) return undefined;
  if (source.binding.assumption) return source.binding.assumption;
  if (shareNamespaceByGuess(targetObject, source)) {
    const { object, namespace = '' } = targetObject.isNamespaceGuessed ? targetObject : source;
    return `Assumes that ${formatTitle(object)} is in namespace ${namespace}, like the neighbouring objects. Set metadata.namespace to confirm this.`;
  }
  const file = relativeTo(source.binding.target.project.root, policy.origin.document.file);
  return `Assumes that the LimitRange or quota in ${file} applies here, because it has the same namespace. To confirm this, list both files in one target in .kube-headroom.yaml.`;
}

/** Qualifies a finding that relies on defaults from a LimitRange that may not apply. */
export function qualifyDefaults(subject: Subject): string | undefined {
  const { policy, admission } = subject.prediction;
  const amounts = admission?.pod.containers.flatMap(({ resources }) =>
    SIDES.flatMap((side) => [...resources[side].values()]),
  );
  const suppliers = policy.limitRanges.filter((range) =>
    amounts?.some(({ via, origin }) => via === 'limit-range' && origin.document === range.origin.document),
  );
  return suppliers.map((range) => qualifyPolicyLink(subject, range)).find(Boolean);
}

export function qualifyMissingDefaults({ prediction }: Subject): string | undefined {
  return prediction.policy.limitRangesUnknown
    ? 'Assumes that a LimitRange that could not be read supplies no defaults.'
    : undefined;
}
