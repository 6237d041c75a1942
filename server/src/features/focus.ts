import type { Analysis } from '../analysis/analysis';
import type { Task } from '../base/task';
import { SIDES, type Side } from '../kubernetes/objects/amount';
import { containersOf, podSetsOf, type Workload } from '../kubernetes/objects/objects';
import { childOf, type FieldPath, type Origin } from '../kubernetes/objects/origin';
import { isWritten } from '../kubernetes/objects/pod';
import { endOf, entriesAlong, type Span } from '../syntax/tree';
import { findObjectAtCursor, findTouchedSpan, listSubjectsAtCursor, type Cursor } from './cursor';
import { findSizeField, isOverriddenCount, listFlowsBelow, normalizeOutcomes, type Outcome } from './outcomes';

/** The field at the cursor, and the workloads that it affects. Hovers and Go to Definition start from this. */
export interface Focus {
  readonly about: 'workload' | 'count' | 'container';
  /** Set if the field is a single request or limit. */
  readonly quantity?: { readonly side: Side; readonly resource: string } | undefined;
  readonly span: Span;
  /** Whether a line of the file is part of the field. */
  readonly containsLine: (line: number) => boolean;
  /** Empty for a size that reaches no workload, or that is not rendered. */
  readonly outcomes: readonly Outcome[];
  /** True if the field reaches its workloads through a render, so that the text does not show which ones they are. */
  readonly isIndirect: boolean;
  /** True for a replica count that something else overrides. */
  readonly isOverridden: boolean;
}

interface FocusableField extends Pick<Focus, 'about' | 'quantity'> {
  readonly origin: Origin;
  /** The larger part that the field represents, as a container's name represents the container. */
  readonly whole?: Origin;
  readonly container?: string;
}

export function* findFocus(analysis: Analysis, cursor: Cursor): Task<Focus | undefined> {
  const object = findObjectAtCursor(cursor);
  const field =
    object?.type === 'workload'
      ? listFocusableFields(object).find(({ origin }) => findTouchedSpan(cursor, origin))
      : undefined;
  const span = field && findTouchedSpan(cursor, field.origin);
  if (object && field && span) {
    const { about, quantity, container, origin, whole = origin } = field;
    const podSets = whole === object.origin ? podSetsOf(object) : [];
    const subjects =
      podSets.length > 1
        ? podSets.flatMap((podSet) => analysis.viewsOf(object, podSet))
        : listSubjectsAtCursor(analysis, cursor, object);
    const own = subjects.map((subject) => ({ subject, container }));
    // A patch is no object of its own.
    const fed = own.length > 0 ? [] : yield* listFlowsBelow(analysis, cursor.manifest, whole.path);
    const outcomes = normalizeOutcomes([...own, ...fed.map(({ subject }) => ({ subject, container }))]);
    return {
      about,
      quantity,
      span,
      containsLine: buildLineTest(cursor, whole.path),
      outcomes,
      isIndirect: own.length === 0,
      isOverridden: isOverriddenCount(cursor.manifest, fed),
    };
  }
  const size =
    object && object.type !== 'other' && object.type !== 'autoscaler'
      ? undefined
      : yield* findSizeField(analysis, cursor);
  if (!size) return undefined;
  const { flows: feeds, path } = size;
  const exact = feeds.find(({ kind, place }) => kind === 'quantity' && place.path.length === path.length);
  const side = SIDES.find((one) => one === exact?.field.path.at(-2));
  return {
    about: feeds.every(({ kind }) => kind === 'count') ? 'count' : 'container',
    quantity: side && { side, resource: String(exact?.field.path.at(-1)) },
    span: size.span,
    containsLine: buildLineTest(cursor, path),
    outcomes: normalizeOutcomes(feeds),
    isIndirect: true,
    isOverridden: isOverriddenCount(cursor.manifest, feeds),
  };
}

function listFocusableFields(workload: Workload): FocusableField[] {
  return [
    { about: 'workload', origin: childOf(workload.origin, 'kind'), whole: workload.origin },
    ...podSetsOf(workload).flatMap(({ count, spec }): FocusableField[] => [
      { about: 'count', origin: count.origin },
      ...(spec?.resources ? [{ about: 'workload', origin: spec.resources.origin } as const] : []),
      // Labels and annotations may request an injected sidecar, or set its size.
      ...[...(spec?.metadata.labels.values() ?? []), ...(spec?.metadata.annotations.values() ?? [])].map(
        ({ origin }): FocusableField => ({ about: 'workload', origin }),
      ),
    ]),
    ...containersOf(workload)
      .filter(isWritten)
      .flatMap(({ name: container, origin: whole, resources }): FocusableField[] => [
        ...[childOf(whole, 'name'), resources.origin, ...SIDES.map((side) => childOf(resources.origin, side))].map(
          (origin): FocusableField => ({ about: 'container', origin, whole, container }),
        ),
        ...SIDES.flatMap((side) =>
          [...resources[side]].map(([resource, { origin }]): FocusableField => ({
            about: 'container',
            quantity: { side, resource },
            origin,
            container,
          })),
        ),
      ]),
  ];
}

function buildLineTest({ manifest, toRange: rangeOf }: Cursor, path: FieldPath): Focus['containsLine'] {
  const entry = entriesAlong(manifest.root, path).at(-1);
  const { start, end } = rangeOf({ start: entry?.start ?? 0, end: entry ? endOf(entry) : manifest.text.length });
  return (line) => start.line <= line && (line < end.line || (line === end.line && end.character > 0));
}
