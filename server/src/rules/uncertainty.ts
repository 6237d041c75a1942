// Each `qualify` function returns a sentence that says why a rejection is not certain, or undefined if it is.
import { relativeTo } from '../base/paths';
import type { Subject } from '../capacity/predictions';
import { SIDES } from '../kubernetes/objects/amount';
import { formatTitle, type PolicyObject } from '../kubernetes/objects/objects';
import { findPolicySource, isCertainLink, shareNamespaceByGuess } from '../targets/policy/effective-policy';
import type { Finding } from './rule';

export function withAssumption(finding: Finding, assumption: string | undefined): Finding {
  return assumption ? { ...finding, assumption, uncertain: true } : finding;
}

export function qualifyPodCount({ prediction }: Subject): string | undefined {
  if (prediction.minReplicas > 0) return undefined;
  if (prediction.object.type === 'workload' && prediction.object.paused) return 'That holds once it is resumed.';
  if (prediction.successor) return `${formatTitle(prediction.successor)} runs its pods.`;
  return prediction.replicas === 0 ? 'It asks for no pods at present.' : 'Its number of replicas is not known here.';
}

/** Qualifies a finding that relies on a LimitRange or a quota which may not apply to the checked object. */
export function qualifyPolicyLink(
  { targetObject, effectivePolicy }: Subject,
  policy: PolicyObject,
): string | undefined {
  const source = findPolicySource(effectivePolicy, policy);
  if (targetObject.binding.assumption) return targetObject.binding.assumption;
  if (effectivePolicy.partial) return 'The policy has too many differing definitions to try them all.';
  if (!source || isCertainLink(targetObject, source)) return undefined;
  if (source.binding.assumption) return source.binding.assumption;
  if (shareNamespaceByGuess(targetObject, source)) {
    const { object, namespace = '' } = targetObject.isNamespaceGuessed ? targetObject : source;
    return `That ${formatTitle(object)} is in namespace ${namespace} is a guess from the objects around it; metadata.namespace can settle it.`;
  }
  const file = relativeTo(source.binding.target.project.root, policy.origin.document.file);
  return `That ${file} applies here is a guess from the namespace; .kube-headroom.yaml can settle it.`;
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
  return prediction.policy.limitRangesUnknown ? 'A LimitRange that could not be read may supply a default.' : undefined;
}
