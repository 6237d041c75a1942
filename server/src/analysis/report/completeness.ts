// Whether a total in the report holds everything, or is only a lower bound.
import { groupBy } from '../../base/collections';
import type { Target, TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { isComplete, uncountedIn, type Uncounted } from '../rendering/not-counted';
import { prospectsOf } from '../rendering/prospects';

interface Unrendered {
  readonly folders: ReadonlySet<string>;
  /** Undefined stands for any namespace. */
  readonly namespaces: ReadonlySet<string | undefined>;
  /** One of them has Argo CD or Flux objects in its sources, which may deploy to any environment. */
  readonly mayDeploy: boolean;
}

/** For the namespace of an object. `hasWorkloads` is false where only policy was counted. */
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
      // The bases of a kustomization are listed apart, and only its render puts them together.
      return hasWorkloads && !unrendered.folders.has(target.folder);
    case 'plain':
      // A quota in a plain file also governs what is rendered into its namespace.
      return hasWorkloads || !(unrendered.namespaces.has(undefined) || unrendered.namespaces.has(object.namespace));
    default:
      return target.kind === 'rendered' || !unrendered.mayDeploy;
  }
}

/** By the root of the project. */
function summarizeUnrendered(context: AnalysisContext): Map<string, Unrendered> {
  const summarize = (all: readonly Uncounted[]): Unrendered => ({
    folders: new Set(all.flatMap(({ renderable }) => renderable?.folder ?? [])),
    namespaces: new Set(all.map(({ namespace }) => namespace)),
    mayDeploy: all.some(({ renderable }) => renderable && prospectsOf(context, renderable).deployers),
  });
  const unrendered = uncountedIn(context).filter(({ renderable, isPartial }) => renderable && !isPartial);
  return new Map(
    [...groupBy(unrendered, ({ projectRoot }) => projectRoot)].map(([root, all]) => [root, summarize(all)]),
  );
}
