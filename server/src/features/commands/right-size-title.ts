import type { Analysis } from '../../analysis/analysis';
import type { RightSized } from '../../analysis/results';
import { relativeTo } from '../../base/paths';
import type { Subject } from '../../capacity/predictions';
import type { Side } from '../../kubernetes/objects/amount';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { display, listedBriefly, nounOf, plural } from '../../kubernetes/units';
import { sizeOf, type Change } from '../../rules/usage/resize';
import { describeChange, describeSaving, podsOf } from '../../rules/usage/right-size';
import { computeCost, formatRoundedCost } from '../cost';
import { printable } from '../markup';
import { containerOf, inEnvironments, targetsOf, titlesOf } from '../outcomes';

type Changed = RightSized['changed'];

/**
 * "Right-size 3 workloads in prod: saves 5 CPU, about $120 a month less (total CPU 8 → 3) in 2 files."
 * `path` is the file that the user is looking at, which goes without saying.
 */
export function describeRightSized(analysis: Analysis, { changed: all, splices }: RightSized, path: string): string {
  const befores = new Set(all.map(({ before }) => before));
  // A Deployment that only holds the template of a Rollout has no pods to add to the totals.
  const isTemplateOnly = (subject: Subject): boolean =>
    subject.prediction.replicas === 0 &&
    [...analysis.measuredOf(subject).values()].some(({ runBy }) => runBy && befores.has(runBy));
  const changed = all.filter(({ before }) => !isTemplateOnly(before));
  const subjects = changed.map(({ before }) => before);
  const titles = titlesOf(subjects);
  const who = titles.length > 2 ? plural(subjects.length, 'workload') : listedBriefly(titles);
  const [file = path] = splices.keys();
  const [effect, values] = [describeEffect(analysis, changed, file), describeValues(changed)];
  // The saving comes first, since a picker cuts a long title short.
  const what = effect ? `${effect} (${values})` : values;
  const files = splices.size > 1 ? plural(splices.size, 'file') : relativeTo(analysis.projectRootOf(file), file);
  const where = splices.size === 1 && file === path ? '' : ` in ${files}`;
  return printable(`Right-size ${who}${inEnvironments(targetsOf(subjects))}: ${what}${where}.`);
}

/** One container's own values, or the workloads' totals as their hints have them. */
function describeValues(changed: Changed): string {
  const [only, second] = changed.flatMap(changesByContainer);
  if (only && !second) return only.flatMap(describeChange).join(', ');
  const requests = describeTotals(changed, 'requests');
  const totals = requests.length > 0 ? requests : describeTotals(changed, 'limits');
  return totals.length > 0 ? `total ${totals.join(', ')}` : 'the totals stay as they are';
}

/** A list for each container that changes. */
function changesByContainer({ before, after }: Changed[number]): Change[][] {
  return (before.prediction.admission?.pod.containers ?? [])
    .map((container) => {
      const resized = containerOf({ subject: after, container: container.name }) ?? container;
      return COMPUTE.flatMap((resource) => {
        const [from, to] = [sizeOf(container, resource), sizeOf(resized, resource)];
        return from && to && (from.request !== to.request || from.limit !== to.limit) ? [{ resource, from, to }] : [];
      });
    })
    .filter((changes) => changes.length > 0);
}

/** "CPU 8 → 3", for each total that changes. */
function describeTotals(changed: Changed, side: Side): string[] {
  return COMPUTE.flatMap((resource) => {
    const { from, to } = totalsOf(changed, side, resource);
    const name = nounOf(resource) + (side === 'limits' ? ' limit' : '');
    return from === to ? [] : [`${name} ${display(resource, from, to)} → ${display(resource, to, from)}`];
  });
}

/** "saves 5 CPU and 6Gi, about $130 a month less", at the prices of `file`. Empty where only limits change. */
function describeEffect(analysis: Analysis, changed: Changed, file: string): string {
  const saving = describeSaving((resource) => {
    const { from, to } = totalsOf(changed, 'requests', resource);
    return from - to;
  });
  const prices = analysis.pricesAt(file);
  const costOfOne = (subject: Subject): number => computeCost(analysis.sumOf(subject).billed, prices).least;
  const saved = changed.reduce((sum, { before, after }) => sum + costOfOne(before) - costOfOne(after), 0);
  const cost = formatRoundedCost({ least: Math.abs(saved), most: Math.abs(saved), currency: prices.currency });
  return [saving, saved !== 0 && `about ${cost} a month ${saved > 0 ? 'less' : 'more'}`].filter(Boolean).join(', ');
}

function totalsOf(changed: Changed, side: Side, resource: string): { from: bigint; to: bigint } {
  const totalOf = (subject: Subject): bigint =>
    (subject.prediction.admission?.[side].get(resource)?.nanos ?? 0n) * podsOf(subject);
  return {
    from: changed.reduce((sum, { before }) => sum + totalOf(before), 0n),
    to: changed.reduce((sum, { after }) => sum + totalOf(after), 0n),
  };
}
