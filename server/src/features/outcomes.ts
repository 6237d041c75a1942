// An outcome is a workload, or one of its containers, in one environment. Hovers and hints describe outcomes.
import type { Analysis, RenderedFeed } from '../analysis/analysis';
import { compareText, groupBy, startsWith, uniqueBy } from '../base/collections';
import type { Task } from '../base/task';
import type { Subject } from '../capacity/predictions';
import { joinWords } from '../kubernetes/formatting';
import { SIDES } from '../kubernetes/objects/amount';
import { formatTitle, getContainers } from '../kubernetes/objects/objects';
import { isSameOrigin, type FieldPath } from '../kubernetes/objects/origin';
import { isWritten, type Container } from '../kubernetes/objects/pod';
import { hasSyntaxError, type Manifest } from '../manifest/manifest';
import { BLOCK_KEY } from '../manifest/readers/fragments';
import { isClassAssumed } from '../rules/limit-range/assumed-defaults';
import { contains, getScalarText, type Span } from '../syntax/tree';
import { describeTarget, type Target } from '../targets/target-object';
import type { MeasuredContainer } from '../usage/recommendation';
import { findObjectAtCursor, listEntriesAtCursor, listSubjectsAtCursor, type Cursor } from './cursor';

export interface Outcome {
  readonly subject: Subject;
  /** Undefined if the outcome is the whole workload. */
  readonly container?: string | undefined;
}

export function findContainer({ subject, container }: Outcome): Container | undefined {
  return subject.prediction.admission?.pod.containers.find(({ name }) => name === container);
}

/** Removes duplicates, and sorts the outcomes by environment. */
export function normalizeOutcomes(outcomes: readonly Outcome[]): Outcome[] {
  return [...groupBy(outcomes, ({ subject }) => subject).values()]
    .flatMap((group) => uniqueBy(group, ({ container }) => container))
    .map(({ subject, container }) => ({ subject, container }))
    .sort((left, right) => compareText(getEnvironmentName(left.subject), getEnvironmentName(right.subject)));
}

/** Lists the value flows that start at or below a path of a document. */
export function* listFlowsBelow(analysis: Analysis, manifest: Manifest, path: FieldPath): Task<RenderedFeed[]> {
  return (yield* analysis.listValueFlows(manifest)).filter(({ place }) => startsWith(place.path, path));
}

/** Whether a size at or below a path has a total that lacks some releases, because they are not rendered yet. */
export function* hasPendingSize(analysis: Analysis, manifest: Manifest, path: FieldPath): Task<boolean> {
  return (yield* analysis.listPendingSizes(manifest)).some((pending) => startsWith(pending, path));
}

export interface OutcomeField {
  readonly span: Span;
  readonly path: FieldPath;
  readonly flows: readonly RenderedFeed[];
}

/** Finds the `resources`, `replicas` or other size at the cursor, in a values file, a patch or a deployer. */
export function* findSizeField(analysis: Analysis, cursor: Cursor): Task<OutcomeField | undefined> {
  const entries = listEntriesAtCursor(cursor);
  const entry = entries.at(-1);
  if (!entry || (entry.value.kind !== 'scalar' && !entry.alias && !contains(entry, cursor.offset))) return undefined;
  const key = String(entry.key);
  // A JSON patch names its field in `path`, and a Helm parameter in `name`. Both set it in `value`.
  const path = entries.map((parent) => parent.key).with(-1, key === 'path' || key === 'name' ? 'value' : entry.key);
  const flows = yield* listFlowsBelow(analysis, cursor.manifest, path);
  const isNamedAsSize = BLOCK_KEY.test(key) || /^replica(?:s|Count)$/.test(key) || SIDES.some((side) => side === key);
  if (!isNamedAsSize && !flows.some(({ place }) => place.path.length === path.length)) return undefined;
  return { span: contains(entry, cursor.offset) ? entry : (entry.alias ?? entry.value), path, flows };
}

/** Lists the workloads that the cursor is in, or else those that the nearest enclosing sizes affect. */
export function* listSubjectsNearCursor(analysis: Analysis, cursor: Cursor): Task<readonly Subject[]> {
  return listDistinctSubjects(yield* listOutcomesNearCursor(analysis, cursor));
}

/** Like `listSubjectsNearCursor`, but adds the container if the cursor is in one, or in its values. */
export function* listOutcomesNearCursor(analysis: Analysis, cursor: Cursor): Task<readonly Outcome[]> {
  const object = findObjectAtCursor(cursor);
  const subjects = object?.type === 'workload' ? listSubjectsAtCursor(analysis, cursor, object) : [];
  const path = listEntriesAtCursor(cursor).map(({ key }) => key);
  const written = getContainers(object).filter(isWritten);
  const container = written.find(({ origin }) => startsWith(path, origin.path))?.name;
  if (subjects.length > 0) return subjects.map((subject) => ({ subject, container }));
  if (hasSyntaxError(cursor.manifest)) return [];
  for (let depth = path.length; depth >= 0; depth--) {
    const flows = yield* listFlowsBelow(analysis, cursor.manifest, path.slice(0, depth));
    if (flows.length > 0) return normalizeOutcomes(flows);
  }
  return [];
}

/**
 * Whether a replica count is written, but none of the workloads that it reaches ends up with it. An outdated render
 * proves nothing, because its count differs from any count that was just typed.
 */
