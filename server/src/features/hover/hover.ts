import type { Analysis } from '../../analysis/analysis';
import { flatMapTask, type Task } from '../../base/task';
import { podSetsOf } from '../../kubernetes/objects/objects';
import { childOf } from '../../kubernetes/objects/origin';
import { isCompute } from '../../kubernetes/objects/resource-names';
import type { Manifest, Value } from '../../manifest/manifest';
import type { Position, Range } from '../../syntax/lines';
import type { Span } from '../../syntax/tree';
import { cursorAt, objectUnder, touched, viewsUnder, type Cursor } from '../cursor';
import { focusAt, type Focus } from '../focus';
import type { Block } from '../markup';
import { listMeasuredOutcomes } from '../measured';
import { feedsBelow, outcomesOf } from '../outcomes';
import type { Described } from './described';
import { describeAnnotation, describeNamespaceKey, describeUncounted } from './estimates';
import { describeHelmReference, referenceUnder } from './helm';
import { describeHeapShares, describeSettingUnder, describeUnreachable } from './inside';
import { describeOutcomes, describeWithoutOutcome } from './outcomes';
import { describeOverrides } from './overrides';
import { describePolicy, describeQuotaLine } from './policy';
import { advisedAmong, describeBriefly, describeMeasured } from './usage';
import { describeValue } from './value';

export interface Hover extends Described {
  readonly range: Range;
}

type Found = (Described & { readonly span: Span }) | undefined;

export function* hover(analysis: Analysis, path: string, position: Position): Task<Hover | undefined> {
  const cursor = cursorAt(analysis, path, position);
  if (!cursor) return undefined;
  const focus = yield* focusAt(analysis, cursor);
  const found =
    (yield* onReference(analysis, cursor)) ??
    (yield* onValue(analysis, cursor, focus)) ??
    describeSettingUnder(analysis, cursor) ??
    describeNamespaceKey(analysis, cursor) ??
    describeUncounted(analysis, cursor) ??
    onPolicy(analysis, cursor) ??
    (yield* onFocus(analysis, cursor, focus));
  if (!found?.blocks.length) return undefined;
  return { range: cursor.rangeOf(found.span), blocks: found.blocks, details: found.details ?? [] };
}

/** In a template, `.Values.resources` shows what comes of it, or else the values behind it. */
function* onReference(analysis: Analysis, cursor: Cursor): Task<Found> {
  const span = referenceUnder(analysis, cursor);
  if (!span) return undefined;
  const feeds = yield* flatMapTask(span.definitions, ({ origin }) =>
    feedsBelow(analysis, origin.document as Manifest, origin.path),
  );
  if (feeds.length === 0) return { span, blocks: describeHelmReference(analysis, cursor, span) };
  return {
    span,
    ...(yield* describeOutcomes(analysis, cursor.source.path, {
      outcomes: outcomesOf(feeds),
      isFed: true,
      isOverridden: false,
    })),
  };
}

function* onValue(analysis: Analysis, cursor: Cursor, focus: Focus | undefined): Task<Found> {
  for (const value of cursor.manifest.values) {
    const span = touched(cursor, value.amount.origin);
    if (!span) continue;
    const { resource } = value;
    const outcomes = focus?.quantity ? listMeasuredOutcomes(analysis, focus.outcomes) : [];
    const measured = isCompute(resource) ? describeMeasured(advisedAmong(outcomes, resource)) : [];
    const { blocks, details } = describeValue(
      value,
      measured.length > 0 ? measured : yield* useOf(analysis, cursor, value),
    );
    const isMemoryLimit = value.role === 'limits' && value.resource === 'memory';
    const heaps = focus && isMemoryLimit && blocks.length > 0 ? describeHeapShares(focus.outcomes) : [];
    const overrides = focus && blocks.length > 0 ? describeOverrides(analysis, cursor.source.path, focus, value) : [];
    return { span, blocks: [...blocks, ...heaps, ...overrides], details };
  }
  return undefined;
}

function* useOf(analysis: Analysis, cursor: Cursor, { key, amount, annotation }: Value): Task<readonly Block[]> {
  if (annotation) return [describeAnnotation(annotation)];
  const object = objectUnder(cursor);
  if (object?.type === 'quota') return describeQuotaLine(analysis, yield* analysis.usesOf(object), key);
  const volume = podSetsOf(object)
    .flatMap(({ spec }) => spec?.memoryVolumes ?? [])
    .find(({ sizeLimit }) => sizeLimit === amount);
  const unreachable = object && volume && describeUnreachable(viewsUnder(analysis, cursor, object), volume);
  return unreachable ? [unreachable] : [];
}

function onPolicy(analysis: Analysis, cursor: Cursor): Found {
  const object = objectUnder(cursor);
  if (object?.type !== 'limit-range' && object?.type !== 'quota') return undefined;
  const span = touched(cursor, childOf(object.origin, 'kind'));
  return span && { span, blocks: describePolicy(viewsUnder(analysis, cursor, object)) };
}

function* onFocus(analysis: Analysis, cursor: Cursor, focus: Focus | undefined): Task<Found> {
  if (!focus) return undefined;
  const { span, outcomes } = focus;
  if (outcomes.length === 0) return { span, blocks: describeWithoutOutcome(analysis, cursor) };
  const { blocks, details } = yield* describeOutcomes(analysis, cursor.source.path, focus);
  const measured = focus.about === 'container' ? describeBriefly(listMeasuredOutcomes(analysis, outcomes)) : [];
  return { span, blocks: [...blocks, ...measured], details };
}
