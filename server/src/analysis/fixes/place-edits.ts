// Rules edit the objects that they see, which may be rendered. This file finds where to make such edits in the sources.
import type { Task } from '../../base/task';
import { getContainers } from '../../kubernetes/objects/objects';
import { isSameOrigin, parentOrigin, type FieldPath, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { isFetchedPath } from '../../render/remotes';
import { findObjectAt, isSameLiteral, type Trace, type Tracer } from '../../render/trace';
import { set, type Edit, type Fix } from '../../rules/fix';
import { haveOverlap } from '../../syntax/edit/changes';
import { canSetInTemplate } from '../../syntax/edit/template-guard';
import { isNull, resolveScalar } from '../../syntax/parse/scalars';
import { getNode, type TreeNode } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { isOutdated } from '../rendering/planned-renders';
import { getTracer } from '../rendering/tracing';
import { findManifest } from '../workspace/workspace';
import { placeInNewPatch } from './measured-values';
import { isGivenToOtherEnvironment, mayHaveUnrenderedUsers } from './other-users';
import { findReachedFields, type RenderedField } from './reached-fields';
import { getSharingCheck, isPerEnvironment, type EditRequest, type EditSite, type FixPurpose } from './sharing-checks';

type PlacedEdits = Edit[] | { obstacle: string };
type MoveEdit = Extract<Edit, { into: FieldPath }>;

/** Returns a fix's edits as they must be made in the user's files and in rendered output, or why they cannot be. */
export function* placeEdits(context: AnalysisContext, fix: Fix, purpose: FixPurpose): Task<PlacedEdits> {
  const { edits } = fix;
  const { obstacle } = getSharingCheck(edits.find(({ policy }) => policy?.sharing)?.policy);
  const [placedEdits, unplacedEdits]: [Edit[], Edit[]] = [[], []];
  for (const edit of edits) {
    const inSource = yield* placeEdit({ ...purpose, context, edit });
    if (inSource) placedEdits.push(...inSource);
    else if (edit.policy?.mayRelocate) unplacedEdits.push(edit);
    else return { obstacle };
  }
  const patchEdits = unplacedEdits.length > 0 ? placeInNewPatch(context, unplacedEdits) : [];
  if (!patchEdits) return { obstacle };
  const allEdits = [...placedEdits, ...patchEdits];
  const isReadOnly = ({ document }: Edit): boolean =>
    document.render === undefined && isFetchedPath(context.workspace.inputs.cache, document.file);
  return allEdits.some(isReadOnly)
    ? { obstacle: 'the value is set in a pinned revision or in a cached remote chart or base' }
    : allEdits;
}

/** Returns the edit of a source and its effect on every render, or undefined if no place is certain and allowed. */
function* placeEdit(request: EditRequest): Task<Edit[] | undefined> {
  const { context, edit } = request;
  const { workspace } = context;
  const render = edit.document.render && workspace.renders.get(edit.document.render);
  const document = findManifest(workspace, edit.document)?.manifest;
  if (!render || !document) return (yield* getSharingCheck(edit.policy).allowsFile(request)) ? [edit] : undefined;
  const field = { render, document, path: edit.path };
  const valueTrace = getTracer(context, render)(document, edit.path);
  const trace = edit.kind === 'set' ? valueTrace : (valueTrace?.keyTrace ?? valueTrace);
  // A stale render may show values that its sources no longer have.
  if (!trace?.exact || isOutdated(context, render) || feedsHeapAndSize(getTracer(context, render), field, trace))
    return undefined;
  return yield* placeAtBestSite(request, field, trace);
}

/** Tries each place that could set a rendered field, and prefers the files of the render's own environment. */
function* placeAtBestSite(request: EditRequest, field: RenderedField, trace: Trace): Task<Edit[] | undefined> {
  const { context, edit, home } = request;
  const { ownFiles, renderer } = field.render.renderable;
  const isInOwnFile = ({ document }: Origin): boolean => ownFiles.length === 0 || ownFiles.includes(document.file);
  // If the finding is shown (`home`) in the environment's own files, only those files are tried.
  const origins = listPlaces(request, trace).filter((place) => isInOwnFile(place) || !isInOwnFile(home));
  // A common file is the last resort for a value that nothing sets yet, or where the renderer takes no new patch.
  const mayUseCommonFile =
    !getNode(field.document.root, edit.path) || (edit.policy?.mayRelocate === true && !renderer.createPatcher);
  let lastResort: Edit[] | undefined;
  for (const origin of origins) {
    const source = findManifest(context.workspace, origin.document)?.manifest;
    if (!source || (edit.kind === 'set' && !edit.isText && !canSetInTemplate(source, origin.path))) continue;
    const reachedFields = findReachedFields(context, origin, field, edit);
    const site = { origin, source, field, reachedFields, isOverride: origin !== trace.origin };
    if (!(yield* isSiteAllowed(request, site))) continue;
    const edits = buildEdits(request, site, trace);
    // A fix for one environment's policy stays in that environment's files, since a base may have unknown users.
    const isForOneRender = isPerEnvironment(request) && reachedFields.every(({ render }) => render === field.render);
    // A default that the other environments override stays as it is, if this environment can override it too.
    const isDefault =
      edits && isForOneRender && origin !== origins.at(-1) && (yield* isGivenToOtherEnvironment(context, site));
    if (edits && !isDefault && (isInOwnFile(origin) || !isForOneRender)) return edits;
    if (mayUseCommonFile || isInOwnFile(origin)) lastResort ??= edits;
  }
  return lastResort;
}

/** Returns whether one value feeds both a size and a runtime's flag. Their units differ, so no edit suits both. */
function feedsHeapAndSize(tracer: Tracer, { document, path }: RenderedField, { origin }: Trace): boolean {
  const isSetAtOrigin = (field: Origin): boolean => {
    const trace = tracer(document, field.path);
    return trace?.exact === true && isSameOrigin(trace.origin, origin);
  };
  return getContainers(findObjectAt(document, path)).some(
    ({ settings, resources }) =>
      settings.some(({ word }) => isSetAtOrigin(word.field.origin)) &&
      [...resources.limits.values(), ...resources.requests.values()].some((amount) => isSetAtOrigin(amount.origin)),
  );
}

/** Lists the places to try: an override in the user's document, the place that sets the field, other overrides. */
function listPlaces({ edit: { kind, policy }, clears, home }: EditRequest, { origin, overrides }: Trace): Origin[] {
  if (kind !== 'set') return [origin];
  const atHome = overrides.filter(({ document }) => document === home.document);
  return [...new Set([...atHome, origin, ...((clears ?? policy?.mayRelocate) ? overrides : [])])];
}

function* isSiteAllowed(request: EditRequest, site: EditSite): Task<boolean> {
  // The user who edits a common file means all of its users, known or not, unless the fix suits only one environment.
  const isMeantForAll = site.source.file === request.home.document.file && !isPerEnvironment(request);
  if (!isMeantForAll && mayHaveUnrenderedUsers(request.context, site)) return false;
  // The sharing check stops at the first objection, so it goes before the checks that visit every reached field.
  if (!(yield* getSharingCheck(request.edit.policy).allowsSite(request, site))) return false;
  return (
    !hasConflictingValues(request.edit, site) &&
    !site.reachedFields.some(({ render }) => isOutdated(request.context, render))
  );
}

/** Returns whether the source and the fields that it would reach disagree about the present value. */
function hasConflictingValues(edit: Edit, { origin, source, field, reachedFields }: EditSite): boolean {
  const [written, rendered] = [getNode(source.root, origin.path), getNode(field.document.root, field.path)];
  // If the source has a value and the output lacks it, a patch or a template has removed it, and would do so again.
  if (written && !isNull(written) && !rendered) return true;
  // A place that has only the key, and a reference for its value, passes on each render's own value under a new key.
  if (edit.kind === 'rename' && written?.kind === 'scalar' && !isSameLiteral(written, rendered)) return false;
  // A patch that several objects share must not replace a value that one of them has from elsewhere.
  const differs = (node: TreeNode | undefined): boolean => node?.kind === 'scalar' && !isSameLiteral(node, rendered);
  return reachedFields.some(({ document, path }) => differs(getNode(document.root, path)));
}

/** Translates an edit of rendered output into the edit of the source, followed by its effect on each reached field. */
function buildEdits(request: EditRequest, site: EditSite, trace: Trace): Edit[] | undefined {
  const { context, edit } = request;
  const newKey = findNewKey(edit);
  if (newKey !== undefined) return buildRenameEdits(request, site, newKey);
  const inSource = 'into' in edit ? moveInSource(context, edit, site) : narrowToSource(edit, site.field, trace.origin);
  const inOutput = site.reachedFields.map(({ document, path }) => ({ ...edit, document, path }));
  return inSource && [{ ...inSource, ...site.origin }, ...inOutput];
}

/** One source may have `limit` and another `limits`. Renaming the first then merges two keys in the output. */
function buildRenameEdits({ context, edit }: EditRequest, site: EditSite, newKey: string): Edit[] | undefined {
  const inSource = renameInSource(edit, site.origin, newKey);
  const inOutput = site.reachedFields.flatMap(({ render, ...field }) =>
    renameInOutput(getTracer(context, render), field, site.origin, newKey),
  );
  return inSource && [inSource, ...inOutput];
}

/** Returns a move with its destination as a path of the source. Both ends must come from the same document. */
function moveInSource(context: AnalysisContext, edit: MoveEdit, { source, field }: EditSite): Edit | undefined {
  const destination = getTracer(context, field.render)(field.document, edit.into);
  const isInSameDocument = destination?.exact && destination.origin.document === source;
  return isInSameDocument ? { ...edit, into: destination.origin.path } : undefined;
}

/** Narrows an edit of a string to the part that `setter` supplies. Returns undefined if the rest would change too. */
function narrowToSource(edit: Edit, field: RenderedField, setter: Origin): Edit | undefined {
  const whole = getNode(field.document.root, field.path);
  const part = getNode((setter.document as Manifest).root, setter.path);
  if (edit.kind !== 'set' || whole?.kind !== 'scalar' || part?.kind !== 'scalar') return edit;
  if (!edit.isText || isSameLiteral(part, whole)) return edit;
  const [text, fixedParts] = [String(edit.value), whole.text.split(part.text)];
  const start = fixedParts[0]?.length ?? 0;
  // The source's value appears once between each two fixed parts, so the remaining length is divided among them.
  const value = text.slice(start, start + (text.length - fixedParts.join('').length) / (fixedParts.length - 1));
  return fixedParts.join(value) === text
    ? { ...edit, value, isText: resolveScalar(part).type !== 'number' }
    : undefined;
}

/** Returns the new key, if an edit renames a field or merges it into a sibling. */
function findNewKey(edit: Edit): string | undefined {
  if (edit.kind === 'rename') return edit.to;
  const isBeside =
    edit.kind === 'merge' && isSameOrigin(parentOrigin(edit), parentOrigin({ ...edit, path: edit.into }));
  return isBeside ? String(edit.into.at(-1)) : undefined;
}

/** Renames the key in a source that lacks the new key, or merges the two keys if no value would be lost. */
function renameInSource(edit: Edit, origin: Origin, newKey: string): Edit | undefined {
  const { root } = origin.document as Manifest;
  const into = origin.path.with(-1, newKey);
  const sibling = getNode(root, into);
  if (edit.kind === 'rename') return sibling ? undefined : { ...edit, ...origin };
  return sibling && !haveOverlap(getNode(root, origin.path), sibling) ? { ...origin, kind: 'merge', into } : undefined;
}

/** Returns the effect on a rendered field of renaming its key at `source`, whose values override more general files. */
function renameInOutput(trace: Tracer, field: Origin, source: Origin, newKey: string): Edit[] {
  const document = field.document as Manifest;
  const into = field.path.with(-1, newKey);
  if (!getNode(document.root, into)) return [{ ...field, kind: 'rename', to: newKey }];
  const values = listScalars(getNode(document.root, field.path), []).flatMap(({ path, text }) => {
    const target = { document, path: [...into, ...path] };
    const overrides = getNode(document.root, target.path) ? trace(document, target.path)?.overrides : undefined;
    // A value is carried over unless the new key already has one that this source cannot override.
    return (overrides?.some((place) => place.document === source.document) ?? true) ? [set(target, text)] : [];
  });
  return [{ ...field, kind: 'remove' }, ...values];
}

function listScalars(node: TreeNode | undefined, path: FieldPath): { path: FieldPath; text: string }[] {
  if (!node || node.kind === 'scalar') return node && !isNull(node) ? [{ path, text: node.text }] : [];
  return [...node.entries.values()].flatMap(({ key, value }) => listScalars(value, [...path, key]));
}
