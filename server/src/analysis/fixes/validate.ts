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
import { findingsIn, type RuleFinding } from '../diagnostics/checker';
import type { Splices } from '../results';
import { withEditedFiles, withStaleRenders } from '../workspace/update';
import { manifestOf, sourceAround, type Workspace } from '../workspace/workspace';
import { sharersAmong } from './measured-values';
import { placeEdits } from './place-edits';
import type { FixPurpose } from './sharing-checks';
import { splicedDocuments, splicesByFile, type SplicedDocument } from './splices';

export interface Candidate extends FixPurpose {
  readonly fix: Fix;
}

export interface PlacedCandidate extends Candidate {
  /** In the user's files, and in all rendered output that takes a value from there. */
  readonly edits: readonly TriedEdit[];
}

export interface Accepted {
  /** The workspace as the candidates leave it. */
  readonly after: AnalysisContext;
  readonly splices: Splices;
  /** As they are made in the user's files. */
  readonly edits: readonly Edit[];
  /** The names of the other containers that take a measured value from the same place. */
  readonly sharers: readonly string[];
  /** An error shows that a mistake in the text had hidden. */
  readonly uncovers: boolean;
}

export interface Refused {
  /** Why, in words that can follow a colon. */
  readonly obstacle: string;
  /** Of the candidates that were tried together, those that would fail alone too. There may be more. */
  readonly culprits?: ReadonlySet<PlacedCandidate>;
}

/** Why the result in one document is not accepted. */
interface Refusal extends Pick<Refused, 'obstacle'> {
  /** The edits of other documents may be the cause, as when they take the room in a quota. */
  readonly isShared?: boolean;
}

const UNEDITABLE = 'the way it is written cannot be edited safely';

type TriedEdit = Edit & Pick<Fix, 'corrects'>;

/** A document's findings by rule, and its errors by rule and key. */
interface Tally {
  readonly byRule: ReadonlyMap<Rule, readonly RuleFinding[]>;
  readonly errors: ReadonlyMap<string, readonly RuleFinding[]>;
}

export function* trialOf(
  before: AnalysisContext,
  candidate: Candidate,
  editable?: ReadonlySet<string>,
): Task<Accepted | Refused> {
  const placed = yield* placeCandidate(before, candidate, editable);
  return 'obstacle' in placed ? placed : yield* tryTogether(before, [placed]);
}

/** Finds where the edits of a fix go. Nothing is parsed again, so this costs little even in a large file. */
export function* placeCandidate(
  context: AnalysisContext,
  candidate: Candidate,
  editable?: ReadonlySet<string>,
): Task<PlacedCandidate | Refused> {
  const { fix } = candidate;
  const placed = yield* placeEdits(context, fix, candidate);
  if ('obstacle' in placed) return placed;
  const written = placed.filter(({ document }) => document.render === undefined);
  if (written.some((edit) => breaksReference(context, edit)))
    return { obstacle: 'a patch refers to what would change' };
  const other = written.find(({ document }) => editable?.has(document.file) === false)?.document.file;
  if (other) return { obstacle: `it is set in ${relativeTo(context.workspace.projects.projectOf(other).root, other)}` };
  return { ...candidate, edits: placed.map((edit) => ({ ...edit, corrects: fix.corrects })) };
}

/** Whether an edit takes a field from where another source of some render expects it. */
function breaksReference({ workspace: { layout, files } }: AnalysisContext, { kind, document, path }: Edit): boolean {
  if (kind === 'set' || kind === 'append' || kind === 'space' || kind === 'respell') return false;
  return layout
    .withSource(document.file)
    .some(({ renderer, sources }) =>
      sources.files.some((file) => renderer.refersTo?.(files.get(file)?.source.text ?? '', path)),
    );
}

/**
 * Applies candidates to a copy of the workspace, and accepts them if each clears its finding and causes no error.
 * `before` is a fork, and is left as it is.
 */
export function* tryTogether(
  before: AnalysisContext,
  candidates: readonly PlacedCandidate[],
): Task<Accepted | Refused> {
  const edits = candidates.flatMap((candidate) => candidate.edits);
  const spliced = splicedDocuments(before.workspace, edits);
  const after = spliced && (yield* applyToCopy(before, spliced, candidates));
  if (!after) return { obstacle: UNEDITABLE };
  const cleared = groupBy(
    candidates.flatMap(({ clears }) => clears ?? []),
    ({ manifest }) => manifest,
  );
  const byDocument = groupBy(edits, ({ document }) => document);
  let uncovers = false;
  const refusals = new Map<SourceDocument, Refusal>();
  for (const manifest of new Set([...spliced.map((one) => one.manifest), ...cleared.keys()])) {
    const change = { manifest, cleared: cleared.get(manifest) ?? [], edits: byDocument.get(manifest) ?? [] };
    const outcome = yield* outcomeIn(before, after, change);
    if ('obstacle' in outcome) refusals.set(manifest, outcome);
    else uncovers ||= outcome.uncovers;
  }
  const [refusal] = refusals.values();
  if (refusal) return { obstacle: refusal.obstacle, culprits: findCulprits(candidates, refusals) };
  const proposed = candidates.flatMap(({ fix }) => fix.edits);
  const written = [...byDocument].flatMap(([{ render }, own]) =>
    render === undefined ? uniqueBy(own, ({ path }) => path.join()) : [],
  );
  return { after, splices: splicesByFile(spliced), uncovers, sharers: sharersAmong(edits, proposed), edits: written };
}

