import { groupBy, uniqueBy } from '../../base/collections';
import type { Task } from '../../base/task';
import type { Origin } from '../../kubernetes/objects/origin';
import { locate } from '../../manifest/locate';
import type { Manifest } from '../../manifest/manifest';
import { withDocuments, type SourceFile } from '../../manifest/source-file';
import type { Edit } from '../../rules/fix';
import type { Rule } from '../../rules/rule';
import { applySplices } from '../../syntax/edit/changes';
import { AnalysisContext } from '../context';
import { findingsIn, type RuleFinding } from '../diagnostics/checker';
import type { Splices } from '../results';
import { withEditedFiles } from '../workspace/update';
import { manifestOf, sourceAround, type Workspace } from '../workspace/workspace';
import { editsInSource } from './rendered-edits';
import { splicedDocuments, splicesByFile, type SplicedDocument } from './splices';

export interface Candidate {
  readonly edits: readonly Edit[];
  /** The finding that must go. A refactoring has none. */
  readonly clears?: RuleFinding | undefined;
  /** Where the user sees the finding. */
  readonly home?: Origin | undefined;
}

export interface Accepted {
  /** The workspace as the candidates leave it. */
  readonly after: AnalysisContext;
  readonly splices: Splices;
}

/** How many findings a document has of each rule, and how many of each error. */
interface Counts {
  readonly byRule: ReadonlyMap<Rule, number>;
  readonly errors: ReadonlyMap<string, number>;
}

/**
 * Applies candidates to a copy of the workspace, and accepts them if each clears its finding and no edited document gains an error.
 * `before` is a fork, and is left as it is.
 */
export function* tryOut(
  before: AnalysisContext,
  candidates: readonly Candidate[],
  editable?: ReadonlySet<string>,
): Task<Accepted | undefined> {
  const edits = candidates.flatMap(({ edits: own, home }) => own.map((edit) => editsInSource(before, edit, home)));
  const spliced = edits.includes(undefined)
    ? undefined
    : splicedDocuments(
        before.workspace,
        edits.flatMap((list) => list ?? []),
      );
  const splices = spliced && splicesByFile(spliced);
  if (!splices || [...splices.keys()].some((path) => editable?.has(path) === false)) return undefined;
  const sources = editedSources(before.workspace, spliced);
  if (!sources) return undefined;
  const after = new AnalysisContext(yield* withEditedFiles(before.workspace, sources), before.services);

  const cleared = groupBy(
    candidates.flatMap(({ clears }) => clears ?? []),
    ({ manifest }) => manifest,
  );
  for (const manifest of new Set([...spliced.map((one) => one.manifest), ...cleared.keys()])) {
    if (!(yield* keepsPromise(before, after, manifest, cleared.get(manifest) ?? []))) return undefined;
  }
  return { after, splices };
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

function* keepsPromise(
  before: AnalysisContext,
  after: AnalysisContext,
  manifest: Manifest,
  cleared: readonly RuleFinding[],
): Task<boolean> {
  const index = manifestOf(before.workspace, manifest)?.index ?? -1;
  const edited = sourceAround(after.workspace, manifest)?.source.manifests[index]?.manifest;
  if (!edited || (edited.fault && !manifest.fault)) return false;
  const clearedByRule = groupBy(cleared, ({ rule }) => rule);
  const matters = (rule: Rule): boolean => rule.severity === 'error' || clearedByRule.has(rule);
  const [had, has] = [
    countsOf(yield* findingsIn(before, manifest, matters)),
    countsOf(yield* findingsIn(after, edited, matters)),
  ];
  return (
    [...clearedByRule].every(
      ([rule, { length }]) => (has.byRule.get(rule) ?? 0) <= Math.max(0, (had.byRule.get(rule) ?? 0) - length),
    ) && [...has.errors].every(([key, count]) => count <= (had.errors.get(key) ?? 0))
  );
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
