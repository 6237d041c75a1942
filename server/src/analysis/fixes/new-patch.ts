import type { Edit } from '../../rules/fix';
import type { AnalysisContext } from '../context';
import { runOf, tracerOf } from '../rendering/tracing';
import { manifestOf } from '../workspace/workspace';
import { copiesOf } from './other-users';

/** Measured values that only a shared base has a place for go into a new patch of the environment's own. */
export function inNewPatch(context: AnalysisContext, edits: readonly Edit[]): Edit[] | undefined {
  const { workspace } = context;
  const document = edits[0] && manifestOf(workspace, edits[0].document)?.manifest;
  const render = document?.render && workspace.renders.get(document.render);
  if (!render || render.isStale) return undefined;
  const { renderable } = render;
  const trace = tracerOf(context, render);
  const values = edits.flatMap((edit) => {
    const source = edit.document === document ? trace(document, edit.path) : undefined;
    const isFromBase = source?.exact && !renderable.ownFiles.includes(source.origin.document.file);
    return isFromBase && edit.kind === 'set' && edit.measured ? [edit] : [];
  });
  const patch =
    values.length === edits.length && renderable.renderer.patchFor?.(renderable, runOf(context, render), trace, values);
  if (!patch || !renderable.ownFiles.includes(patch.document.file)) return undefined;
  const readers = copiesOf(context, patch.document).flatMap(({ file }) => workspace.layout.withSource(file));
  return readers.length === 1 ? [{ ...patch, kind: 'append', measured: true }, ...edits] : undefined;
}
