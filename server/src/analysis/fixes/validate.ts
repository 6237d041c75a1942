// Validates fixes: makes their edits in a copy of the workspace, and compares the findings before and after.
import { groupBy, groupByEach, isDeepEqual, uniqueBy } from '../../base/collections';
import { relativeTo } from '../../base/paths';
import type { Task } from '../../base/task';
import type { Origin, SourceDocument } from '../../kubernetes/objects/origin';
import { locate } from '../../manifest/locate';
import type { Manifest } from '../../manifest/manifest';
import { withDocuments, type SourceFile } from '../../manifest/source-file';
import type { Edit, Fix } from '../../rules/fix';
import type { Rule } from '../../rules/rule';
import { applySplices } from '../../syntax/edit/changes';
import { AnalysisContext } from '../context';
import { checkManifest } from '../diagnostics/checker';
import type { RuleFinding } from '../diagnostics/rule-finding';
import type { Splices } from '../results';
import { withEditedFiles, withStaleRenders } from '../workspace/update';
import { findManifest, findSource } from '../workspace/workspace';
import { nameOtherContainers } from './measured-values';
import { placeEdits } from './place-edits';
import type { FixPurpose } from './sharing-checks';
import { groupSplicesByFile, spliceDocuments, type SplicedDocument } from './splices';

export interface FixCandidate extends FixPurpose {
  readonly fix: Fix;
  /** The only files that the fix may change. The default is all files. */
  readonly editable?: ReadonlySet<string> | undefined;
}

export interface PlacedFix extends FixCandidate {
  /** The edits of the user's files, and of all rendered output that takes a value from the edited places. */
  readonly edits: readonly PlacedEdit[];
}

export interface AcceptedFix {
  /** The workspace with the fixes applied. */
  readonly after: AnalysisContext;
  readonly splices: Splices;
  /** The edits of the user's files, without those of rendered output. */
  readonly edits: readonly Edit[];
  /** The names of the other containers that take a measured value from the same place. */
  readonly otherContainers: readonly string[];
  /** A correction has revealed an error that the typo had hidden. */
  readonly revealsError: boolean;
}

export interface RejectedFix {
  /** The reason for the rejection, in words that can follow a colon. */
  readonly obstacle: string;
  /** Candidates of the batch that would also fail alone. The set may be incomplete. */
  readonly culprits?: ReadonlySet<PlacedFix>;
}

interface DocumentRejection extends Pick<RejectedFix, 'obstacle'> {
  /** The edits of other documents may be the cause, for example by using up a quota. */
  readonly isShared?: boolean;
}

type FixValidation = AcceptedFix | RejectedFix;

const UNEDITABLE = 'this YAML cannot be edited safely';

type PlacedEdit = Edit & Pick<Fix, 'corrects'>;

/** A document's findings by rule, and its errors by rule and key. */
interface Tally {
  readonly byRule: ReadonlyMap<Rule, readonly RuleFinding[]>;
  readonly errors: ReadonlyMap<string, readonly RuleFinding[]>;
}

export function* validateFix(before: AnalysisContext, candidate: FixCandidate): Task<FixValidation> {
  const placed = yield* placeFix(before, candidate);
  return 'obstacle' in placed ? placed : yield* validateBatch(before, [placed]);
}

/** Finds where the edits of a fix go. Nothing is parsed again, so this is cheap even in a large file. */
export function* placeFix(context: AnalysisContext, candidate: FixCandidate): Task<PlacedFix | RejectedFix> {
  const { fix, editable } = candidate;
  const placed = yield* placeEdits(context, fix, candidate);
  if ('obstacle' in placed) return placed;
  const written = placed.filter(({ document }) => document.render === undefined);
  if (written.some((edit) => breaksReference(context, edit)))
    return { obstacle: 'a patch refers to the field that would change' };
  const file = written.find(({ document }) => editable?.has(document.file) === false)?.document.file;
  if (file)
    return { obstacle: `the value is set in ${relativeTo(context.workspace.projects.getProject(file).root, file)}` };
  return { ...candidate, edits: placed.map((edit) => ({ ...edit, corrects: fix.corrects })) };
}

