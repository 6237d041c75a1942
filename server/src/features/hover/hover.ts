import type { Analysis } from '../../analysis/analysis';
import { flatMapTask, type Task } from '../../base/task';
import { podSetsOf } from '../../kubernetes/objects/objects';
import { childOf } from '../../kubernetes/objects/origin';
import { isCompute } from '../../kubernetes/objects/resource-names';
import type { Manifest, Value } from '../../manifest/manifest';
import type { Position, Range } from '../../syntax/lines';
import type { Span } from '../../syntax/tree';
import { cursorAt, findObjectAtCursor, findTouchedSpan, listSubjectsAtCursor, type Cursor } from '../cursor';
import { findFocus, type Focus } from '../focus';
import type { Block } from '../markup';
import { listMeasuredOutcomes } from '../measured';
import { listFlowsBelow, normalizeOutcomes } from '../outcomes';
import type { HoverContent } from './described';
import { describeAnnotation, describeNamespaceKey, describeUncounted } from './estimates';
import { describeHelmReference, findValueReference } from './helm';
import { describeHeapSetting, describeHeapShares, describeUnreachableSizeLimit } from './inside';
import { describeOutcomes, describeWithoutOutcome } from './outcomes';
import { describeOverrides } from './overrides';
import { describePolicy, describeQuotaLine } from './policy';
import { attachRecommendations, describeMeasured, summarizeMeasured } from './usage';
import { describeValue } from './value';

export interface Hover extends HoverContent {
  readonly range: Range;
}

type HoverAtSpan = (HoverContent & { readonly span: Span }) | undefined;

export function* hover(analysis: Analysis, path: string, position: Position): Task<Hover | undefined> {
  const cursor = cursorAt(analysis, path, position);
  if (!cursor) return undefined;
  const focus = yield* findFocus(analysis, cursor);
  const content =
    (yield* hoverReference(analysis, cursor)) ??
    (yield* hoverQuantity(analysis, cursor, focus)) ??
    describeHeapSetting(analysis, cursor) ??
    describeNamespaceKey(analysis, cursor) ??
    describeUncounted(analysis, cursor) ??
    hoverPolicy(analysis, cursor) ??
    (yield* hoverFocus(analysis, cursor, focus));
  if (!content?.blocks.length) return undefined;
  return { range: cursor.toRange(content.span), blocks: content.blocks, details: content.details ?? [] };
}

/** In a template, a reference such as `.Values.resources` shows the workloads that it sizes, or else its values. */
function* hoverReference(analysis: Analysis, cursor: Cursor): Task<HoverAtSpan> {
  const span = findValueReference(analysis, cursor);
  if (!span) return undefined;
  const flows = yield* flatMapTask(span.definitions, ({ origin }) =>
    listFlowsBelow(analysis, origin.document as Manifest, origin.path),
  );
  if (flows.length === 0) return { span, blocks: describeHelmReference(analysis, cursor, span) };
  return {
    span,
    ...(yield* describeOutcomes(analysis, cursor.source.path, {
      outcomes: normalizeOutcomes(flows),
      isIndirect: true,
      isOverridden: false,
    })),
  };
}

function* hoverQuantity(analysis: Analysis, cursor: Cursor, focus: Focus | undefined): Task<HoverAtSpan> {
  for (const value of cursor.manifest.values) {
    const span = findTouchedSpan(cursor, value.amount.origin);
    if (!span) continue;
    const { resource } = value;
    const outcomes = focus?.quantity ? listMeasuredOutcomes(analysis, focus.outcomes) : [];
    const measured = isCompute(resource) ? describeMeasured(attachRecommendations(outcomes, resource)) : [];
    const { blocks, details } = describeValue(
      value,
      measured.length > 0 ? measured : yield* describeInContext(analysis, cursor, value),
    );
    const isMemoryLimit = value.role === 'limits' && value.resource === 'memory';
    const heaps = focus && isMemoryLimit && blocks.length > 0 ? describeHeapShares(focus.outcomes) : [];
    const overrides = focus && blocks.length > 0 ? describeOverrides(analysis, cursor.source.path, focus, value) : [];
    return { span, blocks: [...blocks, ...heaps, ...overrides], details };
  }
  return undefined;
}

/** Describes what a quantity means in this particular place, such as the use of a quota line. */
function* describeInContext(
  analysis: Analysis,
  cursor: Cursor,
  { key, amount, annotation }: Value,
): Task<readonly Block[]> {
  if (annotation) return [describeAnnotation(annotation)];
  const object = findObjectAtCursor(cursor);
  if (object?.type === 'quota') return describeQuotaLine(analysis, yield* analysis.usesOf(object), key);
  const volume = podSetsOf(object)
    .flatMap(({ spec }) => spec?.memoryVolumes ?? [])
    .find(({ sizeLimit }) => sizeLimit === amount);
  const unreachable =
    object && volume && describeUnreachableSizeLimit(listSubjectsAtCursor(analysis, cursor, object), volume);
  return unreachable ? [unreachable] : [];
}

function hoverPolicy(analysis: Analysis, cursor: Cursor): HoverAtSpan {
  const object = findObjectAtCursor(cursor);
  if (object?.type !== 'limit-range' && object?.type !== 'quota') return undefined;
  const span = findTouchedSpan(cursor, childOf(object.origin, 'kind'));
  return span && { span, blocks: describePolicy(listSubjectsAtCursor(analysis, cursor, object)) };
}

function* hoverFocus(analysis: Analysis, cursor: Cursor, focus: Focus | undefined): Task<HoverAtSpan> {
  if (!focus) return undefined;
  const { span, outcomes } = focus;
  if (outcomes.length === 0) return { span, blocks: describeWithoutOutcome(analysis, cursor) };
  const { blocks, details } = yield* describeOutcomes(analysis, cursor.source.path, focus);
  const measured = focus.about === 'container' ? summarizeMeasured(listMeasuredOutcomes(analysis, outcomes)) : [];
  return { span, blocks: [...blocks, ...measured], details };
}
