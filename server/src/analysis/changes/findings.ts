// Decides which findings are new, worse or resolved. Findings are matched by rule, key, object and field, because their
// lines and figures change.
import { groupBy } from '../../base/collections';
import { pairUp } from '../../base/pairs';
import { titleOf } from '../../kubernetes/objects/objects';
import { isWithin, type FieldPath } from '../../kubernetes/objects/origin';
import { renderFailed } from '../../rules/engine-rules';
import { SEVERITIES, type Finding, type Severity } from '../../rules/rule';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import { targetName } from '../../targets/target-names';
import type { TargetObject } from '../../targets/target-object';
import type { FindingChange } from '../change-model';
import type { AnalysisContext } from '../context';
import { levelOf, severityOf, type FixableDiagnostic } from '../diagnostics/diagnose';
import type { LocatedFinding } from '../diagnostics/located-findings';
import { clipped, inTargets } from '../diagnostics/wording';
import { isComplete, uncountedIn } from '../rendering/not-counted';
import { objectsOf } from '../workspace/workspace';
import { wasCounted } from './blind-spots';
import type { Counterparts } from './counterparts';
import type { GapVersion } from './gap-inputs';
import type { Sides } from './moves';

/** A finding in one target. One diagnostic represents all occurrences that have the same message. */
interface Occurrence {
  readonly diagnostic: FixableDiagnostic;
  readonly located: LocatedFinding | undefined;
  readonly object: TargetObject | undefined;
  readonly severity: Severity;
  /** Identifies the problem within its object or file. The value is the same in both versions. */
  readonly problemKey: string;
}

export interface PlacedFindingChange extends FindingChange {
  /** The objects for which the finding has changed. */
  readonly objects: readonly TargetObject[];
}

export function compareFindings(
  counterparts: Counterparts,
  diagnostics: { readonly before: readonly FixableDiagnostic[]; readonly after: readonly FixableDiagnostic[] },
): PlacedFindingChange[] {
  const [before, after] = [
    listOccurrences(counterparts.before, diagnostics.before),
    listOccurrences(counterparts.after, diagnostics.after),
  ];
  const ids = new Map<unknown, number>();
  const idOf = (owner: unknown): number => ids.get(owner) ?? ids.set(owner, ids.size).size - 1;
  const owners = new Map([
    ...before.map((one) => [one, idOf(one.object ?? one.diagnostic.file)] as const),
    ...after.map(
      (one) =>
        [one, idOf(one.object ? (counterparts.earlierOf(one.object) ?? one.object) : one.diagnostic.file)] as const,
    ),
  ]);
  const keyOf = (one: Occurrence): string => `${owners.get(one) ?? ''} ${one.problemKey}`;
  const isOnlyIn = (other: AnalysisContext, { object, diagnostic }: Occurrence): boolean =>
    !object && !other.workspace.files.get(diagnostic.file);
  const earlierOf = pairUp(before, after, [
    { keyOf: (one) => keyOf(one) + getWording(one) },
    { keyOf },
    // A file of values, or a patch, that has moved.
    {
      keyOf: (one) => one.problemKey + getWording(one),
      allows: (earlier, later) => isOnlyIn(counterparts.after, earlier) && isOnlyIn(counterparts.before, later),
    },
  ]);

  const lasting = new Set(earlierOf.values());
  const [lone, gone] = [after.filter((one) => !earlierOf.has(one)), before.filter((one) => !lasting.has(one))];
  const isInconclusive = ({ object }: Occurrence, side: 'before' | 'after'): boolean =>
    !!object && counterparts.isInconclusive(object, side);
  // Where one side could not be rendered or parsed, a finding is known again by its place in the text.
  const earlierByPlace = groupBy(lone.length > 0 ? before : [], toFieldKey);
  for (const later of lone) {
    const earlier = earlierByPlace
      .get(toFieldKey(later))
      ?.find((one) => isInconclusive(later, 'after') || isInconclusive(one, 'before'));
    if (earlier) earlierOf.set(later, earlier);
  }
  const added = lone.filter((one) => !earlierOf.has(one));
  const worse = [...earlierOf].filter(([later, earlier]) => isWorse(later, earlier)).map(([later]) => later);
  const stillMarked = new Set(gone.length > 0 ? lone.map(toFieldKey) : []);
  const cured = gone.filter(
    (one) =>
      !isInconclusive(one, 'before') &&
      !hasTotalBecomeIncomplete(counterparts, one) &&
      (one.object ?? !stillMarked.has(toFieldKey(one))),
  );
  const all = [
    ...added.map((one) => [one, 'new'] as const),
    ...worse.map((one) => [one, 'worse'] as const),
    ...cured.map((one) => [one, 'cured'] as const),
  ];
  return [...groupBy(all, ([{ diagnostic }]) => diagnostic)].map(([diagnostic, own]) => ({
    status: own[0][1],
    diagnostic,
    objects: own.flatMap(([{ object }]) => object ?? []),
  }));
}

