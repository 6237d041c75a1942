import { isDeepEqual } from '../../base/collections';
import type { Task } from '../../base/task';
import { isSameOrigin, type Origin, type SourceDocument } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import type { Edit } from '../../rules/fix';
import type { Target } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { findingsIn, type RuleFinding } from '../diagnostics/checker';
import { namesOfFile } from '../links';
import { isPlanPending } from '../rendering/whole-plan';
import { manifestOf } from '../workspace/workspace';
import { fixesOf } from './proposals';

// A file may serve several environments. A fix for one may change another only where that one asks for the same.

/** What a fix is for. */
export interface Purpose {
  /** The finding that must go. A refactoring has none. */
  readonly clears?: RuleFinding | undefined;
  /** Where the user sees the finding. */
  readonly home: Origin;
}

/** Whether an edit is for the sake of one environment's quotas, LimitRanges, nodes or measured use. */
export function dependsOnPolicy({ forPolicy, measured }: Edit, { clears }: Purpose): boolean {
  return forPolicy === true || measured === true || clears?.rule.isPerEnvironment === true;
}

/** A document under each path of its file. */
export function copiesOf(context: AnalysisContext, document: SourceDocument): Manifest[] {
  const { workspace } = context;
  const index = manifestOf(workspace, document)?.index ?? -1;
  return namesOfFile(context, document.file).flatMap(
    (path) => workspace.files.get(path)?.source.manifests[index]?.manifest ?? [],
  );
}

/** Whether an edit takes a field from where another source of some render expects it. */
export function breaksReference(
  { workspace: { layout, files } }: AnalysisContext,
  { kind, document, path }: Edit,
): boolean {
  if (kind === 'set' || kind === 'append' || kind === 'space' || kind === 'respell') return false;
  return layout
    .withSource(document.file)
    .some(({ renderer, sources }) =>
      sources.files.some((file) => renderer.refersTo?.(files.get(file)?.source.text ?? '', path)),
    );
}

/** Whether a finding of the same rule in some documents has a fix with the same edit. */
export function* isAskedFor(
  context: AnalysisContext,
  manifests: readonly Manifest[],
  edit: Edit,
  { clears, home }: { clears: RuleFinding; home: Origin },
  target?: Target,
): Task<boolean> {
  const effectOf = (one: Edit): unknown => [one.kind, 'value' in one && one.value];
  const isSame = (other: Edit): boolean => isSameOrigin(other, edit) && isDeepEqual(effectOf(other), effectOf(edit));
  for (const manifest of new Set(manifests)) {
    for (const found of yield* findingsIn(context, manifest, (rule) => rule === clears.rule)) {
      if (found.rule !== clears.rule || (target && found.subject?.targetObject.binding.target.id !== target.id))
        continue;
      if ((yield* fixesOf(context, found, home.document.file)).some(({ edits }) => edits.some(isSame))) return true;
    }
  }
  return false;
}

/** For an edit to a file as it is written, which may be in several targets, or in several folders through links. */
export function* suitsEveryUserOfFile(context: AnalysisContext, edit: Edit, purpose: Purpose): Task<boolean> {
  const { clears, home } = purpose;
  if (dependsOnPolicy(edit, purpose) && isPlanPending(context)) return false;
  // A file that is applied as it is may also be listed by the kustomization of another environment.
  const isRendered = ({ file }: Manifest): boolean => context.workspace.layout.withSource(file).length > 0;
  if (edit.measured && copiesOf(context, edit.document).some(isRendered)) return false;
  const users = copiesOf(context, edit.document).flatMap(
    (document) =>
      context.workspace.files.get(document.file)?.bindings.map(({ target }) => ({ document, target })) ?? [],
  );
  if (users.length < 2) return true;
  if (edit.measured || !clears?.subject) return !edit.measured;
  const own = clears.subject.targetObject.binding.target;
  for (const { document, target } of users) {
    if (document === edit.document && target.id === own.id) continue;
    if (!(yield* isAskedFor(context, [document, clears.manifest], { ...edit, document }, { clears, home }, target)))
      return false;
  }
  return true;
}