/** Returns a context whose workspace has the edited documents, or undefined if an edited file cannot be rebuilt. */
function* applyToCopy(
  { workspace, services }: AnalysisContext,
  spliced: readonly SplicedDocument[],
  candidates: readonly PlacedCandidate[],
): Task<AnalysisContext | undefined> {
  const sources = editedSources(workspace, spliced);
  if (!sources) return undefined;
  const edited = yield* withEditedFiles(workspace, sources);
  if (!candidates.some(({ clears }) => clears?.isIdle)) return new AnalysisContext(edited, services);
  // The effect of a value that was unused is not known until the next render, so no later fix may use the old output.
  return new AnalysisContext(withStaleRenders(edited, [...splicesByFile(spliced).keys()]), services);
}

/** The candidates that are alone in changing a document whose result is not accepted. */
function findCulprits(
  candidates: readonly PlacedCandidate[],
  refusals: ReadonlyMap<SourceDocument, Refusal>,
): Set<PlacedCandidate> {
  const byDocument = groupByEach(candidates, ({ edits, clears }) => [
    ...edits.map(({ document }) => document),
    ...(clears ? [clears.manifest] : []),
  ]);
  return new Set(
    [...refusals].flatMap(([document, { isShared }]) => {
      const editors = byDocument.get(document) ?? [];
      return editors.length === 1 && !isShared ? editors : [];
    }),
  );
}

function editedSources(workspace: Workspace, spliced: readonly SplicedDocument[]): SourceFile[] | undefined {
  const sources = [...groupBy(spliced, ({ manifest }) => sourceAround(workspace, manifest)?.source)].map(
    ([source, documents]) =>
      source &&
      withDocuments(
        source,
        new Map(documents.map(({ manifest, splices }) => [manifest, applySplices(manifest.text, splices)])),
      ),
  );
  return sources.every((source) => source !== undefined) ? sources : undefined;
}

/** Compares the findings of one document before and after the edits. */
function* outcomeIn(
  before: AnalysisContext,
  after: AnalysisContext,
  { manifest, cleared, edits }: { manifest: Manifest; cleared: readonly RuleFinding[]; edits: readonly TriedEdit[] },
): Task<Refusal | { uncovers: boolean }> {
  const index = manifestOf(before.workspace, manifest)?.index ?? -1;
  const edited = sourceAround(after.workspace, manifest)?.source.manifests[index]?.manifest;
  if (!edited || (edited.fault && !manifest.fault)) return { obstacle: UNEDITABLE };
  const clearedByRule = groupBy(cleared, ({ rule }) => rule);
  const mustFit = edits.some(({ policy }) => policy?.mustFit);
  const isCapacityCheck = (rule: Rule): boolean => mustFit && rule.reportsNoCapacity === true;
  const matters = (rule: Rule): boolean =>
    rule.severity === 'error' || clearedByRule.has(rule) || isCapacityCheck(rule) || rule.rightSizes === true;
  const had = tallyOf(yield* findingsIn(before, manifest, matters));
  const findings = yield* findingsIn(after, edited, matters);
  const has = tallyOf(findings);

  for (const [rule, { length }] of clearedByRule) {
    if (countOf(has, rule) > Math.max(0, countOf(had, rule) - length))
      return { obstacle: 'no value that policy allows would cure it' };
  }
  const spread = findings.find((found) => isSpreadBy(edits, found));
  if (spread) return rejectFor('that would copy a doubtful value', spread);
  const guard = findings.find(({ finding: { guards } }) => guards && writesTo(edits, guards));
  if (guard) return rejectFor('that would be too little', guard);
  const crowded = findings.find(({ rule }) => isCapacityCheck(rule) && countOf(has, rule) > countOf(had, rule));
  if (crowded) return rejectFor('there is no room for it', crowded, true);
  const newError = findNewError(had, has);
  if (!newError || edits.every(({ corrects }) => corrects)) return { uncovers: newError !== undefined };
  return rejectFor('that would cause an error', newError, newError.rule.dependsOnOthers);
}

function rejectFor(reason: string, { finding }: RuleFinding, isShared = false): Refusal {
  return { obstacle: `${reason}. ${finding.message.replace(/\.$/, '')}`, isShared };
}

function findNewError(before: Tally, after: Tally): RuleFinding | undefined {
  const [, errors] =
    [...after.errors].find(([key, { length }]) => length > (before.errors.get(key)?.length ?? 0)) ?? [];
  return errors?.at(-1);
}

function countOf({ byRule }: Tally, rule: Rule): number {
  return byRule.get(rule)?.length ?? 0;
}

/** Whether a fix has written a value that we ourselves warn of. */
function isSpreadBy(edits: readonly TriedEdit[], { rule, finding: { origin }, isAboutValue }: RuleFinding): boolean {
  return isAboutValue === true && rule.severity !== 'hint' && writesTo(edits, origin);
}

/** A correction does not count: it writes what the user meant to. */
function writesTo(edits: readonly TriedEdit[], origin: Origin): boolean {
  return edits.some(({ kind, path, corrects }) => kind === 'set' && !corrects && isDeepEqual(path, origin.path));
}

function tallyOf(findings: readonly RuleFinding[]): Tally {
  // Through an alias, one piece of text can have the same finding twice.
  const seen = uniqueBy(findings, ({ rule, finding: { key, span, origin, ...underline }, manifest, subject }) =>
    [
      rule.id,
      key,
      (span ?? locate(manifest, origin.path, underline)).start,
      subject?.targetObject.binding.target.id,
    ].join('\0'),
  );
  // An uncertain finding counts as an error, which the next edit may make it, unless its rule depends on other objects.
  const errors = seen.filter(
    ({ rule, finding }) =>
      rule.severity === 'error' && !finding.isAdvice && !(finding.uncertain && rule.dependsOnOthers),
  );
  return {
    byRule: groupBy(seen, ({ rule }) => rule),
    errors: groupBy(errors, ({ rule, finding }) => `${rule.id} ${finding.key ?? ''}`),
  };
}
