import type { Analysis } from '../../analysis/analysis';
import type { RightSized } from '../../analysis/results';
import type { Subject } from '../../capacity/predictions';
import { listedBriefly, plural } from '../../kubernetes/units';
import { savedBy } from '../../rules/usage/resize';
import { describeSaving } from '../../rules/usage/right-size';
import { costOf, roughCost } from '../cost';
import { printable } from '../markup';
import { inEnvironments, targetsOf, titlesOf } from '../outcomes';

/** "Right-size 3 workloads in prod: saves 5 CPU and 6Gi, about $130 a month less." */
export function titleOf(analysis: Analysis, { changed, splices }: RightSized): string {
  const subjects = changed.map(({ before }) => before);
  const titles = titlesOf(subjects);
  const saving = describeSaving((resource) =>
    changed.reduce(
      (sum, { before, after }) => sum + savedBy(before, after, resource) * BigInt(before.prediction.replicas || 1),
      0n,
    ),
  );
  const prices = analysis.pricesAt([...splices.keys()][0] ?? '');
  const costOfOne = (subject: Subject): number => costOf(analysis.sumOf(subject).billed, prices).least;
  const saved = changed.reduce((sum, { before, after }) => sum + costOfOne(before) - costOfOne(after), 0);
  const cost = roughCost({ least: Math.abs(saved), most: Math.abs(saved), currency: prices.currency });
  const effect = [
    saving || 'changes only limits',
    saved !== 0 && `about ${cost} a month ${saved > 0 ? 'less' : 'more'}`,
  ];
  const who = titles.length > 2 ? plural(subjects.length, 'workload') : listedBriefly(titles);
  return printable(`Right-size ${who}${inEnvironments(targetsOf(subjects))}: ${effect.filter(Boolean).join(', ')}.`);
}
