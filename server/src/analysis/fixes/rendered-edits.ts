import type { Task } from '../../base/task';
import { containersOf } from '../../kubernetes/objects/objects';
import { isSameOrigin, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { isSameLiteral, objectAt, type Trace, type Tracer } from '../../render/trace';
import type { Edit } from '../../rules/fix';
import { isNull, resolveScalar } from '../../syntax/parse/scalars';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { tracerOf } from '../rendering/tracing';
import { rendersLeadingTo } from '../rendering/wanted';
import { isPlanPending } from '../rendering/whole-plan';
import { activeRendersOf, areAllActive, manifestOf, manifestsOf } from '../workspace/workspace';
import { createSharerTest } from './measured-sharers';
import { copiesOf, dependsOnPolicy, isAskedFor, suitsEveryUserOfFile, type Purpose } from './other-users';
import { findNewKey, renameInOutput, renameInSource } from './renamed-keys';
import { twinsAt, type RenderedField } from './twins';
import { hasUncountedUser } from './uncounted-users';

/**
 * An edit to rendered output is made in a source, and so shows in every render that takes the field from there.
 * Undefined when it has no sure source, or none that would spare the environments that have no need of it.
 */
export function* editsInSource(context: AnalysisContext, edit: Edit, purpose: Purpose): Task<Edit[] | undefined> {
  const { workspace } = context;
  const render = edit.document.render && workspace.renders.get(edit.document.render);
  const document = manifestOf(workspace, edit.document)?.manifest;
  if (!render || !document) {
    if (edit.measured && hasUncountedUser(context, edit.document, edit.document)) return undefined;
    return (yield* suitsEveryUserOfFile(context, edit, purpose)) ? [edit] : undefined;
  }
  const own = { render, document, path: edit.path };
  const trace = tracerOf(context, render)(document, edit.path);
  // Until the next run is done, the fix would be for values that are no longer there.
  if (!trace?.exact || render.isStale) return undefined;
  if (sizesHeapAndLimit(tracerOf(context, render), own, trace)) return undefined;
  const { ownFiles, renderer } = render.renderable;
  const isOwn = ({ document: { file } }: Origin): boolean => ownFiles.length === 0 || ownFiles.includes(file);
  const isAddition = !nodeAt(document.root, edit.path);
  let lastResort: Edit[] | undefined;
  // A finding in the environment's own files is fixed there.
  for (const origin of placesFor(edit, trace, purpose).filter((place) => isOwn(place) || !isOwn(purpose.home))) {
    const twins = twinsAt(context, origin, own, edit);
    const edits = yield* editsAt(context, origin, own, twins, edit, purpose);
    // So is what its policy alone asks for. A base may have users that are out of view, and its values stay for them.
    const isForOne = dependsOnPolicy(edit, purpose) && twins.every((twin) => twin.render === render);
    if (edits && (isOwn(origin) || !isForOne)) return edits;
    if (isAddition || (edit.measured && !renderer.patcherOf)) lastResort ??= edits;
  }
  return lastResort;
}

/** A template may pass one value to a limit and to a runtime's flag. Their units differ, and no change suits both. */
function sizesHeapAndLimit(traceOf: Tracer, { document, path }: RenderedField, { origin }: Trace): boolean {
  const takesFromThere = (field: Origin): boolean => {
    const trace = traceOf(document, field.path);
    return trace?.exact === true && isSameOrigin(trace.origin, origin);
  };
  return containersOf(objectAt(document, path)).some(
    ({ settings, resources }) =>
      settings.some(({ word }) => takesFromThere(word.field.origin)) &&
      [...resources.limits.values(), ...resources.requests.values()].some((amount) => takesFromThere(amount.origin)),
  );
}

/** Where a field can be changed: in the document that the user is looking at, where it is set, or over that. */
function placesFor({ kind, measured }: Edit, { origin, overrides }: Trace, { clears, home }: Purpose): Origin[] {
  if (kind !== 'set') return [origin];
  const atHome = overrides.filter(({ document }) => document === home.document);
  return [...new Set([...atHome, origin, ...((clears ?? measured) ? overrides : [])])];
}

function* editsAt(
  context: AnalysisContext,
  origin: Origin,
  own: RenderedField,
  twins: readonly RenderedField[],
  edit: Edit,
  purpose: Purpose,
): Task<Edit[] | undefined> {
  const { workspace } = context;
  const { clears, home } = purpose;
  const source = manifestOf(workspace, origin.document)?.manifest;
  const trace = tracerOf(context, own.render);
  const newKey = findNewKey(edit);
  const isMove = 'into' in edit && newKey === undefined;
  const into = isMove ? trace(own.document, edit.into) : undefined;
  if (!source || (isMove && !(into?.exact && into.origin.document === source))) return undefined;
  // What the source has and the output lacks, something in between has removed.
  const [written, current] = [nodeAt(source.root, origin.path), nodeAt(own.document.root, own.path)];
  if (written && !isNull(written) && !current) return undefined;
  if (edit.measured) {
    const suitsSharers = createSharerTest(context, edit);
    if (!twins.every((twin) => isSameOrigin(edit, twin) || suitsSharers(twin))) return undefined;
  }
  // A patch that several objects share must not replace a value that one of them has from elsewhere.
  const differs = (node: TreeNode | undefined): boolean => node?.kind === 'scalar' && !isSameLiteral(node, current);
  if (twins.some(({ document, path }) => differs(nodeAt(document.root, path)))) return undefined;

  const hasUnseenUsers =
    isPlanPending(context) ||
    copiesOf(context, source).some(
      ({ file }) =>
        !areAllActive(
          workspace,
          rendersLeadingTo(context, file).filter(({ mayFail }) => !mayFail),
        ),
    );
  const isForAll = source.file === home.document.file && !dependsOnPolicy(edit, purpose);
  if ((hasUnseenUsers && !isForAll) || twins.some(({ render }) => render.isStale)) return undefined;
  if (edit.measured && hasUncountedUser(context, source, own.document)) return undefined;
  const isOverride = origin !== trace(own.document, own.path)?.origin;
  for (const { render, document, path } of edit.measured ? [] : twins) {
    // One value may feed several fields of a render, but an override must not reach further than the value did.
    if (render === own.render && (document === own.document || !isOverride)) continue;
    const isWanted = clears
      ? yield* isAskedFor(context, manifestsOf(render.output), { ...edit, document, path }, { clears, home })
      : activeRendersOf(workspace, home.document.file).includes(render);
    if (!isWanted) return undefined;
  }
  if (newKey !== undefined) {
    const renamed = renameInSource(edit, origin, newKey);
    const inOutput = twins.flatMap(({ render, ...field }) =>
      renameInOutput(tracerOf(context, render), field, origin, newKey),
    );
    return renamed && [renamed, ...inOutput];
  }
  const setter = trace(own.document, own.path)?.origin;
  const supplied = setter && nodeAt((setter.document as Manifest).root, setter.path);
  const ofSource = forPart(edit, current, supplied);
  const inSource = ofSource && { ...ofSource, ...origin, ...(into && { into: into.origin.path }) };
  return inSource && [inSource, ...twins.map(({ document, path }) => ({ ...edit, document, path }))];
}

/** Where a source supplies only a part of a text, the edit of that part. Undefined if the rest would have to change too. */
function forPart(edit: Edit, whole: TreeNode | undefined, part: TreeNode | undefined): Edit | undefined {
  if (edit.kind !== 'set' || whole?.kind !== 'scalar' || part?.kind !== 'scalar') return edit;
  if (!edit.isText || isSameLiteral(part, whole)) return edit;
  const [text, around] = [String(edit.value), whole.text.split(part.text)];
  const start = around[0]?.length ?? 0;
  const value = text.slice(start, start + (text.length - around.join('').length) / (around.length - 1));
  return around.join(value) === text ? { ...edit, value, isText: resolveScalar(part).type !== 'number' } : undefined;
}
