// An object that is on one side only may yet exist on the other, in something that could not be counted there.
import { groupByEach } from '../../base/collections';
import type { Deployment } from '../../render/deployment';
import type { Renderable } from '../../render/renderer';
import { targetName } from '../../targets/target-names';
import type { TargetObject } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { uncountedIn, type Uncounted } from '../rendering/not-counted';

/** Whether `other` may have an object of `own` without knowing of it. */
export function isHiddenFrom(other: AnalysisContext, own: AnalysisContext, object: TargetObject): boolean {
  const { keys, files } = lineageOf(own, object);
  const gaps = other.once(gapsByKey, undefined);
  // A part that is missing on both sides hides nothing of the rest.
  const isShared = (key: string, { gap, isPartial }: Uncounted): boolean =>
    isPartial && (own.once(gapsByKey, undefined).get(key) ?? []).some((one) => one.gap.reason === gap.reason);
  return (
    keys.some((key) => gaps.get(key)?.some((gap) => !isShared(key, gap))) ||
    files.some((path) => faultsIn(other, path) > faultsIn(own, path)) ||
    own.once(strangeGapsIn, other).some((gap) => mayHold(gap, other, object))
  );
}

/** What a chart or a base is judged as by itself, while what deploys it cannot be followed. */
export function standsInFor(
  hidden: ReadonlySet<string>,
  { workspace }: AnalysisContext,
  { binding }: TargetObject,
): boolean {
  const renderable = workspace.renders.get(binding.source)?.renderable;
  const isDeployed = renderable ? (renderable.configured ?? renderable.deployment?.by) : binding.target.name;
  return !isDeployed && hidden.has(renderable?.file ?? binding.source);
}

/** The files that an object is made from. */
export function sourceFilesOf(
  { workspace }: AnalysisContext,
  { binding: { source } }: TargetObject,
): readonly string[] {
  const renderable = workspace.renders.get(source)?.renderable;
  return renderable ? [renderable.file, ...renderable.sources.files] : [source];
}

/** All that leads to an object: its render or its file, what deploys that, and so on. */
function lineageOf(
  { workspace: { renders, layout } }: AnalysisContext,
  { binding }: TargetObject,
): { keys: string[]; files: string[] } {
  const [keys, files, sources]: [string[], string[], Set<string>] = [[], [], new Set([binding.source])];
  for (const source of sources) {
    const renderable = renders.get(source)?.renderable;
    const placements = layout.placementsOf(source);
    const own =
      source === binding.source
        ? placements.filter(({ environment }) => environment === binding.target.name)
        : placements;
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

function faultsIn({ workspace }: AnalysisContext, path: string): number {
  const file = workspace.files.get(path);
  return file?.refusal ? Infinity : (file?.source.manifests.filter(({ manifest }) => manifest.fault).length ?? 0);
}

/** The gaps of the other side that are of nothing which this side knows, such as a release that has replaced some plain files. */
function strangeGapsIn({ workspace: { layout } }: AnalysisContext, other: AnalysisContext): Uncounted[] {
  const { renderables, placements, omissions } = layout.plan;
  const gaps = uncountedIn(other).filter(({ gap }) => gap.cause !== 'pending');
  if (gaps.length === 0) return [];
  const known = new Set([
    ...renderables.flatMap((renderable) => keysOf({ renderable, deployment: renderable.deployment })),
    ...[...[...placements.values()].flat().map((deployment) => ({ deployment })), ...omissions].flatMap(keysOf),
  ]);
  return gaps.filter((gap) => !keysOf(gap).some((key) => known.has(key)));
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
