// Lists the releases whose charts are not fetched, with the `resources` blocks that their values hold.
import { groupByEach, uniqueBy } from '../../base/collections';
import { isSameOrigin, type Origin } from '../../kubernetes/objects/origin';
import { SIDES } from '../../kubernetes/objects/amount';
import type { Manifest } from '../../manifest/manifest';
import type { UnfetchedValues, WrittenBlock, WrittenValues } from '../../render/release-values';
import { getHomeFile } from '../../render/renderer';
import { readUnfetchedValues } from '../../render/renderers';
import { findNode } from '../../render/trace';
import { bindDeployed, bindRender } from '../../targets/bindings';
import type { TargetBinding } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { createAddressLookup, getFileView } from '../rendering/file-view';
import { getUncounted, type Uncounted } from '../rendering/not-counted';
import { getTracer } from '../rendering/tracing';
import type { UnfetchedBlock } from '../results';

export interface UnfetchedRelease {
  readonly uncounted: Uncounted;
  readonly values: UnfetchedValues;
  readonly bindings: readonly TargetBinding[];
}

export function listUnfetchedReleases(context: AnalysisContext): readonly UnfetchedRelease[] {
  return context.once(findReleases, undefined);
}

/** Returns the releases that take values from a file, or from the output of a render. */
export function listReleasesReading(context: AnalysisContext, source: string): readonly UnfetchedRelease[] {
  return context.once(indexBySource, undefined).get(source) ?? [];
}

export function getWrittenValues(context: AnalysisContext, release: UnfetchedRelease): WrittenValues {
  return context.once(readRelease, release);
}

/** Returns the blocks to which a document contributes an amount, also by way of an overlay or a ConfigMap. */
export function listUnfetchedBlocks(context: AnalysisContext, manifest: Manifest): UnfetchedBlock[] {
  if (listUnfetchedReleases(context).length === 0) return [];
  const sources = [manifest.file, ...context.workspace.layout.listDownstreamRenders(manifest.file).map(({ id }) => id)];
  const releases = new Set(sources.flatMap((source) => listReleasesReading(context, source)));
  return [...releases].flatMap((release) =>
    getWrittenValues(context, release).blocks.flatMap((block) => {
      const { kind, name, environment, gap } = release.uncounted;
      const { resources } = block;
      return listAnchors(context, block, manifest).map(({ path }) => ({
        path,
        release: `${kind} ${name}`,
        environment,
        gap,
        resources,
      }));
    }),
  );
}

/** Lists the places in a document that set a block's amounts: the block itself, or else a parameter or a JSON patch. */
function listAnchors(context: AnalysisContext, { resources, places }: WrittenBlock, manifest: Manifest): Origin[] {
  const traceToDocument = (origin: Origin): Origin[] => {
    const render = origin.document.render && context.workspace.renders.get(origin.document.render);
    const trace = render ? getTracer(context, render)(origin.document as Manifest, origin.path) : undefined;
    const traced = render ? (trace?.places ?? []) : [origin];
    return traced.filter((place) => place.document === manifest && findNode(place));
  };
  const blocks = places.flatMap(traceToDocument).filter((place) => findNode(place)?.kind === 'map');
  const amounts = SIDES.flatMap((side) => [...resources[side].values()]);
  const anchors = blocks.length > 0 ? blocks : amounts.flatMap(({ origin }) => traceToDocument(origin));
  return anchors.filter((place, index) => anchors.findIndex((other) => isSameOrigin(other, place)) === index);
}

function findReleases(context: AnalysisContext): UnfetchedRelease[] {
  const { projects } = context.workspace;
  const unfetched = getUncounted(context).filter(({ gap }) => gap.cause === 'unfetched');
  return uniqueBy(unfetched, (uncounted) => uncounted.renderable ?? uncounted).flatMap((uncounted) => {
    const { renderable, deployment } = uncounted;
    if (renderable) {
      const bindings = bindRender(renderable, projects.getProject(getHomeFile(renderable)));
      const releases = renderable.renderer.listUnfetchedValues?.(renderable, getFileView(context)) ?? [];
      return bindings.length > 0 ? releases.map((values) => ({ uncounted, values, bindings })) : [];
    }
    if (!deployment?.unfetchedValues) return [];
    const { home, unfetchedValues: values } = deployment;
    return [{ uncounted, values, bindings: bindDeployed(home, home, deployment, projects.getProject(home)) }];
  });
}

function indexBySource(context: AnalysisContext): Map<string, UnfetchedRelease[]> {
  return groupByEach(listUnfetchedReleases(context), ({ values: { values, parameters }, uncounted }) => {
    const given = [...values, ...parameters].flatMap((source) =>
      'file' in source
        ? source.file
        : [source, ...(source.sourceMap?.passed ?? [])].flatMap(
            ({ address }) => address?.render ?? address?.file ?? [],
          ),
    );
    const { renderable } = uncounted;
    return new Set([...given, ...(renderable?.renderer.findValuesSources?.(renderable).files ?? [])]);
  });
}

function readRelease(context: AnalysisContext, { values }: UnfetchedRelease): WrittenValues {
  const { getFile, memo } = getFileView(context);
  return readUnfetchedValues(values, { getFile, memo, resolveAddress: createAddressLookup(context.workspace) });
}
