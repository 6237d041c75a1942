import type { Memo } from '../base/memo';
import {
  getPodSets,
  type Autoscaler,
  type KubernetesObject,
  type ObjectReference,
  type Workload,
} from '../kubernetes/objects/objects';
import type { PodSpec } from '../kubernetes/objects/pod';
import { predict, type Prediction } from '../kubernetes/predict';
import { adoptsClaim, listPossibleAdopters } from '../kubernetes/quota/charges';
import { resolveReference, type NamespaceGroup } from '../targets/namespace-group';
import { NearestIndex } from '../targets/nearest-index';
import type { EffectivePolicy } from '../targets/policy/effective-policy';
import type { PolicyResolver } from '../targets/policy/policy-resolver';
import { isOfType, type TargetObject } from '../targets/target-object';

/** An object in a target, or one of its pod sets, and what Kubernetes will do with it. */
export interface Subject {
  readonly targetObject: TargetObject;
  readonly effectivePolicy: EffectivePolicy;
  /** Where several policies may apply, this is the most lenient outcome, because an error must hold under each. */
  readonly prediction: Prediction;
}

/** A namespace group and the resolver of its policy. A prediction reads nothing else. */
export interface GovernedGroup {
  readonly group: NamespaceGroup;
  readonly resolver: PolicyResolver;
}

interface PredictionInputs {
  readonly targetObject: TargetObject;
  readonly effectivePolicy: EffectivePolicy;
  readonly autoscaler: Autoscaler | undefined;
  /** For each pod set, the pod template that its `workloadRef` points to. */
  readonly referencedPods: readonly (PodSpec | undefined)[];
  /** Whether the object is a PVC that a StatefulSet adopts, and so is counted there. */
  readonly adopted: boolean;
  /** The Rollout that takes this workload's pod template and then scales the workload down. */
  readonly successor: Workload | undefined;
}

/** Returns one subject for each pod set of a workload, and one for any other object. */
export function predictSubjects(
  memo: Memo,
  { group, resolver }: GovernedGroup,
  targetObject: TargetObject,
): readonly Subject[] {
  const { object } = targetObject;
  const findReferenced = (reference: ObjectReference | undefined): KubernetesObject[] =>
    resolveReference(memo, group, targetObject, reference).map((definition) => definition.object);
  return memo.get(targetObject, predictEach, {
    targetObject,
    effectivePolicy: resolver.resolve(memo, targetObject).policy,
    autoscaler: findAutoscaler(memo, group, targetObject),
    successor: listTemplateUsers(memo, group, targetObject).find(scalesSourceDown)?.object,
    referencedPods: getPodSets(object).map(({ templateFrom }) => getPodSets(findReferenced(templateFrom)[0])[0]?.spec),
    adopted:
      object.type === 'claim' &&
      listPossibleAdopters(object)
        .flatMap(findReferenced)
        .some((owner) => owner.type === 'workload' && adoptsClaim(owner, object)),
  });
}

function predictEach(inputs: PredictionInputs): Subject[] {
  const { targetObject, effectivePolicy, autoscaler, referencedPods, adopted, successor } = inputs;
  const { object } = targetObject;
  return (object.type === 'workload' ? object.podSets : [undefined]).map((podSet, index) => {
    const companions = {
      autoscaler: index === 0 ? autoscaler : undefined,
      referencedPod: referencedPods[index],
      adopted,
      successor,
    };
    const prediction = effectivePolicy.alternatives
      .map((policy) => predict(object, podSet, policy, companions))
      .reduce((best, next) => (isMoreLenient(next, best) ? next : best));
    return { targetObject, effectivePolicy, prediction };
  });
}

function isMoreLenient(left: Prediction, right: Prediction): boolean {
  return left.rejected === right.rejected ? left.room > right.room : right.rejected;
}

function findAutoscaler(memo: Memo, group: NamespaceGroup, workload: TargetObject): Autoscaler | undefined {
  const referrers = group.referrers.get(workload.nameKey);
  if (!referrers || !isOfType(workload, 'workload')) return undefined;
  const nearest = memo.get(referrers, indexAutoscalers, { referrers }).nearestTo(workload.binding.folder);
  // Equally near autoscalers are alternatives, so only the smallest minimum is certain.
  return nearest
    .toSorted((left, right) => (left.object.min.value ?? 0) - (right.object.min.value ?? 0))
    .find((autoscaler) => resolveReference(memo, group, autoscaler, autoscaler.object.scales).includes(workload))
    ?.object;
}

/** Returns the workloads, such as Argo Rollouts, that take their pod template from the given workload. */
export function listTemplateUsers(memo: Memo, group: NamespaceGroup, workload: TargetObject): TargetObject<Workload>[] {
  return (group.referrers.get(workload.nameKey) ?? [])
    .filter((referrer) => isOfType(referrer, 'workload'))
    .filter((user) =>
      user.object.podSets.some(({ templateFrom }) =>
        resolveReference(memo, group, user, templateFrom).includes(workload),
      ),
    );
}

function scalesSourceDown({ object }: TargetObject<Workload>): boolean {
  return object.podSets.some(({ scalesDownReferenced }) => scalesDownReferenced);
}

function indexAutoscalers(inputs: { referrers: readonly TargetObject[] }): NearestIndex<TargetObject<Autoscaler>> {
  return new NearestIndex(inputs.referrers.filter((referrer) => isOfType(referrer, 'autoscaler')));
}
