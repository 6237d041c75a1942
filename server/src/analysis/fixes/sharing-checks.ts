// Decides whether an edit may reach all the containers and environments that use the edited text.
import { isDeepEqual } from '../../base/collections';
import type { Task } from '../../base/task';
import { isSameOrigin, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import type { Edit, EditPolicy } from '../../rules/fix';
import type { Target } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { checkManifest } from '../diagnostics/checker';
import type { RuleFinding } from '../diagnostics/rule-finding';
import { isPlanPending } from '../rendering/planned-renders';
import { listActiveRenders, listManifests } from '../workspace/workspace';
import { createSafetyCheck, hasUncountedUser } from './measured-values';
import { getRuleFixes } from './proposals';
import { listLinkedCopies, type RenderedField } from './reached-fields';

/** Says why a fix is being made. */
export interface FixPurpose {
  /** The finding that the fix must clear. A refactoring has none. */
  readonly clears?: RuleFinding | undefined;
  /** The field at which the user sees the finding or asks for the refactoring. */
  readonly home: Origin;
}

/** One edit of a fix, for which a place is sought. */
export interface EditRequest extends FixPurpose {
  readonly context: AnalysisContext;
  readonly edit: Edit;
}

/** A place in a source file where an edit of rendered output could be made. */
export interface EditSite {
  readonly origin: Origin;
  /** The document of `origin`. */
  readonly source: Manifest;
  /** The rendered field that the edit is meant for. */
  readonly field: RenderedField;
  /** The fields of all renders that would take the new value from here, including `field`. */
  readonly reachedFields: readonly RenderedField[];
  /** The place does not set the field at present, and would override the place that does. */
  readonly isOverride: boolean;
}

/** Implements one value of `EditPolicy.sharing`. */
interface SharingCheck {
  /** Decides on an edit to a file that is deployed as it is written, perhaps to several targets. */
  readonly allowsFile: (request: EditRequest) => Task<boolean>;
  /** Decides on making an edit of rendered output at one place in a source. */
  readonly allowsSite: (request: EditRequest, site: EditSite) => Task<boolean>;
  /** The reason that is shown to the user when no place is allowed. */
  readonly obstacle: string;
}

const SHARING_CHECKS: Record<NonNullable<EditPolicy['sharing']>, SharingCheck> = {
  'same-fix': {
    allowsFile: isWantedByEveryTarget,
    allowsSite: isWantedByEveryRender,
    obstacle: 'a patch or a template prevents the edit, or other environments share the value',
  },
  'safe-size': {
    allowsFile: isFileOfOneTarget,
    allowsSite: isSafeForEveryContainer,
    obstacle: 'other containers or environments share the value, or a template prevents the edit',
  },
};

export function getSharingCheck(policy: EditPolicy | undefined): SharingCheck {
  return SHARING_CHECKS[policy?.sharing ?? 'same-fix'];
}

/** Returns whether the edit or its rule declares that the change suits only one environment. */
export function isPerEnvironment({ edit, clears }: EditRequest): boolean {
  return edit.policy?.isPerEnvironment === true || clears?.rule.isPerEnvironment === true;
}

function* isWantedByEveryTarget(request: EditRequest): Task<boolean> {
  const { context, edit, clears } = request;
  if (isPerEnvironment(request) && isPlanPending(context)) return false;
  const users = listTargetsOfFile(context, edit);
  if (users.length < 2 || !clears?.subject) return true;
  const findingTarget = clears.subject.targetObject.binding.target;
  for (const { document, target } of users) {
    if (document === edit.document && target.id === findingTarget.id) continue;
    if (!(yield* hasSameFix(request, [document, clears.manifest], { ...edit, document }, target))) return false;
  }
  return true;
}

function* isWantedByEveryRender(request: EditRequest, { field, reachedFields, isOverride }: EditSite): Task<boolean> {
  const { context, edit, clears, home } = request;
  for (const { render, document, path } of reachedFields) {
    // One value may feed several fields of a render, but an override must not reach further than the value did.
    if (render === field.render && (document === field.document || !isOverride)) continue;
    const isWanted = clears
      ? yield* hasSameFix(request, listManifests(render.output), { ...edit, document, path })
      : listActiveRenders(context.workspace, home.document.file).includes(render);
    if (!isWanted) return false;
  }
  return true;
}

function* isFileOfOneTarget({ context, edit }: EditRequest): Task<boolean> {
  yield;
  // A file that is deployed as it is may also be a source of another environment's render.
  const isRenderSource = ({ file }: Manifest): boolean =>
    context.workspace.layout.listRendersWithSource(file).length > 0;
  return (
    !hasUncountedUser(context, edit.document, edit.document) &&
    !listLinkedCopies(context, edit.document).some(isRenderSource) &&
    listTargetsOfFile(context, edit).length < 2
  );
}

function* isSafeForEveryContainer({ context, edit }: EditRequest, site: EditSite): Task<boolean> {
  yield;
  const isSafeForOtherContainer = createSafetyCheck(context, edit);
  return (
    site.reachedFields.every((reached) => isSameOrigin(edit, reached) || isSafeForOtherContainer(reached)) &&
    !hasUncountedUser(context, site.source, site.field.document)
  );
}

/** Lists the targets that deploy the edited document, under each path that links give its file. */
function listTargetsOfFile(context: AnalysisContext, edit: Edit): { document: Manifest; target: Target }[] {
  return listLinkedCopies(context, edit.document).flatMap(
    (document) =>
      context.workspace.files.get(document.file)?.bindings.map(({ target }) => ({ document, target })) ?? [],
  );
}

/** Returns whether `manifests` have a finding of the same rule (in `target`, if given) whose fix makes this edit. */
function* hasSameFix(
  { context, clears, home }: EditRequest,
  manifests: readonly Manifest[],
  edit: Edit,
  target?: Target,
): Task<boolean> {
  const getEffect = (change: Edit): unknown => [change.kind, 'value' in change && change.value];
  const isSameEdit = (proposed: Edit): boolean =>
    isSameOrigin(proposed, edit) && isDeepEqual(getEffect(proposed), getEffect(edit));
  for (const manifest of new Set(manifests)) {
    for (const found of yield* checkManifest(context, manifest, (rule) => rule === clears?.rule)) {
      if (found.rule !== clears?.rule || (target && found.subject?.targetObject.binding.target.id !== target.id))
        continue;
      if ((yield* getRuleFixes(context, found, home.document.file)).some(({ edits }) => edits.some(isSameEdit)))
        return true;
    }
  }
  return false;
}
