// Measured values for which an environment has no place of its own go into a new patch.
import { groupBy } from '../../base/collections';
import { isSameOrigin, type Origin } from '../../kubernetes/objects/origin';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import type { Manifest } from '../../manifest/manifest';
import type { NewValue, Patcher } from '../../render/renderer';
import type { Edit } from '../../rules/fix';
import { nodeAt } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { tracingOf } from '../rendering/tracing';
import { manifestsOf, type Render } from '../workspace/workspace';
import { createSharerTest, hasUncountedUser } from './measured-values';
import { copiesOf, fieldsSizedLike, keyOfPlace } from './reached-fields';

/** The patch, and the edits of the output that it leads to. */
export function inNewPatch(context: AnalysisContext, edits: readonly Edit[]): Edit[] | undefined {
  const values = edits.filter((edit) => edit.kind === 'set');
  const render = values[0] && renderOf(context, values[0]);
  if (!render || values.length < edits.length) return undefined;
  if (render.renderable.renderer.patcherOf) return withPatch(context, values, edits);
  // A chart takes no patch, but the HelmRelease that gives it its values may.
  const moved = values.flatMap((edit) => inDeployer(context, render, edit) ?? []);
  const inOutput = moved.flatMap(({ reached }) => reached);
  const inDeployers = moved.map(({ value }) => value);
  return moved.length === values.length ? withPatch(context, inDeployers, inOutput) : undefined;
}

function renderOf({ workspace }: AnalysisContext, { document }: Origin): Render | undefined {
  const render = document.render && workspace.renders.get(document.render);
  return render?.isStale === false ? render : undefined;
}

/** Where a release's own values would have a field, and all the fields that this would set. */
function inDeployer(
  context: AnalysisContext,
  render: Render,
  edit: Edit & NewValue,
): { value: NewValue; reached: Edit[] } | undefined {
  const place = findTopPlace(context, render, edit);
  // Only a deployer that is itself rendered can be patched.
  if (place?.document.render === undefined) return undefined;
  const fields = context.once(indexByTopPlace, render).get(keyOfPlace(context, place)) ?? [];
  const suitsSharers = createSharerTest(context, edit);
  if (!fields.every((field) => isSameOrigin(field, edit) || suitsSharers(field))) return undefined;
  const reached = fields.some((field) => isSameOrigin(field, edit)) ? fields : [edit, ...fields];
  return { value: { ...place, value: edit.value }, reached: reached.map((field) => ({ ...edit, ...field })) };
}

/** The most specific place in a release's own sources that could set a field. */
function findTopPlace(context: AnalysisContext, render: Render, { document, path }: Origin): Origin | undefined {
  const trace = tracingOf(context, render).direct(document as Manifest, path);
  return trace?.exact ? (trace.overrides[0] ?? trace.origin) : undefined;
}

function indexByTopPlace(context: AnalysisContext, render: Render): Map<string | undefined, Origin[]> {
  const fields = manifestsOf(render.output).flatMap((document) =>
    COMPUTE.flatMap((resource) => fieldsSizedLike({ path: [resource] }, document)).map((path) => ({ document, path })),
  );
  return groupBy(fields, (field) => {
    const place = findTopPlace(context, render, field);
    return place && keyOfPlace(context, place);
  });
}

function createPatcher(context: AnalysisContext, render: Render): Patcher | undefined {
  const { run, whole } = tracingOf(context, render);
  return render.renderable.renderer.patcherOf?.(render.renderable, run, whole);
}

function withPatch(
  context: AnalysisContext,
  values: readonly NewValue[],
  inOutput: readonly Edit[],
): Edit[] | undefined {
  const render = values[0] && renderOf(context, values[0]);
  if (!render || !values[0]) return undefined;
  const { renderable } = render;
  const { whole } = tracingOf(context, render);
  const patch = context.once(createPatcher, render)?.(values);
  if (!patch || !renderable.ownFiles.includes(patch.document.file)) return undefined;
  // A deployer's patches, and a kustomization's JSON patches of the older kind, come after the new one.
  const hasLaterPatches = nodeAt((patch.document as Manifest).root, ['patchesJson6902']) !== undefined;
  const wins = ({ document, path }: NewValue): boolean => {
    const source = document === values[0]?.document ? whole(document as Manifest, path) : undefined;
    const file = source?.exact ? source.origin.document.file : '';
    return renderable.sources.files.includes(file) && !(hasLaterPatches && renderable.ownFiles.includes(file));
  };
  const readers = copiesOf(context, patch.document).flatMap(({ file }) => context.workspace.layout.withSource(file));
  const isPrivate = readers.length === 1 && !hasUncountedUser(context, patch.document, values[0].document);
  return isPrivate && values.every(wins) ? [{ ...patch, kind: 'append', standsFor: inOutput }, ...inOutput] : undefined;
}
