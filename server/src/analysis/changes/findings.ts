// Which findings are new, worse or cured. They are followed by rule, key, object and field, since lines and figures change.
import { groupBy } from '../../base/collections';
import { pairUp } from '../../base/pairs';
import { titleOf } from '../../kubernetes/objects/objects';
import { isWithin, type FieldPath } from '../../kubernetes/objects/origin';
import { SEVERITIES, type Finding, type Severity } from '../../rules/rule';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import { targetName } from '../../targets/target-names';
import type { TargetObject } from '../../targets/target-object';
import type { FindingChange } from '../change-model';
import type { AnalysisContext } from '../context';
import { severityOf, type FixableDiagnostic } from '../diagnostics/diagnose';
import type { LocatedFinding } from '../diagnostics/located-findings';
import { isComplete } from '../rendering/not-counted';
import { objectsOf } from '../workspace/workspace';
import type { Counterparts } from './counterparts';

/** A finding in one target. A diagnostic stands for all that read the same. */
interface Occurrence {
  readonly diagnostic: FixableDiagnostic;
  readonly located: LocatedFinding | undefined;
  readonly object: TargetObject | undefined;
  readonly severity: Severity;
  /** Equal for the same fault in two versions of one object, or of one file. */
  readonly fault: string;
}

export interface PlacedFindingChange extends FindingChange {
  /** Those that it has changed for. */
  readonly objects: readonly TargetObject[];
}

export function compareFindings(
  counterparts: Counterparts,
  diagnostics: { readonly before: readonly FixableDiagnostic[]; readonly after: readonly FixableDiagnostic[] },
): PlacedFindingChange[] {
  const [before, after] = [
    occurrencesOf(counterparts.before, diagnostics.before),
    occurrencesOf(counterparts.after, diagnostics.after),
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
  const keyOf = (one: Occurrence): string => `${owners.get(one) ?? ''} ${one.fault}`;
  const isOnlyIn = (other: AnalysisContext, { object, diagnostic }: Occurrence): boolean =>
    !object && !other.workspace.files.get(diagnostic.file);
  const earlierOf = pairUp(before, after, [
    { keyOf: (one) => keyOf(one) + wordsOf(one) },
    { keyOf },
    // A file of values, or a patch, that has moved.
    {
      keyOf: (one) => one.fault + wordsOf(one),
      allows: (earlier, later) => isOnlyIn(counterparts.after, earlier) && isOnlyIn(counterparts.before, later),
    },
  ]);

  const lasting = new Set(earlierOf.values());
  const [lone, gone] = [after.filter((one) => !earlierOf.has(one)), before.filter((one) => !lasting.has(one))];
  const isInconclusive = ({ object }: Occurrence, side: 'before' | 'after'): boolean =>
    !!object && counterparts.isInconclusive(object, side);
  // Where one side could not be rendered or parsed, a finding is known again by its place in the text.
  const earlierByPlace = groupBy(lone.length > 0 ? before : [], placeKeyOf);
  for (const later of lone) {
    const earlier = earlierByPlace
      .get(placeKeyOf(later))
      ?.find((one) => isInconclusive(later, 'after') || isInconclusive(one, 'before'));
    if (earlier) earlierOf.set(later, earlier);
  }
  const added = lone.filter((one) => !earlierOf.has(one));
  const worse = [...earlierOf].filter(([later, earlier]) => isWorse(later, earlier)).map(([later]) => later);
  const stillMarked = new Set(gone.length > 0 ? lone.map(placeKeyOf) : []);
  const cured = gone.filter(
    (one) =>
      !isInconclusive(one, 'before') &&
      !isOutOfTotal(counterparts, one) &&
      (one.object ?? !stillMarked.has(placeKeyOf(one))),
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

function occurrencesOf({ workspace }: AnalysisContext, diagnostics: readonly FixableDiagnostic[]): Occurrence[] {
  return diagnostics.flatMap((diagnostic): Occurrence[] => {
    const { rule, severity, alike } = diagnostic;
    if (!alike) return [{ diagnostic, located: undefined, object: undefined, severity, fault: rule.id }];
    return alike.map((located) => {
      const { finding, manifest, subject, target } = located;
      const around = objectsOf(workspace, manifest).filter(({ object }) => isWithin(finding.origin, object.origin));
      const object =
        subject?.targetObject ?? around.find(({ binding }) => targetName(binding.target) === target) ?? around[0];
      const start = object?.object.origin.path ?? [];
      // Such a finding is about the whole object, and its place moves with its figures.
      const field = rule.dependsOnOthers
        ? []
        : fieldOf(nodeAt(manifest.root, start), finding.origin.path.slice(start.length));
      // What does not parse has no object, and is known only by the name that can be made out.
      const title = manifest.fault && manifest.parts.map(titleOf);
      const fault = JSON.stringify([rule.id, finding.key, title, subject?.prediction.podSet?.name, field]);
      return { diagnostic, located, object, severity: severityOf(located, severity), fault };
    });
  });
}

/** An item of a list goes by its name where it has one, so that adding another does not move it. */
function fieldOf(root: TreeNode | undefined, path: FieldPath): FieldPath {
  return path.map((key, depth) => {
    const name = typeof key === 'number' ? nodeAt(root, [...path.slice(0, depth + 1), 'name']) : undefined;
    return name?.kind === 'scalar' ? name.text : key;
  });
}

function wordsOf({ located, diagnostic }: Occurrence): string {
  return located?.manifest.fault
    ? located.manifest.text
    : (located?.finding.message ?? diagnostic.message.replace(/ \(in [^()]*\)$/, ''));
}

function placeKeyOf({ diagnostic: { file, rule }, located }: Occurrence): string {
  const field = located && fieldOf(located.location.manifest.root, located.location.origin.path);
  return JSON.stringify([file, rule.id, located?.finding.key, field]);
}

/** Some of the total that it was about has only gone out of sight. */
function isOutOfTotal(counterparts: Counterparts, { object, diagnostic }: Occurrence): boolean {
  const later = object && diagnostic.rule.dependsOnOthers && counterparts.laterOf(object);
  return (
    !!later &&
    !isComplete(counterparts.after, later.binding.target, later) &&
    isComplete(counterparts.before, object.binding.target, object)
  );
}

function isWorse(later: Occurrence, earlier: Occurrence): boolean {
  const excessOf = ({ located }: Occurrence): NonNullable<Finding['excess']> => located?.finding.excess ?? {};
  return (
    SEVERITIES.indexOf(later.severity) < SEVERITIES.indexOf(earlier.severity) ||
    Object.entries(excessOf(later)).some(([measure, amount]) => amount > (excessOf(earlier)[measure] ?? 0))
  );
}
