import { compareText, groupBy } from '../../base/collections';
import type { AnalysisContext } from '../context';
import type { EnvironmentEntry, NamespaceEntry, ReportTarget } from '../report-model';
import type { Summed } from './census';
import { isTotalComplete } from './completeness';
import { sumOf } from './sums';
import type { Survey } from './survey';

/** One entry for each namespace that has workloads, claims or a quota, or lacks something that is deployed to it. */
export function namespaceEntries(
  context: AnalysisContext,
  members: readonly Summed[],
  { quotas, notCounted }: Pick<Survey, 'quotas' | 'notCounted'>,
): NamespaceEntry[] {
  const withWorkloads = new Set(members.map(({ listedUnder }) => listedUnder));
  const signs = [
    ...members.map(({ subject: { targetObject }, listedUnder, sum, isRepeat, exceedsCounted }) => ({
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
  return [...groupBy(signs, ({ target, namespace }) => `${target.id}\n${namespace ?? ''}`).values()]
    .map((own) => ({
      target: own[0].target,
      namespace: own[0].namespace,
      isComplete: own.every((one) => one.isComplete),
      ...sumOf(own.flatMap(({ sums }) => sums)),
    }))
    .sort(
      (left, right) =>
        compareText(left.target.title, right.target.title) || compareText(left.namespace ?? '', right.namespace ?? ''),
    );
}

export function environmentEntries(
  targets: readonly ReportTarget[],
  namespaces: readonly NamespaceEntry[],
  { notCounted }: Pick<Survey, 'notCounted'>,
): EnvironmentEntry[] {
  const byTarget = groupBy(namespaces, ({ target }) => target);
  const lacking = new Set(notCounted.map(({ target }) => target));
  return targets.map((target) => {
    const own = byTarget.get(target) ?? [];
    return { target, isComplete: !lacking.has(target) && own.every((one) => one.isComplete), ...sumOf(own) };
  });
}
