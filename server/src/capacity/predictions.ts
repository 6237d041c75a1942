import type { Memo } from '../base/memo';
import {
  podSetsOf,
  type Autoscaler,
  type KubernetesObject,
  type ObjectReference,
  type Workload,
} from '../kubernetes/objects/objects';
import type { PodSpec } from '../kubernetes/objects/pod';
import { predict, type Prediction } from '../kubernetes/predict';
import { adopts, possibleAdopters } from '../kubernetes/quota/adoption';
import { definitionsOf, type NamespaceGroup } from '../targets/namespace-group';
import { NearestIndex } from '../targets/nearest-index';
import type { EffectivePolicy } from '../targets/policy/effective-policy';
import type { PolicyResolver } from '../targets/policy/policy-resolver';
import { isOfType, type TargetObject } from '../targets/target-object';

/** An object in a target, or one of its pod sets, and what Kubernetes will do with it. */
export interface Subject {
  readonly targetObject: TargetObject;
  readonly effectivePolicy: EffectivePolicy;
  /** Under alternative policies, the most lenient outcome, since an error must hold under each. */
  readonly prediction: Prediction;
}

/** A namespace group with the policy around it, which is all that a prediction reads. */
export interface GovernedGroup {
  readonly group: NamespaceGroup;
  readonly resolver: PolicyResolver;
}

interface PredictionInputs {
  readonly targetObject: TargetObject;
  readonly effectivePolicy: EffectivePolicy;
  readonly autoscaler: Autoscaler | undefined;
  /** For each pod set. */
  readonly borrowedPods: readonly (PodSpec | undefined)[];
  readonly adopted: boolean;
  readonly successor: Workload | undefined;
}

/** One subject for each pod set of a workload, and one for any other object. */
export function subjectsIn(
  memo: Memo,
  { group, resolver }: GovernedGroup,
  targetObject: TargetObject,
): readonly Subject[] {
  const { object } = targetObject;
  const referredBy = (reference: ObjectReference | undefined): KubernetesObject[] =>
    reference ? definitionsOf(memo, group, targetObject, reference).map((one) => one.object) : [];
  return memo.get(targetObject, predictEach, {
    targetObject,
    effectivePolicy: resolver.resolve(memo, targetObject).policy,
    autoscaler: autoscalerOf(memo, group, targetObject),
    successor: successorOf(memo, group, targetObject),
    borrowedPods: podSetsOf(object).map(({ templateFrom }) => podSetsOf(referredBy(templateFrom)[0])[0]?.spec),
    adopted:
      object.type === 'claim' &&
      possibleAdopters(object)
        .flatMap(referredBy)
        .some((one) => one.type === 'workload' && adopts(one, object)),
  });
}

function predictEach({
  targetObject,
  effectivePolicy,
  autoscaler,
  borrowedPods,
  adopted,
  successor,
}: PredictionInputs): Subject[] {
  const { object } = targetObject;
  return (object.type === 'workload' ? object.podSets : [undefined]).map((podSet, index) => {
    const companions = {
      autoscaler: index === 0 ? autoscaler : undefined,
      borrowedPod: borrowedPods[index],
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
  return left.refused === right.refused ? left.room > right.room : right.refused;
}

function autoscalerOf(memo: Memo, group: NamespaceGroup, workload: TargetObject): Autoscaler | undefined {
  const referrers = group.referrers.get(workload.nameKey);
  if (!referrers || !isOfType(workload, 'workload')) return undefined;
  const nearest = memo.get(referrers, indexAutoscalers, { referrers }).nearestTo(workload.binding.folder);
  // Of autoscalers that tie, only the smallest minimum is sure.
  return nearest
    .toSorted((left, right) => (left.object.min.value ?? 0) - (right.object.min.value ?? 0))
    .find((one) => one.object.scales && definitionsOf(memo, group, one, one.object.scales).includes(workload))?.object;
}

function successorOf(memo: Memo, group: NamespaceGroup, workload: TargetObject): Workload | undefined {
  const replaces = (one: TargetObject): boolean =>
    podSetsOf(one.object).some(
      ({ templateFrom, replacesLender }) =>
        replacesLender && templateFrom && definitionsOf(memo, group, one, templateFrom).includes(workload),
    );
  return group.referrers
    .get(workload.nameKey)
    ?.filter((one) => isOfType(one, 'workload'))
    .find(replaces)?.object;
}

function indexAutoscalers({
  referrers,
}: {
  referrers: readonly TargetObject[];
}): NearestIndex<TargetObject<Autoscaler>> {
  return new NearestIndex(referrers.filter((one) => isOfType(one, 'autoscaler')));
}
