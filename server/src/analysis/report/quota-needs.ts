// What a quota must allow if it is never to refuse a pod of the workloads in view.
import { compareText, groupBy, groupByEach } from '../../base/collections';
import type { Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { omissionsUnder } from '../../kubernetes/admission/admit';
import {
  isDaemonSet,
  titleOf,
  type KubernetesObject,
  type ResourceQuota,
  type VerticalAutoscaler,
} from '../../kubernetes/objects/objects';
import { COMPUTE, inUsualOrder } from '../../kubernetes/objects/resource-names';
import { isEstimate, podRangeOf, predictWith, rolloutOf, type Prediction } from '../../kubernetes/predict';
import { largest } from '../../kubernetes/quantity';
import { demanded, demandsOn } from '../../kubernetes/quota/charges';
import { policyFor, resizedIn, withResized } from '../../kubernetes/vertical-scaling';
import { isOfType, type TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import type { Phase, QuotaChoice, QuotaNeeds } from '../report-model';
import { pathsIn } from '../workspace/workspace';
import { isCharged } from './sums';
import { objectsToReport, survey, targetsNamed, type Listed, type Survey } from './survey';

type Resizers = ReadonlyMap<TargetObject, readonly { readonly autoscaler: VerticalAutoscaler }[]>;

/** For each namespace that some files have workloads in. All that is in it counts, whichever file it is in. */
export function* quotaNeedsOf(
  context: AnalysisContext,
  paths: readonly string[],
  choice: QuotaChoice,
): Task<QuotaNeeds[]> {
  const { workspace, capacity } = context;
  const everywhere = pathsIn(workspace.inputs);
  const whole = yield* survey(context, everywhere, choice.base);
  const selected = new Set(objectsToReport(workspace, paths));
  const named = choice.environment === undefined ? whole.targets : targetsNamed(whole.targets, choice.environment);
  const isChosen = ({ subject: { targetObject }, listedUnder }: Listed): boolean =>
    selected.has(targetObject) &&
    named.includes(listedUnder) &&
    listedUnder.id === (choice.target ?? listedUnder.id) &&
    (targetObject.namespace ?? '') === (choice.namespace ?? targetObject.namespace ?? '');
  const resizers = groupByEach(
    objectsToReport(workspace, everywhere)
      .filter((one) => isOfType(one, 'vertical-autoscaler'))
      .map((one) => ({
        autoscaler: one.object,
        scaled: capacity.subjectsOf(one).flatMap((own) => capacity.scaledBy(own)),
      })),
    ({ scaled }) => scaled.map(({ targetObject }) => targetObject),
  );
  const charged = [...whole.workloads, ...whole.claims].filter(({ subject }) => isCharged(subject.prediction));
  return namespacesOf(charged)
    .filter((own) => own.some(isChosen))
    .map((own) => needsOf(own, resizers, whole.notCounted))
    .filter(({ lines }) => lines.length > 0)
    .sort(
      (left, right) =>
        compareText(left.targets[0]?.title ?? '', right.targets[0]?.title ?? '') ||
        compareText(left.namespace ?? '', right.namespace ?? ''),
    );
}

/**
 * The report lists what nothing deploys folder by folder while no quota joins them, but a new one would govern them all.
 * Folders that define the same object, as dev and prod do, are for different clusters.
 */
function namespacesOf(all: readonly Listed[]): [Listed, ...Listed[]][] {
  const places = groupBy(all, ({ subject: { targetObject, prediction }, listedUnder }) => {
    const { target, context } = targetObject.binding;
    const isFolder = target.kind === 'plain' || (target.kind === 'rendered' && targetObject.namespace !== undefined);
    const isJoined = isFolder && prediction.policy.quotas.length === 0;
    return [isJoined ? target.project.root : listedUnder.id, context, targetObject.namespaceKey].join('\0');
  });
  return [...places.values()].flatMap((own) => {
    const definitions = [...groupBy(own, ({ subject }) => subject.targetObject.identity).values()];
    const areRivals = definitions.some((alike) =>
      alike.some(({ listedUnder }) => listedUnder !== alike[0].listedUnder),
    );
    return areRivals ? [...groupBy(own, ({ listedUnder }) => listedUnder).values()] : [own];
  });
}

function needsOf(members: readonly [Listed, ...Listed[]], resizers: Resizers, gaps: Survey['notCounted']): QuotaNeeds {
  const subjects = members.map(({ subject }) => subject);
  const predictions = subjects.map(({ prediction }) => prediction);
  const { namespace, object } = members[0].subject.targetObject;
  const targets = [...new Set(members.map(({ listedUnder }) => listedUnder))];
  const quota = quotaOver(object, keysFor(predictions));
  const omissions = predictions.flatMap(({ admission, object: workload }) =>
    [...(admission ? omissionsUnder(quota, admission.pod) : [])].map(({ key, container }) => ({
      key,
      container: `${container.name} of ${titleOf(workload)}`,
    })),
  );
  const withheld = groupBy(omissions, ({ key }) => key);
  const autoscalersOf = ({ targetObject }: Subject): VerticalAutoscaler[] =>
    (resizers.get(targetObject) ?? []).map(({ autoscaler }) => autoscaler);
  // Of an object that is defined twice, either may be the one that is applied.
  const definitions = [
    ...groupBy(subjects, ({ targetObject, prediction }) =>
      [targetObject.identity, prediction.podSet?.name].join('\0'),
    ).values(),
  ].map((own) => own.flatMap((subject) => chargesOf(quota, subject.prediction, autoscalersOf(subject))));
  const lines = [...quota.hard.keys()].map((key) => {
    const sumIn = (phase: Phase): bigint =>
      definitions.reduce((sum, own) => sum + largest(0n, ...own.map((one) => (one.key === key ? one[phase] : 0n))), 0n);
    return { key, steady: sumIn('steady'), autoscaled: sumIn('autoscaled'), rollout: sumIn('rollout') };
  });
  const titlesOf = (objects: readonly KubernetesObject[]): string[] => [...new Set(objects.map(titleOf))];
  return {
    targets,
    namespace,
    workloadCount: new Set(subjects.flatMap(({ targetObject: one }) => (isOfType(one, 'workload') ? one.identity : [])))
      .size,
    lines: lines.filter(({ key, rollout }) => rollout > 0n && !withheld.has(key)),
    withheld: [...withheld].map(([key, own]) => ({
      key,
      containers: [...new Set(own.map(({ container }) => container))],
    })),
    ranges: titlesOf(predictions.filter(takesDefaults).flatMap(({ policy }) => policy.limitRanges)),
    quotas: titlesOf(predictions.flatMap(({ policy }) => policy.quotas)),
    hasEstimates: predictions.some(isEstimate),
    doubts: subjects.flatMap((subject) => {
      const reason = doubtAbout(quota, subject.prediction, autoscalersOf(subject));
      return reason ? [{ name: titleOf(subject.prediction.object), reason }] : [];
    }),
    notCounted: gaps.filter(
      (gap) =>
        (!gap.target || targets.includes(gap.target)) && (gap.namespace ?? namespace) === (namespace ?? gap.namespace),
    ),
  };
}

function keysFor(predictions: readonly Prediction[]): string[] {
  const requested = inUsualOrder([
    ...COMPUTE,
    ...predictions.flatMap(({ admission }) => [...(admission?.requests.keys() ?? [])]),
  ]);
  return [
    'pods',
    ...requested.map((resource) => `requests.${resource}`),
    ...COMPUTE.map((resource) => `limits.${resource}`),
    'persistentvolumeclaims',
    'requests.storage',
  ];
}

/** One that allows an unknown amount of each key, to see what would be charged to it. */
function quotaOver(neighbour: KubernetesObject, keys: readonly string[]): ResourceQuota {
  const hard = new Map(keys.map((key) => [key, { origin: neighbour.origin, text: '', quantity: undefined }]));
  return { ...neighbour, type: 'quota', hard, scopes: [], used: new Map() };
}

function chargesOf(
  quota: ResourceQuota,
  prediction: Prediction,
  autoscalers: readonly VerticalAutoscaler[],
): QuotaNeeds['lines'] {
  if (prediction.adopted) return [];
  // A DaemonSet on nodes that are not known is counted for one.
  const usual = prediction.replicas ?? 1;
  const most = Math.max(usual, podRangeOf(prediction).most);
  const surge = rolloutOf({ ...prediction, replicas: most })?.surge ?? 0;
  const grown = autoscalers.map((autoscaler) => atMaximumOf(autoscaler, prediction));
  return [prediction, ...grown].flatMap((one) =>
    demandsOn(quota, one).map((demand) => ({
      key: demand.key,
      steady: one === prediction ? demanded(demand, usual).nanos : 0n,
      autoscaled: demanded(demand, most).nanos,
      rollout: demanded(demand, most + surge).nanos,
    })),
  );
}

function atMaximumOf(autoscaler: VerticalAutoscaler, prediction: Prediction): Prediction {
  const { admission, policy } = prediction;
  if (!admission) return prediction;
  const pod = COMPUTE.reduce(
    (spec, resource) =>
      withResized(
        spec,
        resource,
        resizedIn(spec, { autoscaler, bound: 'maxAllowed', resource, ranges: policy.limitRanges }),
      ),
    admission.pod,
  );
  return predictWith(prediction, pod);
}

function takesDefaults({ admission }: Prediction): boolean {
  return (admission?.pod.containers ?? []).some(({ resources: { requests, limits } }) =>
    [...requests.values(), ...limits.values()].some(({ via }) => via === 'limit-range'),
  );
}

function doubtAbout(
  quota: ResourceQuota,
  prediction: Prediction,
  autoscalers: readonly VerticalAutoscaler[],
): string | undefined {
  const { object, admission, replicas } = prediction;
  if (object.type === 'workload' && !admission) return 'its pod template is not in view';
  if (object.type === 'workload' && !prediction.successor && replicas === 0 && podRangeOf(prediction).most === 0)
    return 'it runs no pods at present, and gets no room';
  if (replicas === undefined)
    return isDaemonSet(object)
      ? 'it is counted for one node, since none are known'
      : 'it is counted for one pod, since their number is not known';
  if (!podRangeOf(prediction).exact) return "its autoscaler's maximum is not known";
  if (demandsOn(quota, prediction).some(({ once, each }) => !once.exact || !each.exact))
    return 'some of its values cannot be read';
  const unbounded = autoscalers.find((autoscaler) =>
    admission?.pod.containers.some((container) =>
      COMPUTE.some((resource) => policyFor(autoscaler, container, resource)?.maxAllowed.has(resource) === false),
    ),
  );
  return unbounded && `${titleOf(unbounded)} may raise its requests, and has no maxAllowed`;
}
