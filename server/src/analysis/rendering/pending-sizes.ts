// Works out which renders each size in a values file, a patch or a deployer is waiting for. This decides what is
// rendered first, and which hints are held back.
import { groupByEach } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import type { FieldPath } from '../../kubernetes/objects/origin';
import { locate } from '../../manifest/locate';
import type { Manifest } from '../../manifest/manifest';
import { findSizeFields, toMarkedId } from '../../render/markers';
import { listConfiguringDocuments, type Renderable } from '../../render/renderer';
import type { Tracer } from '../../render/trace';
import { getNode, type TreeNode } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import type { Location } from '../results';
import { createAddressLookup } from './file-view';
import { awaitsDeployers, listDeployerRenders, listPolicyRenders } from './order';
import { awaitsFirstRender } from './planned-renders';
import { getTracer } from './tracing';
import { suppliesSizes } from './value-flows';

/** Two renders and their marked runs can run side by side. A larger batch would delay the first hints. */
const BATCH_SIZE = 2;
/** The key of the renders that may affect any size in a file. */
const EVERY_SIZE = null;

interface PendingSize {
  readonly path: FieldPath;
  readonly renders: readonly Renderable[];
}

/** Returns the next batch of renders that the sizes on screen wait for. The sizes that need the fewest come first. */
export function* listVisibleRenders(context: AnalysisContext, visible: readonly Location[]): Task<Renderable[]> {
  const batch = new Set<Renderable>();
  for (const location of visible) {
    const sizes = yield* listPendingSizesIn(context, location);
    for (const { renders } of sizes.sort((left, right) => left.renders.length - right.renders.length)) {
      const added = renders.filter((renderable) => !batch.has(renderable) && !awaitsDeployers(context, renderable));
      if (batch.size > 0 && batch.size + added.length > BATCH_SIZE) return [...batch];
      for (const renderable of added) batch.add(renderable);
    }
  }
  return [...batch];
}

function listPendingSizesIn(context: AnalysisContext, { file, range }: Location): Task<PendingSize[]> {
  const source = context.workspace.files.get(file)?.source;
  return flatMapTask(source?.manifests ?? [], function* ({ manifest, offset }) {
    return (yield* listPendingSizes(context, manifest)).filter(({ path }) => {
      const line = source?.lines.positionAt(offset + locate(manifest, path).start).line ?? -1;
      return range.start.line <= line && line <= range.end.line;
    });
  });
}

/** Returns the paths of the sizes whose totals lack a render. An outdated render still counts, with its last output. */
export function* listIncompleteSizes(context: AnalysisContext, manifest: Manifest): Task<FieldPath[]> {
  return (yield* listPendingSizes(context, manifest))
    .filter(({ renders }) => renders.some((renderable) => !isReadyForHints(context, renderable, manifest.file)))
    .map(({ path }) => path);
}

/** Returns the sizes in a document that depend on renders that are not ready or are outdated, each with those renders. */
function* listPendingSizes(context: AnalysisContext, manifest: Manifest): Task<PendingSize[]> {
  if (context.workspace.inputs.rendering !== 'on' || !suppliesSizes(context, manifest)) return [];
  const byNode = yield* context.onceInSteps(groupPendingRenders, manifest.file);
  return (byNode.size > 0 ? findSizeFields(manifest.root) : []).flatMap(({ path, node }) => {
    const renders = [...new Set([...(byNode.get(EVERY_SIZE) ?? []), ...(byNode.get(node) ?? [])])];
    return renders.length > 0 ? { path, renders } : [];
  });
}

/** Groups the renders that a file waits for by the sizes that they take from it. */
function* groupPendingRenders(context: AnalysisContext, path: string): Task<Map<TreeNode | null, Renderable[]>> {
  const { layout, renders } = context.workspace;
  const [readers, fed] = [new Set(layout.listRendersWithSource(path)), layout.listDownstreamRenders(path)];
  // A deployer that is yet to be rendered may use a chart or a base, but hardly another environment's values.
  const deploying = [...readers].some(({ ownFiles }) => !ownFiles.includes(path)) ? listDeployerRenders(context) : [];
  // A LimitRange adds defaults to whatever a size reaches.
  const limiting = fed.length > 0 ? listPolicyRenders(context, [path]) : [];
  const awaitedReaders = new Set(
    fed.filter((reader) => readers.has(reader) && !isReadyForHints(context, reader, path)),
  );
  const sizes = new Map<Renderable, readonly (TreeNode | null)[]>();
  for (const renderable of fed) {
    if (isReadyForHints(context, renderable, path) && !renders.get(renderable.id)?.isStale) continue;
    sizes.set(
      renderable,
      readers.has(renderable) ? [EVERY_SIZE] : listSizesTakenBy(context, renderable, awaitedReaders),
    );
    yield;
  }
  for (const renderable of [...deploying, ...limiting])
    if (awaitsFirstRender(context, renderable)) sizes.set(renderable, [EVERY_SIZE]);
  return groupByEach(sizes.keys(), (renderable) => sizes.get(renderable) ?? []);
}

/** Whether a render has its output, and the marked output that tracing needs. Only an open file's renders get marked. */
function isReadyForHints(context: AnalysisContext, renderable: Renderable, path: string): boolean {
  const { inputs, renders } = context.workspace;
  const needsMarkers =
    renderable.renderer.requiresMarkers && renders.get(renderable.id)?.isActive && inputs.buffers.get(path);
  return needsMarkers
    ? inputs.renders.get(toMarkedId(renderable.id)) !== undefined
    : !awaitsFirstRender(context, renderable);
}

/**
 * Returns the sizes in the user's files that a render gets by way of its deployer, or of the objects that hold its values.
 * A parent in `awaited` is skipped: every size waits for that parent anyway, and tracing without its markers is slow.
 */
function listSizesTakenBy(
  context: AnalysisContext,
  renderable: Renderable,
  awaited: ReadonlySet<Renderable>,
): TreeNode[] {
  const { workspace, services } = context;
  return listConfiguringDocuments(renderable).flatMap((address) => {
    const document = createAddressLookup(workspace)(address)?.document;
    const parent = address.render && workspace.renders.get(address.render);
    if (parent && awaited.has(parent.renderable)) return [];
    const trace = parent ? getTracer(context, parent) : undefined;
    return document ? services.memo.get(document, traceSizes, { document, trace }) : [];
  });
}

/** Returns the nodes that the sizes in a document come from. A document without a tracer is itself in a file. */
function traceSizes({ document, trace }: { document: Manifest; trace: Tracer | undefined }): TreeNode[] {
  const places = findSizeFields(document.root).flatMap(({ path }) =>
    trace ? (trace(document, path)?.places ?? []) : { document, path },
  );
  return [...new Set(places.flatMap((place) => getNode((place.document as Manifest).root, place.path) ?? []))];
}
