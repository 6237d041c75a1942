// Decides which findings are new, worse or resolved. They are matched by rule, key, object and field, not by line.
import { getOrCreate, groupBy, pairUp } from '../../base/collections';
import { formatTitle } from '../../kubernetes/objects/objects';
import { isWithin, type FieldPath } from '../../kubernetes/objects/origin';
import { renderFailed } from '../../rules/engine-rules';
import { SEVERITIES, type Finding, type Severity } from '../../rules/rule';
import { getNode, getScalarText, type TreeNode } from '../../syntax/tree';
import { describeTarget, type TargetObject } from '../../targets/target-object';
import { CHANGE_STATUSES, pairVersions, type FindingChange } from '../change-model';
import type { AnalysisContext } from '../context';
import { getRuleLevel, getSeverity, type FixableDiagnostic } from '../diagnostics/diagnose';
import type { LocatedFinding } from '../diagnostics/located-findings';
import { clipMessage, formatTargets } from '../diagnostics/wording';
import { getUncounted, isComplete } from '../rendering/not-counted';
import { listTargetObjects } from '../workspace/workspace';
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
  diagnostics: Record<keyof Sides, readonly FixableDiagnostic[]>,
): PlacedFindingChange[] {
  const before = listOccurrences(counterparts.before, diagnostics.before);
  const after = listOccurrences(counterparts.after, diagnostics.after);
  const pairs = pairVersions(before, after, matchOccurrences(counterparts, before, after));
  const withoutEarlier = pairs.filter((pair) => !pair.before).map(({ latest }) => latest);
  const isInconclusive = ({ object }: Occurrence, side: keyof Sides): boolean =>
    !!object && counterparts.isInconclusive(object, side);
  // If one side could not be rendered or parsed, a finding is recognised by its field in the text.
  const earlierByField = groupBy(withoutEarlier.length > 0 ? before : [], toFieldKey);
  const findByField = (later: Occurrence): Occurrence | undefined =>
    earlierByField
      .get(toFieldKey(later))
      ?.find((earlier) => isInconclusive(later, 'after') || isInconclusive(earlier, 'before'));
  const stillMarkedFields = new Set(withoutEarlier.map(toFieldKey));
  const isResolved = (earlier: Occurrence): boolean =>
    !isInconclusive(earlier, 'before') &&
    !hasTotalBecomeIncomplete(counterparts, earlier) &&
    (!!earlier.object || !stillMarkedFields.has(toFieldKey(earlier)));

  const changes: Record<FindingChange['status'], Occurrence[]> = { new: [], worse: [], cured: [] };
  for (const { after: later, latest, before: earlier = findByField(latest) } of pairs) {
    if (!earlier) changes.new.push(latest);
    else if (later ? isWorse(later, earlier) : isResolved(earlier)) changes[later ? 'worse' : 'cured'].push(latest);
  }
  const changedOccurrences = CHANGE_STATUSES.flatMap((status) =>
    changes[status].map((occurrence) => ({ ...occurrence, status })),
  );
  return [...groupBy(changedOccurrences, ({ diagnostic }) => diagnostic)].map(([diagnostic, group]) => ({
    status: group[0].status,
    diagnostic,
    objects: group.flatMap(({ object }) => object ?? []),
  }));
}

/** Maps each later occurrence to the earlier one for the same problem in the same object or file. */
function matchOccurrences(sides: Counterparts, before: Occurrence[], after: Occurrence[]): Map<Occurrence, Occurrence> {
  const ownerIds = new Map<unknown, number>();
  const toKey = (occurrence: Occurrence, owner: unknown = occurrence.diagnostic.file): [Occurrence, string] => [
    occurrence,
    `${getOrCreate(ownerIds, owner, () => ownerIds.size)} ${occurrence.problemKey}`,
  ];
  const keys = new Map([
    ...before.map((earlier) => toKey(earlier, earlier.object)),
    ...after.map((later) => toKey(later, later.object && (sides.findEarlier(later.object) ?? later.object))),
  ]);
  const isFileMissing = ({ workspace }: AnalysisContext, { object, diagnostic }: Occurrence): boolean =>
    !object && !workspace.files.get(diagnostic.file);
  const hasFileMoved = (earlier: Occurrence, later: Occurrence): boolean =>
    isFileMissing(sides.after, earlier) && isFileMissing(sides.before, later);
  return pairUp(before, after, [
    { keyOf: (occurrence) => (keys.get(occurrence) ?? '') + getWording(occurrence) },
    { keyOf: (occurrence) => keys.get(occurrence) },
    { keyOf: (occurrence) => occurrence.problemKey + getWording(occurrence), allows: hasFileMoved },
  ]);
}

