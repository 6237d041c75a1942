// What a piece of text comes to: one outcome for each workload and environment that it reaches.
import type { Analysis, RenderedFeed } from '../analysis/analysis';
import { compareText, groupBy, startsWith, uniqueBy } from '../base/collections';
import type { Task } from '../base/task';
import type { Subject } from '../capacity/predictions';
import { SIDES } from '../kubernetes/objects/amount';
import { containersOf, titleOf } from '../kubernetes/objects/objects';
import { isSameOrigin, type FieldPath } from '../kubernetes/objects/origin';
import { isWritten, type Container } from '../kubernetes/objects/pod';
import { listed } from '../kubernetes/units';
import { isHalfTyped, type Manifest } from '../manifest/manifest';
import { BLOCK_KEY } from '../manifest/readers/fragments';
import { contains, nodeAt, type Span } from '../syntax/tree';
import { targetName } from '../targets/target-names';
import type { Target } from '../targets/target-object';
import { entriesUnder, objectUnder, viewsUnder, type Cursor } from './cursor';

export interface Outcome {
  readonly subject: Subject;
  /** Undefined where it is about the whole workload. */
  readonly container: string | undefined;
}

export function containerOf({ subject, container }: Outcome): Container | undefined {
  return subject.prediction.admission?.pod.containers.find(({ name }) => name === container);
}

export function outcomesOf(feeds: readonly Outcome[]): Outcome[] {
  return [...groupBy(feeds, ({ subject }) => subject).values()]
    .flatMap((own) => uniqueBy(own, ({ container }) => container))
    .map(({ subject, container }) => ({ subject, container }))
    .sort((left, right) => compareText(environmentOf(left.subject), environmentOf(right.subject)));
}

export function* feedsBelow(analysis: Analysis, manifest: Manifest, path: FieldPath): Task<RenderedFeed[]> {
  return (yield* analysis.feedsIn(manifest)).filter(({ place }) => startsWith(place.path, path));
}

export interface Size {
  readonly span: Span;
  readonly path: FieldPath;
  readonly feeds: readonly RenderedFeed[];
}

/** The `resources`, `replicas` or other size that the cursor is on, in a values file, a patch or a deployer. */
export function* sizeUnder(analysis: Analysis, cursor: Cursor): Task<Size | undefined> {
  const entries = entriesUnder(cursor);
  const entry = entries.at(-1);
  if (!entry || (entry.value.kind !== 'scalar' && !entry.alias && !contains(entry, cursor.offset))) return undefined;
  const key = String(entry.key);
  // A patch's operation names its field in `path`, as Argo CD's parameter does in `name`, and sets it in `value`.
  const path = [...entries.slice(0, -1).map((one) => one.key), key === 'path' || key === 'name' ? 'value' : entry.key];
  const feeds = yield* feedsBelow(analysis, cursor.manifest, path);
  const isNamedAsSize = BLOCK_KEY.test(key) || /^replica(?:s|Count)$/.test(key) || SIDES.some((side) => side === key);
  const isSize = isNamedAsSize || feeds.some(({ place }) => place.path.length === path.length);
  return isSize
    ? { span: contains(entry, cursor.offset) ? entry : (entry.alias ?? entry.value), path, feeds }
    : undefined;
}

/** The workloads that the cursor is in, or else those that the nearest sizes around it reach. */
export function* subjectsAround(analysis: Analysis, cursor: Cursor): Task<readonly Subject[]> {
  return subjectsOf(yield* outcomesAround(analysis, cursor));
}

/** The same, each with the container if the cursor is in one, or in its values. */
export function* outcomesAround(analysis: Analysis, cursor: Cursor): Task<readonly Outcome[]> {
  const object = objectUnder(cursor);
  const own = object?.type === 'workload' ? viewsUnder(analysis, cursor, object) : [];
  const path = entriesUnder(cursor).map(({ key }) => key);
  const container = containersOf(object).find((one) => isWritten(one) && startsWith(path, one.origin.path))?.name;
  if (own.length > 0) return own.map((subject) => ({ subject, container }));
  if (isHalfTyped(cursor.manifest)) return [];
  for (let depth = path.length; depth >= 0; depth--) {
    const feeds = yield* feedsBelow(analysis, cursor.manifest, path.slice(0, depth));
    if (feeds.length > 0) return outcomesOf(feeds);
  }
  return [];
}

/**
 * Whether a count is written, and none of the workloads that it reaches ends up with it. A render of an earlier text
 * cannot show that, because its count differs from any count that was just typed.
 */
export function isOverriddenCount({ root }: Manifest, feeds: readonly RenderedFeed[]): boolean {
  return (
    feeds.length > 0 &&
    feeds.every(({ kind, place, field, subject: { prediction }, isOutdated }) => {
      if (isOutdated) return false;
      const node = nodeAt(root, place.path);
      const written = kind === 'count' && node?.kind === 'scalar' ? Number(node.text) : NaN;
      const isOwnCount = prediction.podSet && isSameOrigin(field, prediction.podSet.count.origin);
      return (
        isOwnCount && Number.isInteger(written) && prediction.replicas !== undefined && prediction.replicas !== written
      );
    })
  );
}

export function subjectsOf(outcomes: readonly Outcome[]): Subject[] {
  return [...new Set(outcomes.map(({ subject }) => subject))];
}

/** No environment has more than one of them. */
export function isOneInEach(subjects: readonly Subject[]): boolean {
  return new Set(targetsOf(subjects).map(({ id }) => id)).size === subjects.length;
}

export function titlesOf(subjects: readonly Subject[]): string[] {
  return [...new Set(subjects.map(({ prediction }) => titleOf(prediction.object)))];
}

/** Empty for plain files. */
export function environmentOf({ targetObject }: Subject): string {
  return targetName(targetObject.binding.target) ?? '';
}

/** " in prod", " in dev and prod", " in 5 environments", " before overlays", or nothing for plain files. */
export function inEnvironments(targets: readonly Target[]): string {
  const names = [...new Set(targets.flatMap((target) => targetName(target) ?? []))];
  if (names.length === 0) return targets.some(({ kind }) => kind === 'listed') ? ' before overlays' : '';
  return ` in ${names.length > 2 ? `${names.length} environments` : listed(names)}`;
}

export function targetsOf(subjects: readonly Subject[]): Target[] {
  return subjects.map(({ targetObject }) => targetObject.binding.target);
}

const NAMES: readonly ((outcome: Outcome) => string)[] = [
  ({ subject }) => environmentOf(subject),
  ({ subject }) => subject.prediction.object.name ?? '',
  ({ container }) => container ?? '',
  ({ subject }) => subject.prediction.podSet?.name ?? '',
  ({ subject }) => subject.targetObject.namespace ?? '',
  ({ subject }) => subject.prediction.object.kind,
];

/** Names each outcome by as little as tells it from the others: "prod", or "prod/worker". */
export function labellerOf(outcomes: readonly Outcome[]): (outcome: Outcome) => string {
  const labelBy = (names: typeof NAMES, outcome: Outcome): string =>
    [...new Set(names.map((nameOf) => nameOf(outcome)).filter(Boolean))].join('/');
  const distinctBy = (names: typeof NAMES): number => new Set(outcomes.map((one) => labelBy(names, one))).size;
  const telling = NAMES.reduce<typeof NAMES>(
    (names, next) => (distinctBy([...names, next]) > distinctBy(names) ? [...names, next] : names),
    [],
  );
  return (outcome) => labelBy(telling, outcome) || labelBy(NAMES.slice(0, 2), outcome);
}
