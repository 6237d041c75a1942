// An object that is on one side only may yet exist on the other, in something that could not be counted there.
import { groupByEach } from '../../base/collections';
import type { RenderId } from '../../kubernetes/objects/origin';
import type { Deployment } from '../../render/deployment';
import type { Renderable } from '../../render/renderer';
import { targetName } from '../../targets/target-names';
import type { TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { uncountedIn, type Uncounted } from '../rendering/not-counted';
import { isWritten } from '../rendering/producers';
import { activeRendersOf, manifestsOf } from '../workspace/workspace';

/** Whether `other` may have an object of `own` without knowing of it. */
export function isHiddenFrom(other: AnalysisContext, own: AnalysisContext, object: TargetObject): boolean {
  const { source, target } = object.binding;
  // A chart's default values may fail to render without that being listed as not counted.
  const renderable = other.workspace.layout.renderables.get(source as RenderId);
  return (
    (renderable?.mayFail === true && !other.workspace.renders.get(source)?.isActive) ||
    isCutOff(other, own, source, target.name) ||
    own.once(strangeGapsIn, other).some((gap) => mayHold(gap, other, object))
  );
}

/** Whether something that leads to a file or a render of `own` is not counted in `other`. */
function isCutOff(other: AnalysisContext, own: AnalysisContext, source: string, environment?: string): boolean {
  const { keys, files } = lineageOf(own, source, environment);
  const gaps = other.once(gapsByKey, undefined);
  // A part that is missing on both sides hides nothing of the rest.
  const isShared = (key: string, { gap, isPartial }: Uncounted): boolean =>
    isPartial && (own.once(gapsByKey, undefined).get(key) ?? []).some((one) => one.gap.reason === gap.reason);
  return (
    keys.some((key) => gaps.get(key)?.some((gap) => !isShared(key, gap))) ||
    files.some((path) => faultsIn(other, path).some((text) => !faultsIn(own, path).includes(text)))
  );
}

/**
 * Whether an object is only what a chart, a base or a file is judged as while nothing deploys it, or while what does
 * cannot be followed. On the other side something does, so to come or go like this is no change of capacity.
 */
export function isStandIn(
  other: AnalysisContext,
  own: AnalysisContext,
  { binding: { source, target } }: TargetObject,
): boolean {
  const { layout } = other.workspace;
  const renderable = own.workspace.renders.get(source)?.renderable;
  if (target.kind === 'listed') return activeRendersOf(other.workspace, source).length > 0;
  if (target.kind === 'plain')
    return layout.placementsOf(source).length > 0 || layout.withSource(source).some(isWritten);
  if (!renderable || isWritten(renderable) || layout.renderables.has(renderable.id)) return false;
  const readers = layout.withSource(renderable.file);
  // What a values file's name suggests is taken for real, unless its deployer is only out of sight.
  return renderable.deployment
    ? readers.some((reader) => isWritten(reader) && isCutOff(own, other, reader.id))
    : readers.length > 0;
}

/** Whether the baseline has counted a target that is not counted now. */
export function wasCounted(before: AnalysisContext, uncounted: Uncounted): boolean {
  const [planned, gaps] = [before.once(listPlannedKeys, undefined), before.once(gapsByKey, undefined)];
  const keys = keysOf(uncounted);
  return (
    keys.some((key) => planned.has(key)) &&
    keys.every((key) => gaps.get(key)?.every(({ isPartial }) => isPartial) ?? true)
  );
}

/** All that leads to an object: its render or its file, what deploys that, and so on. */
function lineageOf(
  { workspace: { renders, layout } }: AnalysisContext,
  start: string,
  environment: string | undefined,
): { keys: string[]; files: string[] } {
  const [keys, files, sources]: [string[], string[], Set<string>] = [[], [], new Set([start])];
  for (const source of sources) {
    const renderable = renders.get(source)?.renderable;
    const placements = layout.placementsOf(source);
    const own = source === start ? placements.filter((one) => one.environment === environment) : placements;
    if (!renderable) files.push(source);
    for (const deployment of renderable ? [renderable.deployment] : own) {
      keys.push(...keysOf({ renderable, deployment }));
      if (deployment?.by) sources.add(deployment.by.address.render ?? deployment.by.address.file);
    }
  }
  return { keys, files };
}

/** A render's id changes with its folder, and so with the version of a fetched chart. Its deployer stays. */
function keysOf({
  renderable,
  deployment,
}: {
  renderable?: Renderable | undefined;
  deployment: Deployment | undefined;
}): string[] {
  const { by, environment, namespace } = deployment ?? {};
  return [
    ...(renderable ? [renderable.id] : []),
    ...(renderable?.configured ? [`${renderable.configured.file}\0${renderable.configured.name}`] : []),
    ...(by ? [[by.kind, by.name, environment, namespace].join('\0')] : []),
  ];
}

function gapsByKey(context: AnalysisContext): Map<string, Uncounted[]> {
  return groupByEach(uncountedIn(context), keysOf);
}

/** The text of each document that could not be read. */
function faultsIn({ workspace }: AnalysisContext, path: string): string[] {
  const file = workspace.files.get(path);
  return file?.refusal ? [''] : manifestsOf(file).flatMap(({ fault, text }) => (fault ? text : []));
}

/** The gaps of the other side that are of nothing which this side knows, such as a release that has replaced some plain files. */
function strangeGapsIn(own: AnalysisContext, other: AnalysisContext): Uncounted[] {
  const gaps = uncountedIn(other).filter(({ gap }) => gap.cause !== 'pending');
  return gaps.filter((gap) => !keysOf(gap).some((key) => own.once(listPlannedKeys, undefined).has(key)));
}

function listPlannedKeys({ workspace: { layout } }: AnalysisContext): Set<string> {
  const { renderables, placements, omissions } = layout.plan;
  return new Set([
    ...renderables.flatMap((renderable) => keysOf({ renderable, deployment: renderable.deployment })),
    ...[...[...placements.values()].flat().map((deployment) => ({ deployment })), ...omissions].flatMap(keysOf),
  ]);
}

function mayHold(
  gap: Uncounted,
  { workspace }: AnalysisContext,
  { binding: { target }, namespace }: TargetObject,
): boolean {
  const hasMoved = target.kind === 'plain' || (target.kind === 'rendered' && !workspace.objects.targets.get(target.id));
  const isThere = (gap.environment ?? targetName(target)) === targetName(target) || (hasMoved && !gap.deployment);
  return isThere && (gap.namespace ?? namespace) === (namespace ?? gap.namespace);
}