function listOccurrences({ workspace }: AnalysisContext, diagnostics: readonly FixableDiagnostic[]): Occurrence[] {
  return diagnostics.flatMap((diagnostic): Occurrence[] => {
    const { rule, severity, alike } = diagnostic;
    if (!alike) return [{ diagnostic, located: undefined, object: undefined, severity, problemKey: rule.id }];
    return alike.map((located) => {
      const { finding, manifest, subject, target } = located;
      const enclosing = listTargetObjects(workspace, manifest).filter(({ object }) =>
        isWithin(finding.origin, object.origin),
      );
      const object =
        subject?.targetObject ??
        enclosing.find(({ binding }) => describeTarget(binding.target) === target) ??
        enclosing[0];
      const objectPath = object?.object.origin.path ?? [];
      // A finding about totals belongs to the whole object, because the field that it marks depends on the figures.
      const field = rule.dependsOnOthers
        ? []
        : toStablePath(getNode(manifest.root, objectPath), finding.origin.path.slice(objectPath.length));
      // A document that does not parse has no object, so it is identified by whatever kind and name could be read.
      const title = manifest.syntaxError && manifest.parts.map(formatTitle);
      const problemKey = JSON.stringify([rule.id, finding.key, title, subject?.prediction.podSet?.name, field]);
      return { diagnostic, located, object, severity: getSeverity(located, severity), problemKey };
    });
  });
}

/** Replaces the list indexes in a path with the items' names, so that inserting an item does not change the path. */
function toStablePath(root: TreeNode | undefined, path: FieldPath): FieldPath {
  return path.map((key, depth) =>
    typeof key === 'number' ? (getScalarText(root, [...path.slice(0, depth + 1), 'name']) ?? key) : key,
  );
}

function getWording({ located, diagnostic }: Occurrence): string {
  return located?.manifest.syntaxError
    ? located.manifest.text
    : (located?.finding.message ?? diagnostic.message.replace(/ \(in [^()]*\)$/, ''));
}

function toFieldKey({ diagnostic: { file, rule }, located }: Occurrence): string {
  const field = located && toStablePath(located.location.manifest.root, located.location.origin.path);
  return JSON.stringify([file, rule.id, located?.finding.key, field]);
}

/** Whether a finding about a total has disappeared only because part of that total is no longer counted. */
function hasTotalBecomeIncomplete(counterparts: Counterparts, { object, diagnostic }: Occurrence): boolean {
  const later = object && diagnostic.rule.dependsOnOthers && counterparts.findLater(object);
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

/** Reports the targets that no longer render, among those that the change has left uncounted. Merges equal failures. */
export function findBrokenTargets({ before, after }: Sides, added: readonly GapVersion[]): FindingChange[] {
  const failedGaps = added.filter(({ gap }) => gap.cause === 'failed');
  // A build whose remote base is not fetched may fail although nothing is wrong with it.
  const unfetched = new Set(getUncounted(after).flatMap(({ gap, renderable }) => (gap.remote && renderable) ?? []));
  const brokenGaps = failedGaps.filter(
    ({ uncounted }) =>
      uncounted && !(uncounted.renderable && unfetched.has(uncounted.renderable)) && wasCounted(before, uncounted),
  );
  const groups = groupBy(brokenGaps, ({ gap: { location, reason } }) => JSON.stringify([location, reason]));
  return [...groups.values()].flatMap((group): FindingChange[] => {
    const { location, kind = '', name = '', reason } = group[0].gap;
    const severity = getRuleLevel(after.workspace, location.file, renderFailed);
    if (severity === 'off') return [];
    const lines = after.workspace.files.get(location.file)?.source.lines;
    const span = { start: lines?.offsetAt(location.range.start) ?? 0, end: lines?.offsetAt(location.range.end) ?? 0 };
    const environments = group.flatMap(({ gap, uncounted }) => (uncounted?.deployment && gap.environment) ?? []);
    const message = clipMessage(`${kind} ${name} no longer renders: ${reason}.`) + formatTargets(environments);
    const diagnostic = { ...location, span, rule: renderFailed, severity, message, related: [], rendered: false };
    return [{ status: 'new', diagnostic }];
  });
}
