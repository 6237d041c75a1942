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
import { sharersAmong } from './measured-sharers';
import { inNewPatch } from './new-patch';
import { breaksReference, type Purpose } from './other-users';
import { editsInSource } from './rendered-edits';
import { splicedDocuments, splicesByFile, type SplicedDocument } from './splices';

export interface Candidate extends Purpose {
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

const UNPLACED = 'a patch or a template stands in the way, or other environments share the value';
const SHARED = 'other containers or environments share the value, or a template stands in the way';
const UNEDITABLE = 'the way it is written cannot be edited safely';

type TriedEdit = Edit & Pick<Fix, 'corrects'>;

/** A document's findings by rule, and its errors by rule and key. */
interface Tally {
  readonly byRule: ReadonlyMap<Rule, readonly RuleFinding[]>;
  readonly errors: ReadonlyMap<string, readonly RuleFinding[]>;
}

export function* tryOut(
  before: AnalysisContext,
  candidate: Candidate,
  editable?: ReadonlySet<string>,
): Task<Accepted | undefined> {
  const verdict = yield* trialOf(before, candidate, editable);
  return 'obstacle' in verdict ? undefined : verdict;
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
  const placed = yield* placedEdits(context, fix, candidate);
  if (!placed) return { obstacle: fix.edits.some(({ measured }) => measured) ? SHARED : UNPLACED };
  const written = placed.filter(({ document }) => document.render === undefined);
  if (written.some((edit) => breaksReference(context, edit)))
    return { obstacle: 'a patch refers to what would change' };
  const other = written.find(({ document }) => editable?.has(document.file) === false)?.document.file;
  if (other) return { obstacle: `it is set in ${relativeTo(context.workspace.projects.projectOf(other).root, other)}` };
  return { ...candidate, edits: placed.map((edit) => ({ ...edit, corrects: fix.corrects })) };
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
  const splices = spliced && splicesByFile(spliced);
  if (!splices) return { obstacle: UNEDITABLE };
  const sources = editedSources(before.workspace, spliced);
  if (!sources) return { obstacle: UNEDITABLE };
  const edited = yield* withEditedFiles(before.workspace, sources);
  // Nothing is known of what a setting does once it takes effect, so no further fix may rest on the old output.
  const isMendingIdle = candidates.some(({ clears }) => clears?.isIdle);
  const after = new AnalysisContext(
    isMendingIdle ? withStaleRenders(edited, [...splices.keys()]) : edited,
    before.services,
  );

  const cleared = groupBy(
    candidates.flatMap(({ clears }) => clears ?? []),
    ({ manifest }) => manifest,
  );
  const byDocument = groupBy(edits, ({ document }) => document);
  let uncovers = false;
  const refusals = new Map<SourceDocument, Refusal>();
  for (const manifest of new Set([...spliced.map((one) => one.manifest), ...cleared.keys()])) {
    const outcome = yield* outcomeIn(
      before,
      after,
      manifest,
      cleared.get(manifest) ?? [],
      byDocument.get(manifest) ?? [],
    );
    if ('obstacle' in outcome) refusals.set(manifest, outcome);
    else uncovers ||= outcome.uncovers;
  }
  const [refusal] = refusals.values();
  if (refusal) return { obstacle: refusal.obstacle, culprits: findCulprits(candidates, refusals) };
  return {
    after,
    splices,
    uncovers,
    sharers: sharersAmong(
      edits,
      candidates.flatMap(({ fix }) => fix.edits),
    ),
    edits: [...byDocument].flatMap(([{ render }, own]) =>
      render === undefined ? uniqueBy(own, ({ path }) => path.join()) : [],
    ),
  };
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

function* placedEdits(context: AnalysisContext, { edits }: Fix, purpose: Purpose): Task<Edit[] | undefined> {
  const [placed, unplaced]: [Edit[], Edit[]] = [[], []];
  for (const edit of edits) {
    const own = yield* editsInSource(context, edit, purpose);
    if (!own && !edit.measured) return undefined;
    if (own) placed.push(...own);
    else unplaced.push(edit);
  }
  const patched = unplaced.length > 0 ? inNewPatch(context, unplaced) : [];
  return patched && [...placed, ...patched];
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

function* outcomeIn(
  before: AnalysisContext,
  after: AnalysisContext,
  manifest: Manifest,
  cleared: readonly RuleFinding[],
  edits: readonly TriedEdit[],
): Task<Refusal | { uncovers: boolean }> {
  const index = manifestOf(before.workspace, manifest)?.index ?? -1;
  const edited = sourceAround(after.workspace, manifest)?.source.manifests[index]?.manifest;
  if (!edited || (edited.fault && !manifest.fault)) return { obstacle: UNEDITABLE };
  const clearedByRule = groupBy(cleared, ({ rule }) => rule);
  // A measured value may size other containers too, for which nobody has asked whether there is room.
  const isOnRoom = (rule: Rule): boolean => rule.reportsNoCapacity === true && edits.some(({ measured }) => measured);
  const matters = (rule: Rule): boolean =>
    rule.severity === 'error' || clearedByRule.has(rule) || isOnRoom(rule) || rule.rightSizes === true;
  const [earlier, now] = [yield* findingsIn(before, manifest, matters), yield* findingsIn(after, edited, matters)];
  const [had, has] = [tallyOf(earlier), tallyOf(now)];
  const clears = [...clearedByRule].every(
    ([rule, { length }]) => countOf(has, rule) <= Math.max(0, countOf(had, rule) - length),
  );
  if (!clears) return { obstacle: 'no value that policy allows would cure it' };
  const spread = now.find((found) => isSpreadBy(edits, found));
  if (spread) return { obstacle: `that would copy a doubtful value. ${spread.finding.message.replace(/\.$/, '')}` };
  const guard = now.find(({ finding: { guards } }) => guards && writesTo(edits, guards));
  if (guard) return { obstacle: `that would be too little. ${guard.finding.message.replace(/\.$/, '')}` };
  const crowded = now.find(({ rule }) => isOnRoom(rule) && countOf(has, rule) > countOf(had, rule));
  if (crowded)
    return { obstacle: `there is no room for it. ${crowded.finding.message.replace(/\.$/, '')}`, isShared: true };
  const [, more] = [...has.errors].find(([key, { length }]) => length > (had.errors.get(key)?.length ?? 0)) ?? [];
  const newError = more?.at(-1);
  if (!newError || edits.every(({ corrects }) => corrects)) return { uncovers: newError !== undefined };
  return {
    obstacle: `that would cause an error. ${newError.finding.message.replace(/\.$/, '')}`,
    isShared: newError.rule.dependsOnOthers === true,
  };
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
