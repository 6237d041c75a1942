import type { Analysis } from '../analysis/analysis';
import type { Task } from '../base/task';
import { SIDES, type Side } from '../kubernetes/objects/amount';
import { getContainers, type Workload } from '../kubernetes/objects/objects';
import { childOrigin, type FieldPath, type Origin } from '../kubernetes/objects/origin';
import { isWritten } from '../kubernetes/objects/pod';
import { getEntryEnd, listEntriesOnPath, type Span } from '../syntax/tree';
import { findObjectAtCursor, findTouchedSpan, listSubjectsAtCursor, type Cursor } from './cursor';
import {
  findSizeField,
  hasPendingSize,
  isOverriddenCount,
  listDistinctSubjects,
  listFlowsBelow,
  normalizeOutcomes,
  type Outcome,
} from './outcomes';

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
  readonly isOverridden: boolean;
  readonly isPending: boolean;
}

interface FocusableField extends Pick<Focus, 'about' | 'quantity'> {
  readonly origin: Origin;
  /** The larger part that the field represents, as a container's name represents the container. */
  readonly whole?: Origin;
  readonly container?: string;
}

export function* findFocus(analysis: Analysis, cursor: Cursor): Task<Focus | undefined> {
  const object = findObjectAtCursor(cursor);
  if (object?.type === 'workload') return yield* findFocusInWorkload(analysis, cursor, object);
  const maySetSizes = !object || object.type === 'other' || object.type === 'autoscaler';
  return maySetSizes ? yield* findFocusInValues(analysis, cursor) : undefined;
}

function* findFocusInWorkload(analysis: Analysis, cursor: Cursor, object: Workload): Task<Focus | undefined> {
  const field = listFocusableFields(object).find(({ origin }) => findTouchedSpan(cursor, origin));
  const span = field && findTouchedSpan(cursor, field.origin);
  if (!span) return undefined;
  const { about, quantity, container, origin, whole = origin } = field;
  const coversAllPodSets = whole === object.origin && object.podSets.length > 1;
  const subjects = coversAllPodSets
    ? object.podSets.flatMap((podSet) => analysis.listSubjects(object, podSet))
    : listSubjectsAtCursor(analysis, cursor, object);
  // A patch looks like a workload, but has no subjects of its own.
  const isIndirect = subjects.length === 0;
  const flows = isIndirect ? yield* listFlowsBelow(analysis, cursor.manifest, whole.path) : [];
  const outcomes = normalizeOutcomes(
    [...subjects, ...listDistinctSubjects(flows)].map((subject) => ({ subject, container })),
  );
  const isOverridden = isOverriddenCount(cursor.manifest, flows);
  const isPending = yield* hasPendingSize(analysis, cursor.manifest, whole.path);
  const containsLine = buildLineTest(cursor, whole.path);
  return { about, quantity, span, containsLine, outcomes, isIndirect, isOverridden, isPending };
}

function* findFocusInValues(analysis: Analysis, cursor: Cursor): Task<Focus | undefined> {
  const size = yield* findSizeField(analysis, cursor);
  if (!size) return undefined;
  const { flows, path, span } = size;
  const exact = flows.find(({ kind, place }) => kind === 'quantity' && place.path.length === path.length);
  const side = SIDES.find((candidate) => candidate === exact?.field.path.at(-2));
  return {
    about: flows.every(({ kind }) => kind === 'count') ? 'count' : 'container',
    quantity: side && { side, resource: String(exact?.field.path.at(-1)) },
    span,
    containsLine: buildLineTest(cursor, path),
    outcomes: normalizeOutcomes(flows),
    isIndirect: true,
    isOverridden: isOverriddenCount(cursor.manifest, flows),
    isPending: yield* hasPendingSize(analysis, cursor.manifest, path),
  };
}

function listFocusableFields(workload: Workload): FocusableField[] {
  const fields: FocusableField[] = [
    { about: 'workload', origin: childOrigin(workload.origin, 'kind'), whole: workload.origin },
  ];
  for (const { count, spec } of workload.podSets) {
    fields.push({ about: 'count', origin: count.origin });
    if (spec?.resources) fields.push({ about: 'workload', origin: spec.resources.origin });
    // Labels and annotations may request an injected sidecar, or set its size.
    for (const { origin } of spec ? [...spec.metadata.labels.values(), ...spec.metadata.annotations.values()] : [])
      fields.push({ about: 'workload', origin });
  }
  for (const { name: container, origin: whole, resources } of getContainers(workload).filter(isWritten)) {
    const origins = [
      childOrigin(whole, 'name'),
      resources.origin,
      ...SIDES.map((side) => childOrigin(resources.origin, side)),
    ];
    for (const origin of origins) fields.push({ about: 'container', origin, whole, container });
    for (const side of SIDES)
      for (const [resource, { origin }] of resources[side])
        fields.push({ about: 'container', quantity: { side, resource }, origin, container });
  }
  return fields;
}

function buildLineTest({ manifest, toRange }: Cursor, path: FieldPath): Focus['containsLine'] {
  const entry = listEntriesOnPath(manifest.root, path).at(-1);
  const { start, end } = toRange({ start: entry?.start ?? 0, end: entry ? getEntryEnd(entry) : manifest.text.length });
  return (line) => start.line <= line && (line < end.line || (line === end.line && end.character > 0));
}
