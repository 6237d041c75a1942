import { compareText, groupBy, uniqueBy } from '../../base/collections';
import {
  NOTHING,
  plus,
  times,
  UNKNOWN_TOTAL,
  type Side,
  type Total,
  type Totals,
} from '../../kubernetes/objects/amount';
import { isCapped } from '../../kubernetes/objects/pod';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import type { Prediction } from '../../kubernetes/predict';
import type { AnalysisContext } from '../context';
import { isComplete } from '../rendering/not-counted';
import type { NamespaceEntry, ReportModel } from '../report-model';
import type { Survey } from './survey';

/** One entry for each namespace that has workloads or a quota, or lacks something that is deployed to it. */
export function namespaceEntries(
  context: AnalysisContext,
  { workloads, quotas }: Survey,
  notCounted: ReportModel['notCounted'],
): NamespaceEntry[] {
  const members = [
    ...workloads.map(({ subject, listedUnder }) => {
      const { binding, namespace } = subject.targetObject;
      return { target: listedUnder, namespace, subject, isComplete: isComplete(context, binding.target, namespace) };
    }),
    ...quotas.map(
      ({
        use: {
          quota: { namespace },
          target,
        },
        listedUnder,
      }) => ({
        target: listedUnder,
        namespace,
        subject: undefined,
        isComplete: isComplete(context, target, namespace),
      }),
    ),
    ...notCounted.flatMap(({ target, namespace }) =>
      target && namespace ? [{ target, namespace, subject: undefined, isComplete: false }] : [],
    ),
  ];
  const entries = [...groupBy(members, ({ target, namespace }) => `${target.id}\n${namespace ?? ''}`).values()].map(
    (own) => {
      // An object that is defined twice counts once.
      const predictions = uniqueBy(
        own.flatMap(({ subject }) => subject ?? []),
        ({ targetObject, prediction }) => `${targetObject.identity}\0${prediction.podSet?.name ?? ''}`,
      )
        .map(({ prediction }) => prediction)
        .filter(
          ({ object, replicas }) =>
            !object.uncharged && replicas !== 0 && !(object.type === 'workload' && object.shape === 'template'),
        );
      return {
        target: own[0].target,
        namespace: own[0].namespace,
        isComplete: own.every((one) => one.isComplete),
        pods: predictions.some(({ replicas }) => replicas === undefined)
          ? undefined
          : predictions.reduce((sum, { replicas = 0 }) => sum + replicas, 0),
        requests: sumOf(predictions, 'requests'),
        limits: sumOf(predictions, 'limits'),
      };
    },
  );
  return entries.sort(
    (left, right) =>
      compareText(left.target.title, right.target.title) || compareText(left.namespace ?? '', right.namespace ?? ''),
  );
}

function sumOf(predictions: readonly Prediction[], side: Side): Totals {
  const totalOf = ({ admission, replicas, leastReplicas }: Prediction, resource: string): Total => {
    if (!admission) return UNKNOWN_TOTAL;
    const total = times(admission[side].get(resource) ?? NOTHING, replicas ?? leastReplicas);
    const isOpen = side === 'limits' ? !isCapped(admission.pod, resource) : false;
    return isOpen || (replicas === undefined && admission[side].has(resource)) ? { ...total, exact: false } : total;
  };
  return new Map(
    COMPUTE.map((resource) => [resource, predictions.reduce((sum, one) => plus(sum, totalOf(one, resource)), NOTHING)]),
  );
}
