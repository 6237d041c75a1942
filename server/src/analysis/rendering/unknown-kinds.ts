// The custom resources that ask for resources in a way that nothing describes.
import { nameOrigin, operatorOf, type KubernetesObject } from '../../kubernetes/objects/objects';
import type { SourceDocument } from '../../kubernetes/objects/origin';
import type { Gap } from '../../render/gap';
import { compareObjects } from '../../targets/definitions';
import { targetName } from '../../targets/target-names';
import type { TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { locationOf } from '../diagnostics/locations';
import type { NotCounted } from '../results';
import { activeRendersOf } from '../workspace/workspace';

/** Undefined for an object that is counted whole. */
export function gapOfKind(object: KubernetesObject): Gap | undefined {
  const { uncountedBlock, origin } = object;
  if (!uncountedBlock) return undefined;
  const block = uncountedBlock.path.slice(origin.path.length).join('.');
  const fault = operatorOf(object) ? `nothing says which pods ${block} is for` : 'nothing says how many pods it makes';
  return { cause: 'unknown-kind', reason: `${fault}. Describe ${object.kind} under kinds in .kube-headroom.yaml` };
}

/** Those in some files, and in what is rendered from them. */
export function unknownKindsIn(
  context: AnalysisContext,
  paths: readonly string[],
): (NotCounted & { document: SourceDocument })[] {
  const { workspace } = context;
  const all = workspace.objects.uncounted.values().flat();
  if (all.length === 0) return [];
  const renders = paths.flatMap((path) => activeRendersOf(workspace, path));
  const sources = new Set([...paths, ...renders.map(({ renderable }) => renderable.id)]);
  const isShown = ({ binding: { source, target }, broken }: TargetObject): boolean =>
    !broken && sources.has(source) && (target.kind !== 'listed' || activeRendersOf(workspace, source).length === 0);
  return all
    .filter(isShown)
    .sort(compareObjects)
    .flatMap(({ object, binding, namespace }) => {
      const [location, gap] = [locationOf(context, { origin: nameOrigin(object) }), gapOfKind(object)];
      const { kind, name } = object;
      return location && gap
        ? [
            {
              location,
              kind,
              name,
              environment: targetName(binding.target),
              namespace,
              ...gap,
              document: object.origin.document,
            },
          ]
        : [];
    });
}
