import { groupBy, isDeepEqual, uniqueBy } from '../../base/collections';
import type { Task } from '../../base/task';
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
import { breaksReference, type Purpose } from './other-users';
import { editsInSource } from './rendered-edits';
import { splicedDocuments, splicesByFile, type SplicedDocument } from './splices';

export interface Candidate extends Purpose {
  readonly fix: Fix;
}

export interface Accepted {
  /** The workspace as the candidates leave it. */
  readonly after: AnalysisContext;
  readonly splices: Splices;
  /** As they are made in the user's files. */
  readonly edits: readonly Edit[];
  /** An error shows that a mistake in the text had hidden. */
  readonly uncovers: boolean;
}

type TriedEdit = Edit & Pick<Fix, 'corrects'>;

/** How many findings a document has of each rule, and how many of each error. */
interface Counts {
  readonly byRule: ReadonlyMap<Rule, number>;
  readonly errors: ReadonlyMap<string, number>;
}

/**
 * Applies candidates to a copy of the workspace, and accepts them if each clears its finding and causes no error.
 * `before` is a fork, and is left as it is.
 */
export function* tryOut(
  before: AnalysisContext,
  candidates: readonly Candidate[],
  editable?: ReadonlySet<string>,
): Task<Accepted | undefined> {
  const edits: TriedEdit[] = [];
  for (const { fix, ...purpose } of candidates) {
    for (const edit of fix.edits) {
      const placed = yield* editsInSource(before, edit, purpose);
      if (!placed || placed.some((one) => !one.document.render && breaksReference(before, one))) return undefined;
      for (const one of placed) edits.push({ ...one, corrects: fix.corrects });
    }
  }
  const spliced = splicedDocuments(before.workspace, edits);
  const splices = spliced && splicesByFile(spliced);
  if (!splices || [...splices.keys()].some((path) => editable?.has(path) === false)) return undefined;
  const sources = editedSources(before.workspace, spliced);
  if (!sources) return undefined;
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
  for (const manifest of new Set([...spliced.map((one) => one.manifest), ...cleared.keys()])) {
    const own = byDocument.get(manifest) ?? [];
    const outcome = yield* outcomeIn(before, after, manifest, cleared.get(manifest) ?? [], own);
    if (outcome === 'fails' || (outcome === 'new error' && own.some(({ corrects }) => !corrects))) return undefined;
    uncovers ||= outcome === 'new error';
  }
  return {
    after,
    splices,
    uncovers,
    edits: [...byDocument].flatMap(([{ render }, own]) =>
      render === undefined ? uniqueBy(own, ({ path }) => path.join()) : [],
    ),
  };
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
): Task<'fails' | 'new error' | 'sound'> {
  const index = manifestOf(before.workspace, manifest)?.index ?? -1;
  const edited = sourceAround(after.workspace, manifest)?.source.manifests[index]?.manifest;
  if (!edited || (edited.fault && !manifest.fault)) return 'fails';
  const clearedByRule = groupBy(cleared, ({ rule }) => rule);
  const matters = (rule: Rule): boolean => rule.severity === 'error' || clearedByRule.has(rule);
  const [earlier, now] = [yield* findingsIn(before, manifest, matters), yield* findingsIn(after, edited, matters)];
  const [had, has] = [countsOf(earlier), countsOf(now)];
  const clears = [...clearedByRule].every(
    ([rule, { length }]) => (has.byRule.get(rule) ?? 0) <= Math.max(0, (had.byRule.get(rule) ?? 0) - length),
  );
  if (!clears || now.some((found) => isSpreadBy(edits, found))) return 'fails';
  return [...has.errors].every(([key, count]) => count <= (had.errors.get(key) ?? 0)) ? 'sound' : 'new error';
}

/** Whether a fix has written a value that we ourselves warn of. */
function isSpreadBy(edits: readonly TriedEdit[], { rule, finding: { origin }, subject }: RuleFinding): boolean {
  if (!rule.value || subject || rule.severity === 'hint') return false;
  return edits.some(({ kind, path, corrects }) => kind === 'set' && !corrects && isDeepEqual(path, origin.path));
}

function countsOf(findings: readonly RuleFinding[]): Counts {
  // Through an alias, one piece of text can have the same finding twice.
  const seen = uniqueBy(findings, ({ rule, finding: { key, span, origin, onKey }, manifest, subject }) =>
    [rule.id, key, (span ?? locate(manifest, origin.path, onKey)).start, subject?.targetObject.binding.target.id].join(
      '\0',
    ),
  );
  // An uncertain finding counts as an error, which the next edit may make it, unless its rule depends on other objects.
  const errors = seen.filter(({ rule, finding }) => rule.severity === 'error' && !(finding.uncertain && rule.together));
  const counted = <K>(list: readonly RuleFinding[], keyOf: (one: RuleFinding) => K): Map<K, number> =>
    new Map([...groupBy(list, keyOf)].map(([key, { length }]) => [key, length]));
  return {
    byRule: counted(seen, ({ rule }) => rule),
    errors: counted(errors, ({ rule, finding }) => `${rule.id} ${finding.key ?? ''}`),
  };
}
