// Finds what the cursor is on, and builds the hover for it. Each kind of field is tried in turn.
import type { Analysis } from '../../analysis/analysis';
import { flatMapTask, type Task } from '../../base/task';
import {
  collectInjectorKeys,
  getSidecarName,
  type Injector,
  type SizeAnnotation,
} from '../../kubernetes/estimates/injectors';
import { joinWords, resourceNoun } from '../../kubernetes/formatting';
import { getPodSets } from '../../kubernetes/objects/objects';
import { childOrigin } from '../../kubernetes/objects/origin';
import { isCompute } from '../../kubernetes/objects/resource-names';
import type { Manifest, Value } from '../../manifest/manifest';
import type { Position, Range } from '../../syntax/lines';
import { createCursor, findObjectAtCursor, findTouchedSpan, listSubjectsAtCursor, type Cursor } from '../cursor';
import { appendNoun } from '../figures';
import { findFocus, type Focus } from '../focus';
import { code, emphasis, line, strong, type Block, type Line } from '../markup';
import { explainPinned } from '../pins';
import { hoverUnfetchedBlock } from '../unfetched-blocks';
import { hasPendingSize, listFlowsBelow, listMeasuredOutcomes, normalizeOutcomes } from '../outcomes';
import type { HoverAtSpan, HoverContent } from './layout';
import { describeHeapShares, describeUnreachableSizeLimit, hoverHeapSetting } from './memory';
import { describeOutcomes, describeOverrides, describeWithoutOutcome } from './outcomes';
import { describePolicy, describeQuotaLine } from './policy';
import { describeValueReference, findValueReference } from './template-values';
import { attachRecommendations, describeMeasured, summarizeMeasured } from './usage';
import { describeValue } from './value';

export interface Hover extends HoverContent {
  readonly range: Range;
}

export function* computeHover(analysis: Analysis, path: string, position: Position): Task<Hover | undefined> {
  const cursor = createCursor(analysis, path, position);
  if (!cursor) return undefined;
  const focus = yield* findFocus(analysis, cursor);
  const content =
    (yield* hoverReference(analysis, cursor)) ??
    (yield* hoverQuantity(analysis, cursor, focus)) ??
    hoverHeapSetting(analysis, cursor) ??
    hoverNamespaceKey(analysis, cursor) ??
    hoverUncounted(analysis, cursor) ??
    hoverPolicy(analysis, cursor) ??
    (focus?.outcomes.length ? undefined : hoverUnfetchedBlock(analysis, cursor)) ??
    (yield* hoverFocus(analysis, cursor, focus));
  if (!content?.blocks.length) return undefined;
  const pinned = analysis.listPinnedEnvironments(path);
  const blocks = pinned.length > 0 ? [...content.blocks, [emphasis(explainPinned(pinned))]] : content.blocks;
  return { range: cursor.toRange(content.span), blocks, details: content.details ?? [] };
}

/** In a template, a reference such as `.Values.resources` shows the workloads that it sizes, or else its values. */
function* hoverReference(analysis: Analysis, cursor: Cursor): Task<HoverAtSpan> {
  const span = findValueReference(analysis, cursor);
  if (!span) return undefined;
  let isPending = false;
  const flows = yield* flatMapTask(span.definitions, function* ({ origin: { document, path } }) {
    isPending ||= yield* hasPendingSize(analysis, document as Manifest, path);
    return yield* listFlowsBelow(analysis, document as Manifest, path);
  });
  if (flows.length === 0) return { span, blocks: describeValueReference(analysis, cursor, span) };
  const focus = { outcomes: normalizeOutcomes(flows), isIndirect: true, isOverridden: false, isPending };
  return { span, ...(yield* describeOutcomes(analysis, cursor.source.path, focus)) };
}

