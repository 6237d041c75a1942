// The change since the last commit, which is appended to a hint on workloads.
import { Analysis } from '../../analysis/analysis';
import { groupBy } from '../../base/collections';
import { plural } from '../../kubernetes/formatting';
import { summarizeGrowth } from '../changes/presentation';
import { describeWhere } from '../outcomes';
import type { FieldHint } from './hint';
import { groupByTarget } from './summary';

const MAX_CHANGES_IN_TOOLTIP = 10;

export interface HintChange {
  /** A text such as "+8 CPU, +4Gi in prod". */
  readonly text: string;
  readonly tooltip: string;
}

/** Describes the largest change. Environments are named only if the hint covers several. */
export function describeChangeOfHint(analysis: Analysis, baseline: Analysis, hint: FieldHint): HintChange | undefined {
  const byTarget = groupByTarget(hint.subjects ?? []);
  const changes = byTarget.flatMap((inTarget) => {
    const growth = analysis.computeGrowth(baseline, inTarget, hint.containers);
    const parts = growth?.isNew ? ['new'] : growth ? summarizeGrowth(growth) : [];
    const measure = (resource: string): number => Math.abs(Number(growth?.requests.get(resource) ?? 0n));
    return parts.length > 0
      ? [{ inTarget, text: parts.join(', '), memory: measure('memory'), cpu: measure('cpu') }]
      : [];
  });
  const distinctChanges = [...groupBy(changes, ({ text }) => text).values()]
    .map((group) => ({ ...group[0], where: describeWhere(group.flatMap(({ inTarget }) => inTarget)) }))
    .sort((left, right) => right.memory - left.memory || right.cpu - left.cpu);
  const [largest] = distinctChanges;
  if (!largest) return undefined;
  const otherCount = changes.filter(({ text }) => text !== largest.text).length;
  const lines = distinctChanges.slice(0, MAX_CHANGES_IN_TOOLTIP).map(({ text, where }) => text + where);
  return {
    text:
      largest.text +
      (byTarget.length > 1 ? largest.where : '') +
      (otherCount > 0 ? `, ${plural(otherCount, 'other change')}` : ''),
    tooltip: `Since the last commit: ${lines.join('; ')}.`,
  };
}
