// Decides whether two objects with different locations or names are one object that was moved or renamed.
import { groupBy, isDeepEqual, pairUp } from '../../base/collections';
import { isInside } from '../../base/paths';
import { getContainers, isLongRunning } from '../../kubernetes/objects/objects';
import type { Manifest } from '../../manifest/manifest';
import { RENDERERS } from '../../render/renderers';
import { listPolicySources } from '../../targets/policy/effective-policy';
import type { TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { isHiddenFrom } from './blind-spots';

/** The two workspaces of a comparison: the baseline and the current one. */
export interface Sides {
  readonly before: AnalysisContext;
  readonly after: AnalysisContext;
}

/**
 * Whether two objects in different targets may be one object whose files have moved. A folder is only a fallback name
 * for an environment, so it may change. An environment that a deployer (such as an Argo CD Application) names is a
 * cluster, so it may not.
 */
export function mayHaveMoved(sides: Sides, earlier: TargetObject, later: TargetObject): boolean {
  const { before, after } = sides;
  const targetKinds = [earlier, later].map(({ binding }) => binding.target.kind);
  // An object can only have left, or joined, a target that is just a set of files or that the other side lacks.
  const mayBeAbsentFrom = (otherSide: AnalysisContext, { binding: { target } }: TargetObject): boolean =>
    target.kind === 'plain' || target.kind === 'listed' || !otherSide.workspace.objects.targets.get(target.id);
  return (
    (earlier.namespace === later.namespace || earlier.isNamespaceGuessed || later.isNamespaceGuessed) &&
    !targetKinds.includes('deployed') &&
    !targetKinds.every((kind) => kind === 'configured') &&
    (targetKinds[0] === 'listed') === (targetKinds[1] === 'listed') &&
    mayBeAbsentFrom(after, earlier) &&
    mayBeAbsentFrom(before, later) &&
    !(targetKinds.every((kind) => kind === 'plain') && areSeparateEnvironments(sides, earlier, later)) &&
    !isHiddenFrom(after, before, earlier) &&
    !isHiddenFrom(before, after, later)
  );
}

/** Two plain folders are separate, like dev and prod, if they define the same workload or have different policy. */
function areSeparateEnvironments({ before, after }: Sides, earlier: TargetObject, later: TargetObject): boolean {
  if (earlier.binding.folder === later.binding.folder) return false;
  const byFolder = before.once(groupWorkloadsByFolder, undefined);
  const [earlierWorkloads, laterWorkloads] = [earlier, later].map(({ binding }) => byFolder.get(binding.folder) ?? []);
  const laterIdentities = new Set(laterWorkloads?.map(({ identity }) => identity));
  // Only policy files that exist on both sides are compared, because a file that has itself moved proves nothing.
  const listPolicyFiles = ({ capacity }: AnalysisContext, object: TargetObject): string[] => {
    const files = capacity
      .getSubjects(object)
      .flatMap(({ effectivePolicy }) => listPolicySources(effectivePolicy).map(({ binding }) => binding.source));
    const isOnBothSides = (path: string): boolean =>
      path !== object.binding.source && [before, after].every(({ workspace }) => workspace.files.get(path));
    return [...new Set(files)].filter(isOnBothSides).sort();
  };
  return (
    earlierWorkloads?.some(({ identity }) => laterIdentities.has(identity)) === true ||
    !isDeepEqual(listPolicyFiles(before, earlier), listPolicyFiles(after, later))
  );
}

/** Only workloads are grouped, because any folder may define a Namespace or a similar object. */
function groupWorkloadsByFolder({ workspace }: AnalysisContext): Map<string, TargetObject[]> {
  const objects = workspace.files.values().flatMap((file) => file.objects.flat());
  const workloads = objects.filter(({ object }) => object.type === 'workload');
  return groupBy(workloads, ({ binding }) => binding.folder);
}

/**
 * Whether two environment names are one environment whose folder of deployers has moved, and so changed its name. A
 * move to a sibling folder that already was an environment, such as from clusters/dev to clusters/prod, is a move to
 * another cluster.
 */
export function mayBeSameEnvironment({ before, after }: Sides, earlier?: string, later?: string): boolean {
  const [from, to] = [findEnvironmentFolder(before, earlier), findEnvironmentFolder(after, later)];
  if (from === undefined || to === undefined) return false;
  return findEnvironmentFolder(before, later) === undefined || isInside(from, to) || isInside(to, from);
}

function findEnvironmentFolder({ workspace }: AnalysisContext, name: string | undefined): string | undefined {
  const { environmentFolders } = workspace.layout.plan;
  return name !== undefined && Object.hasOwn(environmentFolders, name) ? environmentFolders[name] : undefined;
}

/** A Job cannot be updated, so charts put the image tag or a random suffix in its name. A CronJob keeps its name. */
export function isRenamedWithEachRun({ object }: TargetObject): boolean {
  return object.type === 'workload' && object.kind !== 'CronJob' && !isLongRunning(object);
}

/** Maps each later Job to an earlier one from the same environment, namespace and source (`toSourceKey`). */
export function pairRenamedJobs(
  earlier: readonly TargetObject[],
  later: readonly TargetObject[],
  toSourceKey: (job: TargetObject) => string,
): Map<TargetObject, TargetObject> {
  const toKey = (job: TargetObject, ...parts: (string | undefined)[]): string =>
    [toSourceKey(job), job.object.kind, ...parts].join('\0');
  const findTemplatePath = ({ object }: TargetObject): string | undefined =>
    RENDERERS.map((renderer) => renderer.findTemplateName?.((object.origin.document as Manifest).text)).find(Boolean);
  const listContainerNames = ({ object }: TargetObject): string[] => getContainers(object).map(({ name }) => name);
  return pairUp(earlier, later, [
    { keyOf: (job) => toKey(job, findTemplatePath(job), ...listContainerNames(job)) },
    { keyOf: (job) => toKey(job, findTemplatePath(job)), allows: (job) => findTemplatePath(job) !== undefined },
  ]);
}