function* hoverQuantity(analysis: Analysis, cursor: Cursor, focus: Focus | undefined): Task<HoverAtSpan> {
  for (const value of cursor.manifest.values) {
    const span = findTouchedSpan(cursor, value.amount.origin);
    if (!span) continue;
    const { resource } = value;
    const outcomes = focus?.quantity ? listMeasuredOutcomes(analysis, focus.outcomes) : [];
    const measured = isCompute(resource) ? describeMeasured(attachRecommendations(outcomes, resource)) : [];
    const usage = measured.length > 0 ? measured : yield* describeInContext(analysis, cursor, value);
    const { blocks, details } = describeValue(value, usage);
    const isMemoryLimit = value.role === 'limits' && value.resource === 'memory';
    const heaps = focus && isMemoryLimit && blocks.length > 0 ? describeHeapShares(focus.outcomes) : [];
    const { path } = cursor.source;
    const overrides = focus && blocks.length > 0 ? describeOverrides({ analysis, path }, focus, value) : [];
    return { span, blocks: [...blocks, ...heaps, ...overrides], details };
  }
  return undefined;
}

/** Describes what a quantity means in this particular place, such as the use of a quota line. */
function* describeInContext(analysis: Analysis, cursor: Cursor, { key, amount, annotation }: Value): Task<Block[]> {
  if (annotation) return [describeAnnotation(annotation)];
  const object = findObjectAtCursor(cursor);
  if (object?.type === 'quota') return describeQuotaLine(analysis, yield* analysis.listQuotaUses(object), key);
  const volume = getPodSets(object)
    .flatMap(({ spec }) => spec?.memoryVolumes ?? [])
    .find(({ sizeLimit }) => sizeLimit === amount);
  return object && volume ? describeUnreachableSizeLimit(listSubjectsAtCursor(analysis, cursor, object), volume) : [];
}

function hoverPolicy(analysis: Analysis, cursor: Cursor): HoverAtSpan {
  const object = findObjectAtCursor(cursor);
  if (object?.type !== 'limit-range' && object?.type !== 'quota') return undefined;
  const span = findTouchedSpan(cursor, childOrigin(object.origin, 'kind'));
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

function describeAnnotation({ injector, side, resource }: SizeAnnotation): Line {
  const defaultAmount = injector.resources?.[side]?.[resource];
  const defaultNote = injector.annotationsDropDefaults
    ? ` If any resource annotation is set, ${injector.name} uses none of its defaults.`
    : defaultAmount && ` The default is ${defaultAmount}.`;
  return line`This sets the ${resourceNoun(resource)} ${side.slice(0, -1)} of ${code(getSidecarName(injector))}, which ${injector.name} injects.${defaultNote ?? ''}`;
}

/** Builds the hover on a label or an annotation of a Namespace that turns sidecar injection on or off. */
function hoverNamespaceKey(analysis: Analysis, cursor: Cursor): HoverAtSpan {
  const object = findObjectAtCursor(cursor);
  if (object?.type !== 'other' || !object.metadata) return undefined;
  const injectors = listSubjectsAtCursor(analysis, cursor, object)[0]?.prediction.policy.injectors ?? [];
  for (const [key, { origin }] of [...object.metadata.labels, ...object.metadata.annotations]) {
    const span = findTouchedSpan(cursor, origin);
    const injector = span && injectors.find((candidate) => collectInjectorKeys([candidate]).all.has(key));
    if (injector) return { span, blocks: [describeInjector(injector)] };
  }
  return undefined;
}

function describeInjector(injector: Injector): Line {
  const requests = Object.entries(injector.resources?.requests ?? {}).map(([name, text]) => appendNoun(name, text));
  return line`This setting decides whether ${injector.name} injects ${code(getSidecarName(injector))} into the pods of this namespace. By default, the sidecar requests ${strong(joinWords(requests) || 'nothing')} in each pod.`;
}

/** Builds the hover on the kind, or on the block of resources, of an object whose pods are not counted. */
function hoverUncounted(analysis: Analysis, cursor: Cursor): HoverAtSpan {
  const object = findObjectAtCursor(cursor);
  const gap = object && analysis.findGap(object);
  if (!gap || !object.uncountedBlock) return undefined;
  const onKind = object.type === 'other' ? findTouchedSpan(cursor, childOrigin(object.origin, 'kind')) : undefined;
  const span = onKind ?? findTouchedSpan(cursor, object.uncountedBlock);
  return span && { span, blocks: [line`${strong('Not counted')}: ${gap.reason}.`] };
}
