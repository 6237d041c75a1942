// Finds the rendered fields that take their value from one place in a source.
import { getOrCreate, groupByEach } from '../../base/collections';
import { SIDES } from '../../kubernetes/objects/amount';
import { getContainers } from '../../kubernetes/objects/objects';
import { isSameOrigin, type FieldPath, type Origin, type SourceDocument } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { findSizeFields } from '../../render/markers';
import { findObjectAt } from '../../render/trace';
import type { Edit } from '../../rules/fix';
import { getNode } from '../../syntax/tree';
import { toNextRevision } from '../../targets/pins';
import type { AnalysisContext } from '../context';
import { listFileAliases } from '../links';
import { getTracer } from '../rendering/tracing';
import { findManifest, listActiveRenders, listManifests, type Render } from '../workspace/workspace';

export interface RenderedField {
  readonly render: Render;
  readonly document: Manifest;
  readonly path: FieldPath;
}

/** Rendered fields, by the key of each place in a source that sets them or could set them. */
type FieldIndex = ReadonlyMap<string, readonly RenderedField[]>;

/** Returns the fields of all renders that would take their value from `origin`, including the edited field. */
export function findReachedFields(
  context: AnalysisContext,
  origin: Origin,
  edited: RenderedField,
  edit: Edit,
): RenderedField[] {
  const places = listLinkedCopies(context, origin.document).map((document) => ({ ...origin, document }));
  const renders = new Set(places.flatMap(({ document }) => listActiveRenders(context.workspace, document.file)));
  // A pinned environment's own values are meant for its next revision too.
  const environment = edited.render.renderable.deployment?.environment;
  const next = environment === undefined ? undefined : toNextRevision(environment);
  for (const render of next === environment ? [] : renders)
    if (render.renderable.deployment?.environment === next) renders.delete(render);
  // All edits of the same field in objects of the same kind share one index.
  const indexKey = JSON.stringify(
    mayReachAnyContainer(edit)
      ? edit.path.at(-1)
      : [findObjectAt(edited.document, edit.path)?.kind, edit.path, 'into' in edit],
  );
  return [...renders].flatMap((render) => {
    const indexes = context.once(createIndexes, render);
    const lookUp = (key: string, listPaths: (document: Manifest) => FieldPath[]): RenderedField[] => {
      const index = getOrCreate(indexes, key, () => indexFields(context, render, listPaths));
      return [...new Set(places.flatMap((place) => index.get(getPlaceKey(context, place)) ?? []))];
    };
    const similar = lookUp(indexKey, (document) => listSimilarPaths(edit, edited.document, document));
    // Another render may put the same value into any size of any kind of object.
    const mayReachAnySize = render !== edited.render && edit.kind === 'set' && !edit.isText;
    const others = mayReachAnySize ? lookUp('', listScalarSizes) : [];
    return [...similar, ...others.filter((field) => !similar.some((known) => isSameOrigin(known, field)))];
  });
}

function createIndexes(): Map<string, FieldIndex> {
  return new Map();
}

function indexFields(
  context: AnalysisContext,
  render: Render,
  listPaths: (document: Manifest) => FieldPath[],
): FieldIndex {
  const fields = listManifests(render.output).flatMap((document) =>
    listPaths(document).map((path) => ({ render, document, path })),
  );
  return groupByEach(fields, ({ document, path }) => {
    const trace = getTracer(context, render)(document, path);
    const sources = trace ? [...(trace.exact ? [trace.origin] : []), ...trace.overrides, ...trace.suppliers] : [];
    if (trace?.keyTrace) sources.push(trace.keyTrace.origin);
    return sources.map((source) => getPlaceKey(context, source));
  });
}

/** Returns a document as it is read under each path that symbolic links give its file. */
export function listLinkedCopies(context: AnalysisContext, document: SourceDocument): Manifest[] {
  const { workspace } = context;
  const index = findManifest(workspace, document)?.index ?? -1;
  return listFileAliases(context, document.file).flatMap(
    (path) => workspace.files.get(path)?.source.manifests[index]?.manifest ?? [],
  );
}

/** Returns the paths of the request and the limit of an edit's resource, in every container of a document. */
export function listSizeFields({ path }: Pick<Edit, 'path'>, { objects }: Manifest): FieldPath[] {
  const containers = objects.flatMap(getContainers).filter(({ isCopy }) => !isCopy);
  return containers.flatMap(({ resources }) =>
    SIDES.map((side) => [...resources.origin.path, side, ...path.slice(-1)]),
  );
}

export function getPlaceKey({ workspace }: AnalysisContext, { document, path }: Origin): string {
  return JSON.stringify([document.file, document.render, findManifest(workspace, document)?.index, path]);
}

/** A deployer or a ConfigMap only passes its values on, and the objects that receive them are looked up themselves. */
function listScalarSizes({ root, objects }: Manifest): FieldPath[] {
  if (objects.every(({ type }) => type === 'other')) return [];
  return findSizeFields(root).flatMap(({ kind, path }) => (kind === 'block' ? [] : [path]));
}

function mayReachAnyContainer({ policy, path }: Edit): boolean {
  return policy?.sharing === 'safe-size' && SIDES.some((side) => side === path.at(-2));
}

/** Lists the fields of `document` that an edit might reach: the same field of the same kind, in any container. */
function listSimilarPaths(edit: Edit, rendered: Manifest, document: Manifest): FieldPath[] {
  const { path } = edit;
  if (mayReachAnyContainer(edit)) return listSizeFields(edit, document);
  if (findObjectAt(document, path)?.kind !== findObjectAt(rendered, path)?.kind) return [];
  const depth = path.indexOf('containers') + 1;
  const containers =
    depth > 0 && depth < path.length && !('into' in edit) ? getNode(document.root, path.slice(0, depth)) : undefined;
  return containers?.kind === 'list' ? [...containers.entries.keys()].map((index) => path.with(depth, index)) : [path];
}
