// Which rendered fields take their value from one place in a source.
import { getOrCreate, groupByEach } from '../../base/collections';
import { SIDES } from '../../kubernetes/objects/amount';
import { containersOf } from '../../kubernetes/objects/objects';
import type { FieldPath, Origin, SourceDocument } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { objectAt } from '../../render/trace';
import type { Edit } from '../../rules/fix';
import { nodeAt } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { namesOfFile } from '../links';
import { tracerOf } from '../rendering/tracing';
import { activeRendersOf, manifestOf, manifestsOf, type Render } from '../workspace/workspace';

/** A field of a render's output. */
export interface RenderedField {
  readonly render: Render;
  readonly document: Manifest;
  readonly path: FieldPath;
}

/** By the key of each place that supplies them. */
type FieldIndex = ReadonlyMap<string, readonly RenderedField[]>;

/** The fields of all renders that would take their value from a place in a source, the edited one among them. */
export function twinsAt(context: AnalysisContext, origin: Origin, own: RenderedField, edit: Edit): RenderedField[] {
  const places = copiesOf(context, origin.document).map((document) => ({ ...origin, document }));
  const renders = new Set(places.flatMap(({ document }) => activeRendersOf(context.workspace, document.file)));
  // All edits of the same field in objects of the same kind share one index.
  const shape = JSON.stringify(
    mayReachAnyContainer(edit)
      ? edit.path.at(-1)
      : [objectAt(own.document, edit.path)?.kind, edit.path, 'into' in edit],
  );
  return [...renders].flatMap((render) => {
    const indexes = context.once(createIndexes, render);
    const index = getOrCreate(indexes, shape, () => indexFields(context, render, own.document, edit));
    return [...new Set(places.flatMap((place) => index.get(keyOfPlace(context, place)) ?? []))];
  });
}

function createIndexes(): Map<string, FieldIndex> {
  return new Map();
}

function indexFields(context: AnalysisContext, render: Render, rendered: Manifest, edit: Edit): FieldIndex {
  const fields = manifestsOf(render.output).flatMap((document) =>
    pathsLike(edit, rendered, document).map((path) => ({ render, document, path })),
  );
  return groupByEach(fields, ({ document, path }) => {
    const trace = tracerOf(context, render)(document, path);
    const sources = trace ? [...(trace.exact ? [trace.origin] : []), ...trace.overrides, ...trace.suppliers] : [];
    return sources.map((source) => keyOfPlace(context, source));
  });
}

/** A document under each path of its file. */
export function copiesOf(context: AnalysisContext, document: SourceDocument): Manifest[] {
  const { workspace } = context;
  const index = manifestOf(workspace, document)?.index ?? -1;
  return namesOfFile(context, document.file).flatMap(
    (path) => workspace.files.get(path)?.source.manifests[index]?.manifest ?? [],
  );
}

/** The request and the limit of an edit's resource, in every container of a document. */
export function fieldsSizedLike({ path }: Pick<Edit, 'path'>, { objects }: Manifest): FieldPath[] {
  const containers = objects.flatMap(containersOf).filter(({ isCopy }) => !isCopy);
  return containers.flatMap(({ resources }) =>
    SIDES.map((side) => [...resources.origin.path, side, ...path.slice(-1)]),
  );
}

export function keyOfPlace({ workspace }: AnalysisContext, { document, path }: Origin): string {
  return JSON.stringify([document.file, document.render, manifestOf(workspace, document)?.index, path]);
}

function mayReachAnyContainer({ policy, path }: Edit): boolean {
  return policy?.sharing === 'safe-size' && SIDES.some((side) => side === path.at(-2));
}

/** The same field in another object of the same kind, in whichever of its containers. A measured value may reach any container. */
function pathsLike(edit: Edit, rendered: Manifest, other: Manifest): FieldPath[] {
  const { path } = edit;
  if (mayReachAnyContainer(edit)) return fieldsSizedLike(edit, other);
  if (objectAt(other, path)?.kind !== objectAt(rendered, path)?.kind) return [];
  const depth = path.indexOf('containers') + 1;
  const list =
    depth > 0 && depth < path.length && !('into' in edit) ? nodeAt(other.root, path.slice(0, depth)) : undefined;
  return list?.kind === 'list' ? [...list.entries.keys()].map((index) => path.with(depth, index)) : [path];
}
