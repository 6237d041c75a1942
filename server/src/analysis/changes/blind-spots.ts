// A comparison has two sides: the baseline and the workspace. An object found on only one side may still exist on the
// other, inside a gap (a target that could not be counted). Here `side` has the object, and `otherSide` lacks it.
import { groupByEach } from '../../base/collections';
import type { RenderId } from '../../kubernetes/objects/origin';
import { describeTarget, type TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { getUncounted, type Uncounted } from '../rendering/not-counted';
import { isExplicitlyDeployed } from '../rendering/order';
import { listActiveRenders, listManifests } from '../workspace/workspace';

type SideContext = AnalysisContext;

/** Whether an object of `side` may also exist on `otherSide`, inside something that is not counted there. */
export function isHiddenFrom(otherSide: SideContext, side: SideContext, object: TargetObject): boolean {
  const { source, target } = object.binding;
  // A chart may fail to render with its default values, and that failure is not listed as a gap.
  const renderable = otherSide.workspace.layout.renderables.get(source as RenderId);
  return (
    (renderable?.mayFail === true && !otherSide.workspace.renders.get(source)?.isActive) ||
    isSourceUncounted(otherSide, side, source, target.name) ||
    side.once(listUnmatchedGaps, otherSide).some((gap) => mayContain(gap, otherSide, object))
  );
}

/** Whether a render, file or deployer that produces `source` on `side` is not counted on `otherSide`. */
function isSourceUncounted(otherSide: SideContext, side: SideContext, source: string, environment?: string): boolean {
  const { keys, files } = traceLineage(side, source, environment);
  const [gaps, sideGaps] = [otherSide.once(indexGaps, undefined), side.once(indexGaps, undefined)];
  // A partial gap that exists on both sides does not hide the rest of its target.
  const isOnBothSides = (key: string, { gap, isPartial }: Uncounted): boolean =>
    isPartial && !!sideGaps.get(key)?.some((uncounted) => uncounted.gap.reason === gap.reason);
  return (
    keys.some((key) => gaps.get(key)?.some((gap) => !isOnBothSides(key, gap))) ||
    files.some((path) =>
      listBrokenDocuments(otherSide, path).some((text) => !listBrokenDocuments(side, path).includes(text)),
    )
  );
}

/**
 * Whether an object is only a fallback: a chart, base or file that is checked on its own because nothing deploys it, or
 * because its deployer cannot be followed. If the other side deploys the same source, the appearance or disappearance
 * of the fallback is not a change in capacity.
 */
export function isFallback(otherSide: SideContext, side: SideContext, { binding }: TargetObject): boolean {
  const { source, target } = binding;
  const { layout } = otherSide.workspace;
  const renderable = side.workspace.renders.get(source)?.renderable;
  if (target.kind === 'listed') return listActiveRenders(otherSide.workspace, source).length > 0;
  if (target.kind === 'plain')
    return layout.getPlacements(source).length > 0 || layout.listRendersWithSource(source).some(isExplicitlyDeployed);
  if (!renderable || isExplicitlyDeployed(renderable) || layout.renderables.has(renderable.id)) return false;
  const readers = layout.listRendersWithSource(renderable.file);
  // A release that is assumed from a values file's name counts as real, unless its deployer is merely not counted.
  return renderable.deployment
    ? readers.some((reader) => isExplicitlyDeployed(reader) && isSourceUncounted(side, otherSide, reader.id))
    : readers.length > 0;
}

/** Whether a target that is not counted now was counted in the baseline. */
export function wasCounted(before: AnalysisContext, uncounted: Uncounted): boolean {
  const [plannedKeys, gaps] = [before.once(listPlannedKeys, undefined), before.once(indexGaps, undefined)];
  const keys = listTargetKeys(uncounted);
  return (
    keys.some((key) => plannedKeys.has(key)) &&
    keys.every((key) => gaps.get(key)?.every(({ isPartial }) => isPartial) ?? true)
  );
}

/** Lists everything that produces a source, as keys and files: its render or file, the deployer of that, and so on. */
function traceLineage(side: SideContext, start: string, environment?: string): Record<'keys' | 'files', string[]> {
  const { renders, layout } = side.workspace;
  const [keys, files, sources]: [string[], string[], Set<string>] = [[], [], new Set([start])];
  for (const source of sources) {
    const renderable = renders.get(source)?.renderable;
    const placements = layout.getPlacements(source);
    const followed = placements.filter((placement) => source !== start || placement.environment === environment);
    if (!renderable) files.push(source);
    for (const deployment of renderable ? [renderable.deployment] : followed) {
      keys.push(...listTargetKeys({ renderable, deployment }));
      if (deployment?.by) sources.add(deployment.by.address.render ?? deployment.by.address.file);
    }
  }
  return { keys, files };
}

/** A target has several keys, because a render's id changes with its folder and so with a fetched chart's version. */
function listTargetKeys({ renderable, deployment }: Partial<Pick<Uncounted, 'renderable' | 'deployment'>>): string[] {
  const { by, environment, namespace } = deployment ?? {};
  return [
    ...(renderable ? [renderable.id] : []),
    ...(renderable?.configured ? [`${renderable.configured.file}\0${renderable.configured.name}`] : []),
    ...(by ? [[by.kind, by.name, environment, namespace].join('\0')] : []),
  ];
}

function indexGaps(context: AnalysisContext): Map<string, Uncounted[]> {
  return groupByEach(getUncounted(context), listTargetKeys);
}

/** Returns the text of each document in a file that could not be read. */
function listBrokenDocuments({ workspace }: AnalysisContext, path: string): string[] {
  const file = workspace.files.get(path);
  return file?.unreadableReason
    ? ['']
    : listManifests(file).flatMap(({ syntaxError, text }) => (syntaxError ? text : []));
}

/** Lists the gaps of `otherSide` that match no target of `side`, such as a release that replaced plain files. */
function listUnmatchedGaps(side: SideContext, otherSide: SideContext): Uncounted[] {
  const gaps = getUncounted(otherSide).filter(({ gap }) => gap.cause !== 'pending');
  return gaps.filter((gap) => !listTargetKeys(gap).some((key) => side.once(listPlannedKeys, undefined).has(key)));
}

function listPlannedKeys({ workspace: { layout } }: AnalysisContext): Set<string> {
  const { renderables, placements, gaps } = layout.plan;
  return new Set([
    ...renderables.flatMap((renderable) => listTargetKeys({ renderable, deployment: renderable.deployment })),
    ...[...[...placements.values()].flat().map((deployment) => ({ deployment })), ...gaps].flatMap(listTargetKeys),
  ]);
}

/** Whether a gap is in the environment and namespace of an object, and so may contain it. */
function mayContain(gap: Uncounted, { workspace }: SideContext, { binding, namespace }: TargetObject): boolean {
  const { target } = binding;
  // An object from a plain file, or from a target that the gap's side lacks, may be in any gap without a deployment.
  const mayHaveMoved =
    target.kind === 'plain' || (target.kind === 'rendered' && !workspace.objects.targets.get(target.id));
  const isSameEnvironment =
    (gap.environment ?? describeTarget(target)) === describeTarget(target) || (mayHaveMoved && !gap.deployment);
  // An unknown namespace matches any namespace.
  return isSameEnvironment && (gap.namespace ?? namespace) === (namespace ?? gap.namespace);
}
