// The totals of each namespace and environment, and whether they are complete or only lower bounds.
import { compareText, groupBy } from '../../base/collections';
import { isLongRunning } from '../../kubernetes/objects/objects';
import type { Target, TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { getUncounted, isComplete, type Uncounted } from '../rendering/not-counted';
import { guessExpectedKinds } from '../rendering/order';
import type { EnvironmentTotals, NamespaceTotals, ReportTarget } from '../report-model';
import type { SummedSubject } from './admit-together';
import type { WorkloadSelection } from './selection';
import { addSums } from './sums';

/** Returns the totals of each namespace that has a workload, a PVC, a quota or something that is not counted. */
export function sumByNamespace(
  context: AnalysisContext,
  subjects: readonly SummedSubject[],
  { quotas, notCounted }: Pick<WorkloadSelection, 'quotas' | 'notCounted'>,
): NamespaceTotals[] {
  const withWorkloads = new Set(subjects.map(({ listedUnder }) => listedUnder));
  const contributions = [
    ...subjects.map(({ subject: { targetObject }, listedUnder, sum, isDuplicate, exceedsCounted }) => ({
      target: listedUnder,
      namespace: targetObject.namespace,
      sums: isDuplicate ? [] : [{ ...sum, isJob: !isLongRunning(targetObject.object) }],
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
    .map((group) => {
      const sums = group.flatMap((contribution) => contribution.sums);
      return {
        target: group[0].target,
        namespace: group[0].namespace,
        isComplete: group.every((contribution) => contribution.isComplete),
        ...addSums(sums),
        lasting: addSums(sums.filter(({ isJob }) => !isJob)),
        jobs: addSums(sums.filter(({ isJob }) => isJob)),
      };
    })
    .sort(
      (left, right) =>
        compareText(left.target.title, right.target.title) || compareText(left.namespace ?? '', right.namespace ?? ''),
    );
}

export function sumByEnvironment(
  targets: readonly ReportTarget[],
  namespaces: readonly NamespaceTotals[],
  notCounted: WorkloadSelection['notCounted'],
): EnvironmentTotals[] {
  const byTarget = groupBy(namespaces, ({ target }) => target);
  const targetsWithGaps = new Set(notCounted.map(({ target }) => target));
  return targets.map((target) => {
    const parts = byTarget.get(target) ?? [];
    const isComplete = !targetsWithGaps.has(target) && parts.every((part) => part.isComplete);
    const [lasting, jobs] = [addSums(parts.map((part) => part.lasting)), addSums(parts.map((part) => part.jobs))];
    return { target, isComplete, ...addSums(parts), lasting, jobs };
  });
}

/** A summary of one project's targets that could not be rendered. */
interface UnrenderedTargets {
  readonly folders: ReadonlySet<string>;
  /** Contains undefined if some target may deploy to any namespace. */
  readonly namespaces: ReadonlySet<string | undefined>;
  /** True if some target's sources contain deployers, such as HelmReleases, which may deploy to any environment. */
  readonly mayDeploy: boolean;
}

/** Whether the total of an object's namespace includes everything. `hasWorkloads` is false if it has only policy. */
export function isTotalComplete(
  context: AnalysisContext,
  target: Target,
  object: TargetObject,
  hasWorkloads = true,
): boolean {
  if (!isComplete(context, target, object)) return false;
  const unrendered = context.once(summarizeUnrendered, undefined).get(target.project.root);
  if (!unrendered) return true;
  switch (target.kind) {
    case 'listed':
      // The bases of an unrendered kustomization are listed separately, because only its render combines them.
      return hasWorkloads && !unrendered.folders.has(target.folder);
    case 'plain':
      // A quota in a plain file also governs what is rendered into its namespace.
      return hasWorkloads || !(unrendered.namespaces.has(undefined) || unrendered.namespaces.has(object.namespace));
    default:
      return target.kind === 'rendered' || !unrendered.mayDeploy;
  }
}

/** Returns the summaries by the root folder of their project. */
function summarizeUnrendered(context: AnalysisContext): Map<string, UnrenderedTargets> {
  const summarize = (targets: readonly Uncounted[]): UnrenderedTargets => ({
    folders: new Set(targets.flatMap(({ renderable }) => renderable?.folder ?? [])),
    namespaces: new Set(targets.map(({ namespace }) => namespace)),
    mayDeploy: targets.some(({ renderable }) => renderable && guessExpectedKinds(context, renderable).deployers),
  });
  const unrendered = getUncounted(context).filter(
    ({ renderable, isPartial, notDeployed }) => renderable && !isPartial && notDeployed !== 'example',
  );
  return new Map(
    [...groupBy(unrendered, ({ projectRoot }) => projectRoot)].map(([root, targets]) => [root, summarize(targets)]),
  );
}
