// The figures in a hover's table.
import type { Analysis } from '../../analysis/analysis';
import type { Subject } from '../../capacity/predictions';
import type { Admission } from '../../kubernetes/admission/admit';
import { SIDES, times, type Amount, type Side } from '../../kubernetes/objects/amount';
import { isDaemonSet, operatorOf, titleOf } from '../../kubernetes/objects/objects';
import { isWithin } from '../../kubernetes/objects/origin';
import { isCapped, type Requirements } from '../../kubernetes/objects/pod';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { isEstimate, type Prediction } from '../../kubernetes/predict';
import { displayExactly, listed, plural } from '../../kubernetes/units';
import { listGuessedRanges } from '../../rules/limit-range/assumed-defaults';
import { formatTotal } from '../figures';
import { emphasis, link, type Line } from '../markup';

/** The file that is hovered. A value that another file sets is a link to it. */
export interface Cells {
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

export function headOf({ resource, side }: Column): Line {
  return [side === 'limits' ? 'limit' : ({ cpu: 'CPU request', memory: 'Memory request' }[resource] ?? resource)];
}

/** A default is in italics. */
export function amountCell({ analysis, path }: Cells, { resource, side }: Column, amount: Amount | undefined): Line {
  if (!amount) return ['none'];
  const nanos = amount.quantity?.nanos;
  const text =
    nanos === undefined ? 'unknown' : nanos === 0n && side === 'limits' ? 'none' : displayExactly(resource, nanos);
  const setter = analysis.setterOf(amount.origin);
  const to = setter?.file === path ? undefined : setter;
  return [amount.via ? emphasis(text, to) : link(text, to)];
}

export function blockCells(cells: Cells, block: Requirements, columns: readonly Column[]): Line[] {
  return columns.map((column) => amountCell(cells, column, block[column.side].get(column.resource)));
}

/** A pod has no limit where one of its containers has none. */
export function totalText(admission: Admission, { resource, side }: Column, pods: number): string {
  const total = admission[side].get(resource);
  if (!total || (side === 'limits' && !isCapped(admission.pod, resource))) return 'none';
  return formatTotal(resource, times(total, pods));
}

/** What a total is for. Where there are no pods, or their number is not known, that is one pod. */
export function podsInTotal({ object, replicas }: Prediction): { pods: number; label: string } {
  if (replicas) return { pods: replicas, label: plural(replicas, 'pod') };
  return { pods: 1, label: isDaemonSet(object) ? 'each node' : 'each pod' };
}

export function estimateMark(...predictions: Prediction[]): string {
  return predictions.some(isEstimate) ? ' (estimated)' : '';
}

/** Explains the italics in some blocks. */
export function defaultsNote(subject: Subject, blocks: readonly Requirements[]): Line {
  const { policy, object, injectors } = subject.prediction;
  const amounts = blocks.flatMap((block) => SIDES.flatMap((side) => [...block[side].values()]));
  const ranges = policy.limitRanges.filter((range) =>
    amounts.some(({ via, origin }) => via === 'limit-range' && isWithin(origin, range.origin)),
  );
  const tools = [operatorOf(object) ?? [], injectors].flat().map(({ name }) => name);
  const sources = [
    ...(amounts.some(({ via }) => via === 'tool') ? new Set(tools) : []),
    ...(ranges.length > 1 ? ['LimitRanges'] : ranges.map(titleOf)),
    ...(amounts.some(({ via }) => via === 'limit') ? ['the limits'] : []),
    ...(amounts.some(({ via }) => via === 'containers') ? ['the containers'] : []),
  ];
  const guessed = listGuessedRanges(subject).filter((range) => ranges.includes(range));
  const assumption =
    guessed.length > 0
      ? ` Assumes that ${listed(guessed.map(titleOf))} ${guessed.length > 1 ? 'apply' : 'applies'} here.`
      : '';
  return sources.length > 0 ? [emphasis(`Defaults from ${listed(sources)}.${assumption}`), ' '] : [];
}