function listOccurrences({ workspace }: AnalysisContext, diagnostics: readonly FixableDiagnostic[]): Occurrence[] {
  return diagnostics.flatMap((diagnostic): Occurrence[] => {
    const { rule, severity, alike } = diagnostic;
    if (!alike) return [{ diagnostic, located: undefined, object: undefined, severity, problemKey: rule.id }];
    return alike.map((located) => {
      const { finding, manifest, subject, target } = located;
      const enclosing = objectsOf(workspace, manifest).filter(({ object }) => isWithin(finding.origin, object.origin));
      const object =
        subject?.targetObject ?? enclosing.find(({ binding }) => targetName(binding.target) === target) ?? enclosing[0];
      const start = object?.object.origin.path ?? [];
      // A finding about totals belongs to the whole object, because the field that it marks depends on the figures.
      const field = rule.dependsOnOthers
        ? []
        : toStablePath(nodeAt(manifest.root, start), finding.origin.path.slice(start.length));
      // A document that does not parse has no object, so it is identified by whatever kind and name could be read.
      const title = manifest.fault && manifest.parts.map(titleOf);
      const problemKey = JSON.stringify([rule.id, finding.key, title, subject?.prediction.podSet?.name, field]);
      return { diagnostic, located, object, severity: severityOf(located, severity), problemKey };
    });
  });
}

/** Replaces the list indexes in a path with the items' names, so that inserting an item does not change the path. */
function toStablePath(root: TreeNode | undefined, path: FieldPath): FieldPath {
  return path.map((key, depth) => {
    const name = typeof key === 'number' ? nodeAt(root, [...path.slice(0, depth + 1), 'name']) : undefined;
    return name?.kind === 'scalar' ? name.text : key;
  });
}

function getWording({ located, diagnostic }: Occurrence): string {
  return located?.manifest.fault
    ? located.manifest.text
    : (located?.finding.message ?? diagnostic.message.replace(/ \(in [^()]*\)$/, ''));
}

function toFieldKey({ diagnostic: { file, rule }, located }: Occurrence): string {
  const field = located && toStablePath(located.location.manifest.root, located.location.origin.path);
  return JSON.stringify([file, rule.id, located?.finding.key, field]);
}

/** Whether a finding about a total has disappeared only because part of that total is no longer counted. */
function hasTotalBecomeIncomplete(counterparts: Counterparts, { object, diagnostic }: Occurrence): boolean {
  const later = object && diagnostic.rule.dependsOnOthers && counterparts.laterOf(object);
  return (
    !!later &&
    !isComplete(counterparts.after, later.binding.target, later) &&
    isComplete(counterparts.before, object.binding.target, object)
  );
}

function isWorse(later: Occurrence, earlier: Occurrence): boolean {
  const getExcess = ({ located }: Occurrence): NonNullable<Finding['excess']> => located?.finding.excess ?? {};
  return (
    SEVERITIES.indexOf(later.severity) < SEVERITIES.indexOf(earlier.severity) ||
    Object.entries(getExcess(later)).some(([measure, amount]) => amount > (getExcess(earlier)[measure] ?? 0))
  );
}

/** Reports the targets that no longer render, among the gaps that the change `added`. Equal failures are merged. */
export function findBrokenTargets({ before, after }: Sides, added: readonly GapVersion[]): FindingChange[] {
  const failed = added.filter(({ gap }) => gap.cause === 'failed');
  // A build whose remote base is not fetched may fail although nothing is wrong with it.
  const unfetched = new Set(uncountedIn(after).flatMap(({ gap, renderable }) => (gap.remote && renderable) ?? []));
  const broken = failed.filter(
    ({ uncounted }) =>
      uncounted && !(uncounted.renderable && unfetched.has(uncounted.renderable)) && wasCounted(before, uncounted),
  );
  const groups = groupBy(broken, ({ gap: { location, reason } }) => JSON.stringify([location, reason]));
  return [...groups.values()].flatMap((group): FindingChange[] => {
    const { location, kind = '', name = '', reason } = group[0].gap;
    const severity = levelOf(after.workspace, location.file, renderFailed);
    if (severity === 'off') return [];
    const lines = after.workspace.files.get(location.file)?.source.lines;
    const span = { start: lines?.offsetAt(location.range.start) ?? 0, end: lines?.offsetAt(location.range.end) ?? 0 };
    const environments = group.flatMap(({ gap, uncounted }) => (uncounted?.deployment && gap.environment) ?? []);
    const message = clipped(`${kind} ${name} no longer renders: ${reason}.`) + inTargets(environments);
    const diagnostic = { ...location, span, rule: renderFailed, severity, message, related: [], rendered: false };
    return [{ status: 'new', diagnostic }];
  });
}