/** Returns whether an edit moves or removes a field that another source, such as a JSON patch, refers to. */
function breaksReference({ workspace: { layout, files } }: AnalysisContext, { kind, document, path }: Edit): boolean {
  if (kind === 'set' || kind === 'append' || kind === 'space' || kind === 'respell') return false;
  return layout
    .listRendersWithSource(document.file)
    .some(({ renderer, sources }) =>
      sources.files.some((file) => renderer.refersTo?.(files.get(file)?.source.text ?? '', path)),
    );
}

/** Accepts candidates if together they clear their findings and cause no error. `before` must be a fork. */
export function* validateBatch(before: AnalysisContext, candidates: readonly PlacedFix[]): Task<FixValidation> {
  const edits = candidates.flatMap((candidate) => candidate.edits);
  const spliced = spliceDocuments(before.workspace, edits);
  const toClear = candidates.flatMap(({ clears }) => clears ?? []);
  const fixesUnusedValue = toClear.some((found) => found.isAboutUnusedValue);
  const after = spliced && (yield* applyToCopy(before, spliced, fixesUnusedValue));
  if (!after) return { obstacle: UNEDITABLE };
  const cleared = groupBy(toClear, ({ manifest }) => manifest);
  const byDocument = groupBy(edits, ({ document }) => document);
  let revealsError = false;
  const rejections = new Map<SourceDocument, DocumentRejection>();
  for (const manifest of new Set([...spliced.map((document) => document.manifest), ...cleared.keys()])) {
    const change = { manifest, cleared: cleared.get(manifest) ?? [], edits: byDocument.get(manifest) ?? [] };
    const outcome = yield* validateDocument(before, after, change);
    if ('obstacle' in outcome) rejections.set(manifest, outcome);
    else revealsError ||= outcome.revealsError;
  }
  const [rejection] = rejections.values();
  if (rejection) return { obstacle: rejection.obstacle, culprits: findCulprits(candidates, rejections) };
  const proposed = candidates.flatMap(({ fix }) => fix.edits);
  const otherContainers = nameOtherContainers(edits, proposed);
  const written = [...byDocument].flatMap(([{ render }, inDocument]) =>
    render === undefined ? uniqueBy(inDocument, ({ path }) => path.join()) : [],
  );
  return { after, splices: groupSplicesByFile(spliced), revealsError, otherContainers, edits: written };
}

/** Returns a context whose workspace has the edited documents, or undefined if an edited file cannot be rebuilt. */
function* applyToCopy(
  { workspace, services }: AnalysisContext,
  spliced: readonly SplicedDocument[],
  fixesUnusedValue: boolean,
): Task<AnalysisContext | undefined> {
  const sources: SourceFile[] = [];
  for (const [source, documents] of groupBy(spliced, ({ manifest }) => findSource(workspace, manifest)?.source)) {
    const texts = new Map(documents.map(({ manifest, splices }) => [manifest, applySplices(manifest.text, splices)]));
    const rebuilt = source && withDocuments(source, texts);
    if (!rebuilt) return undefined;
    sources.push(rebuilt);
  }
  const edited = yield* withEditedFiles(workspace, sources);
  if (!fixesUnusedValue) return new AnalysisContext(edited, services);
  // The effect of a value that was unused is not known until the next render, so no later fix may use the old output.
  return new AnalysisContext(withStaleRenders(edited, [...groupSplicesByFile(spliced).keys()]), services);
}

/** Returns each candidate that is the only one to change a rejected document. */
function findCulprits(candidates: readonly PlacedFix[], rejections: Map<unknown, DocumentRejection>): Set<PlacedFix> {
  const listDocuments = ({ edits, clears }: PlacedFix): unknown[] => [
    clears?.manifest,
    ...edits.map((edit) => edit.document),
  ];
  const byDocument = groupByEach(candidates, listDocuments);
  const editors = [...rejections].map(([document, { isShared }]) => (isShared ? [] : (byDocument.get(document) ?? [])));
  return new Set(editors.filter(({ length }) => length === 1).flat());
}

