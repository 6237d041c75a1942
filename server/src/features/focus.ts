import type { Analysis } from '../analysis/analysis';
import type { Task } from '../base/task';
import { SIDES, type Side } from '../kubernetes/objects/amount';
import { containersOf, podSetsOf, type Workload } from '../kubernetes/objects/objects';
import { childOf, type FieldPath, type Origin } from '../kubernetes/objects/origin';
import { isWritten } from '../kubernetes/objects/pod';
import { endOf, entriesAlong, type Span } from '../syntax/tree';
import { objectUnder, touched, viewsUnder, type Cursor } from './cursor';
import { feedsBelow, isOverriddenCount, outcomesOf, sizeUnder, type Outcome } from './outcomes';

/** What the cursor is on, and what becomes of it. */
export interface Focus {
  readonly about: 'workload' | 'count' | 'container';
  /** Where it is one request or limit of the container. */
  readonly quantity?: { readonly side: Side; readonly resource: string } | undefined;
  readonly span: Span;
  /** Whether a line of the file is part of the field. */
  readonly holdsLine: (line: number) => boolean;
  /** Empty for a size that reaches no workload, or is not rendered. */
  readonly outcomes: readonly Outcome[];
  /** The text does not show which workloads it is for. */
  readonly isFed: boolean;
  /** It is a count that something else replaces. */
  readonly isOverridden: boolean;
}

interface Field extends Pick<Focus, 'about' | 'quantity'> {
  readonly origin: Origin;
  /** What the field stands for, as a container's name does for the container. */
  readonly whole?: Origin;
  readonly container?: string;
}

export function* focusAt(analysis: Analysis, cursor: Cursor): Task<Focus | undefined> {
  const object = objectUnder(cursor);
  const field =
    object?.type === 'workload' ? fieldsOf(object).find(({ origin }) => touched(cursor, origin)) : undefined;
  const span = field && touched(cursor, field.origin);
  if (object && field && span) {
    const { about, quantity, container, origin, whole = origin } = field;
    const podSets = whole === object.origin ? podSetsOf(object) : [];
    const subjects =
      podSets.length > 1
        ? podSets.flatMap((podSet) => analysis.viewsOf(object, podSet))
        : viewsUnder(analysis, cursor, object);
    const own = subjects.map((subject) => ({ subject, container }));
    // A patch is no object of its own.
    const fed = own.length > 0 ? [] : yield* feedsBelow(analysis, cursor.manifest, whole.path);
    const outcomes = outcomesOf([...own, ...fed.map(({ subject }) => ({ subject, container }))]);
    return {
      about,
      quantity,
      span,
      holdsLine: linesOf(cursor, whole.path),
      outcomes,
      isFed: own.length === 0,
      isOverridden: isOverriddenCount(cursor.manifest, fed),
    };
  }
  const size =
    object && object.type !== 'other' && object.type !== 'autoscaler' ? undefined : yield* sizeUnder(analysis, cursor);
  if (!size) return undefined;
  const { feeds, path } = size;
  const exact = feeds.find(({ kind, place }) => kind === 'quantity' && place.path.length === path.length);
  const side = SIDES.find((one) => one === exact?.field.path.at(-2));
  return {
    about: feeds.every(({ kind }) => kind === 'count') ? 'count' : 'container',
    quantity: side && { side, resource: String(exact?.field.path.at(-1)) },
    span: size.span,
    holdsLine: linesOf(cursor, path),
    outcomes: outcomesOf(feeds),
    isFed: true,
    isOverridden: isOverriddenCount(cursor.manifest, feeds),
  };
}

function fieldsOf(workload: Workload): Field[] {
  return [
    { about: 'workload', origin: childOf(workload.origin, 'kind'), whole: workload.origin },
    ...podSetsOf(workload).flatMap(({ count, spec }): Field[] => [
      { about: 'count', origin: count.origin },
      ...(spec?.resources ? [{ about: 'workload', origin: spec.resources.origin } as const] : []),
      // What asks for a sidecar, or sizes it.
      ...[...(spec?.metadata.labels.values() ?? []), ...(spec?.metadata.annotations.values() ?? [])].map(
        ({ origin }): Field => ({ about: 'workload', origin }),
      ),
    ]),
    ...containersOf(workload)
      .filter(isWritten)
      .flatMap(({ name: container, origin: whole, resources }): Field[] => [
        ...[childOf(whole, 'name'), resources.origin, ...SIDES.map((side) => childOf(resources.origin, side))].map(
          (origin): Field => ({ about: 'container', origin, whole, container }),
        ),
        ...SIDES.flatMap((side) =>
          [...resources[side]].map(([resource, { origin }]): Field => ({
            about: 'container',
            quantity: { side, resource },
            origin,
            container,
          })),
        ),
      ]),
  ];
}

function linesOf({ manifest, rangeOf }: Cursor, path: FieldPath): Focus['holdsLine'] {
  const entry = entriesAlong(manifest.root, path).at(-1);
  const { start, end } = rangeOf({ start: entry?.start ?? 0, end: entry ? endOf(entry) : manifest.text.length });
  return (line) => start.line <= line && (line < end.line || (line === end.line && end.character > 0));
}