export function isOverriddenCount({ root }: Manifest, flows: readonly RenderedFeed[]): boolean {
  const isOverridden = ({ kind, place, field, subject, isOutdated }: RenderedFeed): boolean => {
    const { podSet, replicas } = subject.prediction;
    if (isOutdated || kind !== 'count' || !podSet || !isSameOrigin(field, podSet.count.origin)) return false;
    const written = Number(getScalarText(root, place.path));
    return Number.isInteger(written) && replicas !== undefined && replicas !== written;
  };
  return flows.length > 0 && flows.every(isOverridden);
}

export function listDistinctSubjects(outcomes: readonly Outcome[]): Subject[] {
  return [...new Set(outcomes.map(({ subject }) => subject))];
}

/** Whether no environment has more than one of the subjects. */
export function isOnePerEnvironment(subjects: readonly Subject[]): boolean {
  return new Set(listTargets(subjects).map(({ id }) => id)).size === subjects.length;
}

export function listDistinctTitles(subjects: readonly Subject[]): string[] {
  return [...new Set(subjects.map(({ prediction }) => formatTitle(prediction.object)))];
}

/** Returns an empty string for plain files. */
export function getEnvironmentName({ targetObject }: Subject): string {
  return describeTarget(targetObject.binding.target) ?? '';
}

/** Returns " in prod", " in dev and prod", " in 5 environments", " before overlays", or nothing for plain files. */
export function describeEnvironments(targets: readonly Target[]): string {
  const names = [...new Set(targets.flatMap((target) => describeTarget(target) ?? []))];
  if (names.length === 0 && targets.some(({ kind }) => kind === 'listed')) return ' before overlays';
  const qualifier = describeUndeployed(targets);
  const suffix = qualifier ? ` (${qualifier})` : '';
  if (names.length === 0) return suffix;
  const noun = targets.some(({ notDeployed }) => notDeployed) ? 'targets' : 'environments';
  return ` in ${names.length > 2 ? `${names.length} ${noun}` : joinWords(names)}${suffix}`;
}

/** Returns the words that say that none of some targets is an environment, if so. A next revision's name says it. */
export function describeUndeployed(targets: readonly Target[]): 'maybe not deployed' | 'not deployed' | undefined {
  if (targets.length === 0 || targets.some(({ notDeployed }) => !notDeployed || notDeployed === 'pinned'))
    return undefined;
  return targets.some(({ notDeployed }) => notDeployed === 'unreached') ? 'maybe not deployed' : 'not deployed';
}

export function describeWhere(subjects: readonly Subject[]): string {
  return describeEnvironments(listTargets(subjects));
}

export function listTargets(subjects: readonly Subject[]): Target[] {
  return subjects.map(({ targetObject }) => targetObject.binding.target);
}

const LABEL_PARTS: readonly ((outcome: Outcome) => string)[] = [
  ({ subject }) => getEnvironmentName(subject),
  ({ subject }) => subject.prediction.object.name ?? '',
  ({ container }) => container ?? '',
  ({ subject }) => subject.prediction.podSet?.name ?? '',
  ({ subject }) => subject.targetObject.namespace ?? '',
  ({ subject }) => subject.prediction.object.kind,
];

/** Returns a function that labels an outcome with just enough to tell it from the others: "prod", or "prod/worker". */
export function createLabeller(outcomes: readonly Outcome[]): (outcome: Outcome) => string {
  const buildLabel = (parts: typeof LABEL_PARTS, outcome: Outcome): string =>
    [...new Set(parts.map((getPart) => getPart(outcome)).filter(Boolean))].join('/');
  const countDistinct = (parts: typeof LABEL_PARTS): number =>
    new Set(outcomes.map((outcome) => buildLabel(parts, outcome))).size;
  const needed: (typeof LABEL_PARTS)[number][] = [];
  for (const part of LABEL_PARTS) if (countDistinct([...needed, part]) > countDistinct(needed)) needed.push(part);
  return (outcome) => buildLabel(needed, outcome) || buildLabel(LABEL_PARTS.slice(0, 2), outcome);
}

export interface MeasuredOutcome extends Outcome {
  readonly container: string;
  readonly measured: MeasuredContainer;
}

/** A whole workload is expanded to its measured containers, unless another outcome names one of its containers. */
export function listMeasuredOutcomes(analysis: Analysis, outcomes: readonly Outcome[]): MeasuredOutcome[] {
  return outcomes.flatMap(({ subject, container: containerName }) => {
    const isNamed = outcomes.some((outcome) => outcome.subject === subject && outcome.container !== undefined);
    return [...analysis.getMeasured(subject)]
      .filter(([name]) => (containerName === undefined ? !isNamed : name === containerName))
      .map(([container, measured]) => ({ subject, container, measured }));
  });
}

/** Lists the distinct QoS classes. A class is marked if it depends on an assumed LimitRange for any subject. */
export function listClassNames(subjects: readonly Subject[]): string[] {
  const byClass = groupBy(subjects, ({ prediction }) => prediction.admission?.qos.class ?? 'QoS unknown');
  return [...byClass].map(([name, group]) => (group.some(isClassAssumed) ? `${name} (assumed)` : name));
}

export function getClassName(subject: Subject): string {
  return listClassNames([subject]).join();
}
