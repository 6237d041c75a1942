// A LimitRange may be linked to a workload by a guess, such as a shared namespace. Its defaults are then assumptions.
import type { Subject } from '../../capacity/predictions';
import { applyRangeDefaults } from '../../kubernetes/admission/defaulting';
import { computeQos } from '../../kubernetes/admission/qos';
import type { Amount, ResourceList } from '../../kubernetes/objects/amount';
import type { LimitRange } from '../../kubernetes/objects/objects';
import { isWithin } from '../../kubernetes/objects/origin';
import { findPolicySource, isCertainLink } from '../../targets/policy/effective-policy';

/** Lists the LimitRanges that may not apply. One in the workload's own render applies wherever that is deployed. */
export function listGuessedRanges({ targetObject, effectivePolicy, prediction }: Subject): LimitRange[] {
  const { render } = targetObject.object.origin.document;
  return prediction.policy.limitRanges.filter((range) => {
    const source = findPolicySource(effectivePolicy, range);
    const isRenderedTogether = render !== undefined && render === range.origin.document.render;
    return source !== undefined && !isRenderedTogether && !isCertainLink(targetObject, source);
  });
}

export function isAssumedDefault(subject: Subject, amount: Amount | undefined): boolean {
  return (
    amount?.via === 'limit-range' && listGuessedRanges(subject).some(({ origin }) => isWithin(amount.origin, origin))
  );
}

/** Returns whether the pod would have another QoS class without the guessed LimitRanges. */
export function isClassAssumed(subject: Subject): boolean {
  const { admission, policy } = subject.prediction;
  const guessed = listGuessedRanges(subject);
  if (guessed.length === 0 || !admission?.qos.class) return false;
  const keepCertain = (amounts: ResourceList): ResourceList =>
    new Map([...amounts].filter(([, amount]) => !isAssumedDefault(subject, amount)));
  const containers = admission.pod.containers.map(({ resources, ...container }) => ({
    ...container,
    resources: { ...resources, requests: keepCertain(resources.requests), limits: keepCertain(resources.limits) },
  }));
  const limitRanges = policy.limitRanges.filter((range) => !guessed.includes(range));
  return computeQos(applyRangeDefaults({ ...admission.pod, containers }, limitRanges)).class !== admission.qos.class;
}
