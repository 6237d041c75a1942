// Decides whether two objects with different locations or names are one object that was moved or renamed.
import { groupBy, isDeepEqual } from '../../base/collections';
import { sourcesOf } from '../../targets/policy/effective-policy';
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
 * for an environment, so it may change. An environment that a deployer names is a cluster, so it may not.
 */
export function mayHaveMoved(sides: Sides, earlier: TargetObject, later: TargetObject): boolean {
  const { before, after } = sides;
  const kinds = [earlier, later].map(({ binding }) => binding.target.kind);
  const isOnlyIn = (otherSide: AnalysisContext, { binding: { target } }: TargetObject): boolean =>
    target.kind === 'plain' || target.kind === 'listed' || !otherSide.workspace.objects.targets.get(target.id);
  return (
    (earlier.namespace === later.namespace || earlier.isNamespaceGuessed || later.isNamespaceGuessed) &&
    !kinds.includes('deployed') &&
    !kinds.every((kind) => kind === 'configured') &&
    (kinds[0] === 'listed') === (kinds[1] === 'listed') &&
    isOnlyIn(after, earlier) &&
    isOnlyIn(before, later) &&
    !(kinds.every((kind) => kind === 'plain') && areSeparateEnvironments(sides, earlier, later)) &&
    !isHiddenFrom(after, before, earlier) &&
    !isHiddenFrom(before, after, later)
  );
}

/**
 * Whether two plain folders are separate environments, like dev and prod: they define the same workload, or different
 * policy applies to them.
 */
function areSeparateEnvironments({ before, after }: Sides, earlier: TargetObject, later: TargetObject): boolean {
  if (earlier.binding.folder === later.binding.folder) return false;
  const byFolder = before.once(groupWorkloadsByFolder, undefined);
  const [earlierWorkloads, laterWorkloads] = [earlier, later].map(({ binding }) => byFolder.get(binding.folder) ?? []);
  const laterIdentities = new Set(laterWorkloads?.map(({ identity }) => identity));
  // Only policy files that exist on both sides are compared, because a file that has itself moved proves nothing.
  const listPolicyFiles = ({ capacity }: AnalysisContext, object: TargetObject): string[] => {
    const files = capacity
      .subjectsOf(object)
      .flatMap(({ effectivePolicy }) => sourcesOf(effectivePolicy).map(({ binding }) => binding.source));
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
  return groupBy(
    objects.filter(({ object }) => object.type === 'workload'),
    ({ binding }) => binding.folder,
  );
}
