// Why a refusal is not certain, in a sentence for the message.
import { relativeTo } from '../base/paths';
import type { Subject } from '../capacity/predictions';
import { SIDES } from '../kubernetes/objects/amount';
import { titleOf, type PolicyObject } from '../kubernetes/objects/objects';
import { isCertainLink, meetByGuess, sourceOf } from '../targets/policy/effective-policy';
import type { Finding } from './rule';

export function withDoubt(finding: Finding, doubt: string | undefined): Finding {
  return doubt ? { ...finding, doubt, uncertain: true } : finding;
}

export function doubtAboutPods({ prediction }: Subject): string | undefined {
  if (prediction.leastReplicas > 0) return undefined;
  if (prediction.object.type === 'workload' && prediction.object.paused) return 'That holds once it is resumed.';
  if (prediction.successor) return `${titleOf(prediction.successor)} runs its pods.`;
  return prediction.replicas === 0 ? 'It asks for no pods at present.' : 'Its number of replicas is not known here.';
}

export function doubtAboutLink({ targetObject, effectivePolicy }: Subject, policy: PolicyObject): string | undefined {
  const source = sourceOf(effectivePolicy, policy);
  if (targetObject.binding.doubt) return targetObject.binding.doubt;
  if (effectivePolicy.partial) return 'The policy has too many differing definitions to try them all.';
  if (!source || isCertainLink(targetObject, source)) return undefined;
  if (source.binding.doubt) return source.binding.doubt;
  if (meetByGuess(targetObject, source)) {
    const { object, namespace = '' } = targetObject.isNamespaceGuessed ? targetObject : source;
    return `That ${titleOf(object)} is in namespace ${namespace} is a guess from the objects around it; metadata.namespace can settle it.`;
  }
  const file = relativeTo(source.binding.target.project.root, policy.origin.document.file);
  return `That ${file} applies here is a guess from the namespace; .kube-headroom.yaml can settle it.`;
}

/** For a verdict that rests on what LimitRanges do, or do not, fill in. */
export function doubtAboutDefaults(subject: Subject): string | undefined {
  const { policy, admission } = subject.prediction;
  const amounts = admission?.pod.containers.flatMap(({ resources }) =>
    SIDES.flatMap((side) => [...resources[side].values()]),
  );
  const suppliers = policy.limitRanges.filter((range) =>
    amounts?.some(({ via, origin }) => via === 'limit-range' && origin.document === range.origin.document),
  );
  return suppliers.map((range) => doubtAboutLink(subject, range)).find(Boolean);
}

export function doubtAboutAbsence({ prediction }: Subject): string | undefined {
  return prediction.policy.rangesUnknown ? 'A LimitRange that could not be read may supply a default.' : undefined;
}
