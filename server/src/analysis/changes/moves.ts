// Whether two objects in different places are one that has moved.
import { groupBy, isDeepEqual } from '../../base/collections';
import { sourcesOf } from '../../targets/policy/effective-policy';
import type { TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { isHiddenFrom } from './blind-spots';

export interface Sides {
  readonly before: AnalysisContext;
  readonly after: AnalysisContext;
}

/** A folder is only the name of an environment for want of a better one. What Argo CD or Flux names is a cluster. */
export function mayHaveMoved(sides: Sides, earlier: TargetObject, later: TargetObject): boolean {
  const { before, after } = sides;
  const kinds = [earlier, later].map(({ binding }) => binding.target.kind);
  const isOnlyIn = (other: AnalysisContext, { binding: { target } }: TargetObject): boolean =>
    target.kind === 'plain' || target.kind === 'listed' || !other.workspace.objects.targets.get(target.id);
  return (
    (earlier.namespace === later.namespace || earlier.isNamespaceGuessed || later.isNamespaceGuessed) &&
    !kinds.includes('deployed') &&
    !kinds.every((kind) => kind === 'configured') &&
    (kinds[0] === 'listed') === (kinds[1] === 'listed') &&
    isOnlyIn(after, earlier) &&
    isOnlyIn(before, later) &&
    !(kinds.every((kind) => kind === 'plain') && areApart(sides, earlier, later)) &&
    !isHiddenFrom(after, before, earlier) &&
    !isHiddenFrom(before, after, later)
  );
}

/** Two plain folders are different places, as dev and prod are, if they define the same object or meet different policy. */
function areApart({ before, after }: Sides, earlier: TargetObject, later: TargetObject): boolean {
  if (earlier.binding.folder === later.binding.folder) return false;
  const byFolder = before.once(workloadsByFolder, undefined);
  const [here, there] = [earlier, later].map(({ binding }) => byFolder.get(binding.folder) ?? []);
  const theirs = new Set(there?.map(({ identity }) => identity));
  // A file of policy that has itself moved says nothing.
  const lastingPolicyOf = ({ capacity }: AnalysisContext, object: TargetObject): string[] => {
    const files = capacity
      .subjectsOf(object)
      .flatMap(({ effectivePolicy }) => sourcesOf(effectivePolicy).map(({ binding }) => binding.source));
    const isLasting = (path: string): boolean =>
      path !== object.binding.source && [before, after].every(({ workspace }) => workspace.files.get(path));
    return [...new Set(files)].filter(isLasting).sort();
  };
  return (
    here?.some(({ identity }) => theirs.has(identity)) === true ||
    !isDeepEqual(lastingPolicyOf(before, earlier), lastingPolicyOf(after, later))
  );
}

/** Any folder may define a Namespace or the like, so only workloads count. */
function workloadsByFolder({ workspace }: AnalysisContext): Map<string, TargetObject[]> {
  const objects = workspace.files.values().flatMap((file) => file.objects.flat());
  return groupBy(
    objects.filter(({ object }) => object.type === 'workload'),
    ({ binding }) => binding.folder,
  );
}
