import { compareText, groupBy } from '../../base/collections';
import type { AnalysisContext } from '../context';
import type { EnvironmentTotals, NamespaceTotals, ReportTarget } from '../report-model';
import type { Summed } from './census';
import { isTotalComplete } from './completeness';
import { sumOf } from './sums';
import type { WorkloadSelection } from './survey';

/** Returns the totals of each namespace that has a workload, a claim, a quota or something that is not counted. */
export function sumByNamespace(
  context: AnalysisContext,
  subjects: readonly Summed[],
  { quotas, notCounted }: Pick<WorkloadSelection, 'quotas' | 'notCounted'>,
): NamespaceTotals[] {
  const withWorkloads = new Set(subjects.map(({ listedUnder }) => listedUnder));
  const contributions = [
    ...subjects.map(({ subject: { targetObject }, listedUnder, sum, isRepeat, exceedsCounted }) => ({
      target: listedUnder,
      namespace: targetObject.namespace,
      sums: isRepeat ? [] : [sum],
      isComplete: !exceedsCounted && isTotalComplete(context, targetObject.binding.target, targetObject),
    })),
    ...quotas.map(({ use: { quota, target }, listedUnder }) => ({
      target: listedUnder,
      namespace: quota.namespace,
      sums: [],
      isComplete: isTotalComplete(context, target, quota, withWorkloads.has(listedUnder)),
    })),
    ...notCounted.flatMap(({ target, namespace }) =>
      target && namespace ? [{ target, namespace, sums: [], isComplete: false }] : [],
    ),
  ];
  return [...groupBy(contributions, ({ target, namespace }) => `${target.id}\n${namespace ?? ''}`).values()]
    .map((group) => ({
      target: group[0].target,
      namespace: group[0].namespace,
      isComplete: group.every((contribution) => contribution.isComplete),
      ...sumOf(group.flatMap(({ sums }) => sums)),
    }))
    .sort(
      (left, right) =>
        compareText(left.target.title, right.target.title) || compareText(left.namespace ?? '', right.namespace ?? ''),
    );
}

export function sumByEnvironment(
  targets: readonly ReportTarget[],
  namespaces: readonly NamespaceTotals[],
  { notCounted }: Pick<WorkloadSelection, 'notCounted'>,
): EnvironmentTotals[] {
  const byTarget = groupBy(namespaces, ({ target }) => target);
  const targetsWithGaps = new Set(notCounted.map(({ target }) => target));
  return targets.map((target) => {
    const targetNamespaces = byTarget.get(target) ?? [];
    return {
      target,
      isComplete: !targetsWithGaps.has(target) && targetNamespaces.every((namespace) => namespace.isComplete),
      ...sumOf(targetNamespaces),
    };
  });
}