/** Compares the findings of one document before and after the edits. */
function* validateDocument(
  before: AnalysisContext,
  after: AnalysisContext,
  { manifest, cleared, edits }: { manifest: Manifest; cleared: readonly RuleFinding[]; edits: readonly PlacedEdit[] },
): Task<DocumentRejection | { revealsError: boolean }> {
  const index = findManifest(before.workspace, manifest)?.index ?? -1;
  const edited = findSource(after.workspace, manifest)?.source.manifests[index]?.manifest;
  if (!edited || (edited.syntaxError && !manifest.syntaxError)) return { obstacle: UNEDITABLE };
  const clearedByRule = groupBy(cleared, ({ rule }) => rule);
  const mustFit = edits.some(({ policy }) => policy?.mustFit);
  const isCapacityCheck = (rule: Rule): boolean => mustFit && rule.reportsNoCapacity === true;
  const isRelevant = (rule: Rule): boolean =>
    rule.severity === 'error' || clearedByRule.has(rule) || isCapacityCheck(rule) || rule.rightSizes === true;
  const oldTally = tallyFindings(yield* checkManifest(before, manifest, isRelevant));
  const findings = yield* checkManifest(after, edited, isRelevant);
  const newTally = tallyFindings(findings);

  // Each finding that is to be cleared must lower its rule's count by one.
  for (const [rule, { length }] of clearedByRule) {
    if (countFindings(newTally, rule) > Math.max(0, countFindings(oldTally, rule) - length))
      return { obstacle: 'the LimitRanges and quotas do not allow any value that would fix the finding' };
  }
  const doubtful = findings.find((found) => isWrittenBy(edits, found));
  if (doubtful) return toRejection('the change would copy a value that looks like a typo', doubtful);
  const guardFinding = findings.find(({ finding: { guardedField } }) => guardedField && writesTo(edits, guardedField));
  if (guardFinding) return toRejection('the new value would be too low', guardFinding);
  const noRoomFinding = findings.find(
    ({ rule }) => isCapacityCheck(rule) && countFindings(newTally, rule) > countFindings(oldTally, rule),
  );
  if (noRoomFinding)
    return toRejection('the new value would not fit a LimitRange, a quota or the nodes', noRoomFinding, true);
  const newError = findNewError(oldTally, newTally);
  if (!newError || edits.every(({ corrects }) => corrects)) return { revealsError: newError !== undefined };
  return toRejection('the change would cause an error', newError, newError.rule.dependsOnOthers);
}

function toRejection(reason: string, { finding }: RuleFinding, isShared = false): DocumentRejection {
  return { obstacle: `${reason}. ${finding.message.replace(/\.$/, '')}`, isShared };
}

function findNewError(before: Tally, after: Tally): RuleFinding | undefined {
  const [, errors] =
    [...after.errors].find(([key, { length }]) => length > (before.errors.get(key)?.length ?? 0)) ?? [];
  return errors?.at(-1);
}

function countFindings({ byRule }: Tally, rule: Rule): number {
  return byRule.get(rule)?.length ?? 0;
}

/** Returns whether a finding is a warning or an error about a quantity that one of the edits has written. */
function isWrittenBy(edits: readonly PlacedEdit[], { rule, finding: { origin }, isAboutValue }: RuleFinding): boolean {
  return isAboutValue === true && rule.severity !== 'hint' && writesTo(edits, origin);
}

/** Returns whether an edit sets a field. A correction does not count, because it writes what the user meant. */
function writesTo(edits: readonly PlacedEdit[], origin: Origin): boolean {
  return edits.some(({ kind, path, corrects }) => kind === 'set' && !corrects && isDeepEqual(path, origin.path));
}

function tallyFindings(findings: readonly RuleFinding[]): Tally {
  // Through a YAML alias, one piece of text can have the same finding twice.
  const distinct = uniqueBy(findings, ({ rule, finding: { key, span, origin, ...underline }, manifest, subject }) =>
    [
      rule.id,
      key,
      (span ?? locate(manifest, origin.path, underline)).start,
      subject?.targetObject.binding.target.id,
    ].join('\0'),
  );
  // An uncertain finding counts, since the next edit may make it certain, unless it depends on other objects.
  const errors = distinct.filter(
    ({ rule, finding }) =>
      rule.severity === 'error' && !finding.isAdvice && !(finding.uncertain && rule.dependsOnOthers),
  );
  return {
    byRule: groupBy(distinct, ({ rule }) => rule),
    errors: groupBy(errors, ({ rule, finding }) => `${rule.id} ${finding.key ?? ''}`),
  };
}
