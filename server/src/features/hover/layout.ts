// The shared parts of hovers: the limits on their length, and the cells of their tables.
import type { Analysis } from '../../analysis/analysis';
import type { Subject } from '../../capacity/predictions';
import type { Admission } from '../../kubernetes/admission/admit';
import { displayExactly, joinWords, plural, nameValue } from '../../kubernetes/formatting';
import { SIDES, times, type Amount, type Side } from '../../kubernetes/objects/amount';
import { formatTitle, getOperator, isDaemonSet } from '../../kubernetes/objects/objects';
import { isWithin } from '../../kubernetes/objects/origin';
import { isCapped, type Requirements } from '../../kubernetes/objects/pod';
import { COMPUTE, isCompute } from '../../kubernetes/objects/resource-names';
import { isEstimate, type Prediction } from '../../kubernetes/predict';
import { listGuessedRanges } from '../../rules/limit-range/assumed-defaults';
import type { Span } from '../../syntax/tree';
import { formatTotal } from '../figures';
import { emphasis, link, toPlainText, type Block, type Line, type Table } from '../markup';

export interface HoverContent {
  readonly blocks: readonly Block[];
  /** Further blocks that few users need, which are shown on request. */
  readonly details?: readonly Block[];
}

/** A hover with the span that it is shown for, or undefined if the cursor is on something else. */
export type HoverAtSpan = (HoverContent & { readonly span: Span }) | undefined;

/** A hover should be read in two seconds, which allows 70 words. One of them is kept for the link to the details. */
const MAX_WORDS = 69;
/** This many rows, with a header, a total and two lines of text, fit VS Code's hover without scrolling. */
export const MAX_ROWS = 5;

export function isBrief(blocks: readonly Block[]): boolean {
  return toPlainText(blocks).split(/\s+/).filter(Boolean).length <= MAX_WORDS;
}

/** Returns the first wording that is brief enough, or else the last. The wordings go from longest to shortest. */
export function chooseWording(wordings: readonly (readonly Block[])[]): readonly Block[] {
  return wordings.find(isBrief) ?? wordings.at(-1) ?? [];
}

/** `path` is the hovered file. A value that another file sets becomes a link to that file. */
export interface CellContext {
  readonly analysis: Analysis;
  readonly path: string;
}

export interface Column {
  readonly resource: string;
  readonly side: Side;
}

export const COMPUTE_COLUMNS: readonly Column[] = COMPUTE.flatMap((resource) =>
  SIDES.map((side) => ({ resource, side })),
);

export function buildColumnHeader({ resource, side }: Column): Line {
  return [isCompute(resource) ? nameValue(resource, side).replace('memory', 'Memory') : resource];
}

/** Formats one amount, in italics if it is a default. */
export function buildAmountCell({ analysis, path }: CellContext, { resource, side }: Column, amount?: Amount): Line {
  if (!amount) return ['none'];
  const nanos = amount.quantity?.nanos;
  const text =
    nanos === undefined ? 'unknown' : nanos === 0n && side === 'limits' ? 'none' : displayExactly(resource, nanos);
  const setter = analysis.locateSetter(amount.origin);
  const to = setter?.file === path ? undefined : setter;
  return [amount.via ? emphasis(text, to) : link(text, to)];
}

export function buildRequirementCells(context: CellContext, block: Requirements, columns: readonly Column[]): Line[] {
  return columns.map((column) => buildAmountCell(context, column, block[column.side].get(column.resource)));
}

/** Formats the total of some pods. A pod has no limit if any of its containers has none. */
export function formatPodTotal(admission: Admission, { resource, side }: Column, pods: number): string {
  const total = admission[side].get(resource);
  if (!total || (side === 'limits' && !isCapped(admission.pod, resource))) return 'none';
  return formatTotal(resource, times(total, pods));
}

/** Returns the number of pods in the total row, and its label. With zero or unknown replicas, the row shows one pod. */
export function describeTotalRow({ object, replicas }: Prediction): { pods: number; label: string } {
  if (replicas) return { pods: replicas, label: plural(replicas, 'pod') };
  return { pods: 1, label: isDaemonSet(object) ? 'each node' : 'each pod' };
}

export function markIfEstimated(...predictions: Prediction[]): string {
  return predictions.some(isEstimate) ? ' (estimated)' : '';
}

/** Names the sources of the defaults, which the table shows in italics. */
export function explainDefaults(subject: Subject, blocks: readonly Requirements[]): Line {
  const { policy, object, injectors } = subject.prediction;
  const amounts = blocks.flatMap((block) => SIDES.flatMap((side) => [...block[side].values()]));
  const limitRanges = policy.limitRanges.filter((range) =>
    amounts.some(({ via, origin }) => via === 'limit-range' && isWithin(origin, range.origin)),
  );
  const tools = [getOperator(object) ?? [], injectors].flat().map(({ name }) => name);
  const sources = [
    ...(amounts.some(({ via }) => via === 'tool') ? new Set(tools) : []),
    ...(limitRanges.length > 1 ? ['LimitRanges'] : limitRanges.map(formatTitle)),
    ...(amounts.some(({ via }) => via === 'limit') ? ['the limits'] : []),
    ...(amounts.some(({ via }) => via === 'containers') ? ['the containers'] : []),
  ];
  const guessedRanges = listGuessedRanges(subject).filter((range) => limitRanges.includes(range));
  const verb = guessedRanges.length > 1 ? 'apply' : 'applies';
  const assumption =
    guessedRanges.length > 0 ? ` Assumes that ${joinWords(guessedRanges.map(formatTitle))} ${verb} here.` : '';
  return sources.length > 0
    ? [emphasis(`Values in italics are defaults from ${joinWords(sources)}.${assumption}`), ' ']
    : [];
}

/** Builds a table of at most `maxRows` rows. If `count` is larger, the last row says how many are left out. */
export function buildTruncatedTable(head: Line[], rows: readonly Line[][], count: number, maxRows: number): Table {
  const shown = count > maxRows ? rows.slice(0, maxRows - 1) : rows;
  const rest = count > shown.length ? [head.map((_, column) => (column ? [] : [`${count - shown.length} more`]))] : [];
  return { table: [head, ...shown, ...rest], figuresFrom: 1 };
}
