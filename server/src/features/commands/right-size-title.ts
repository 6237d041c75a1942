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
import { describeEnvironments, findContainer, listDistinctTitles, listTargets } from '../outcomes';

type ChangedWorkloads = RightSized['changed'];

/**
 * Returns a title such as "Right-size 3 workloads in prod: saves 5 CPU, about $120 a month less (total CPU 8 → 3) in 2
 * files." The edited file is not named if it is `path`, which the user is looking at.
 */
export function describeRightSized(
  analysis: Analysis,
  { changed: allChanged, splices }: RightSized,
  path: string,
): string {
  const originals = new Set(allChanged.map(({ before }) => before));
  // A Deployment that only holds the template of a Rollout has no pods to add to the totals.
  const isTemplateOnly = (subject: Subject): boolean =>
    subject.prediction.replicas === 0 &&
    [...analysis.measuredOf(subject).values()].some(({ runBy }) => runBy && originals.has(runBy));
  const changed = allChanged.filter(({ before }) => !isTemplateOnly(before));
  const subjects = changed.map(({ before }) => before);
  const titles = listDistinctTitles(subjects);
  const workloads = titles.length > 2 ? plural(subjects.length, 'workload') : listedBriefly(titles);
  const [file = path] = splices.keys();
  const [effect, values] = [describeEffect(analysis, changed, file), describeValues(changed)];
  // The saving comes first, because a picker truncates long titles.
  const change = effect ? `${effect} (${values})` : values;
  const files = splices.size > 1 ? plural(splices.size, 'file') : relativeTo(analysis.projectRootOf(file), file);
  const where = splices.size === 1 && file === path ? '' : ` in ${files}`;
  return printable(`Right-size ${workloads}${describeEnvironments(listTargets(subjects))}: ${change}${where}.`);
}

/** Describes the new values if only one container changes, and otherwise the new totals. */
function describeValues(changed: ChangedWorkloads): string {
  const [only, second] = changed.flatMap(listContainerChanges);
  if (only && !second) return only.flatMap(describeChange).join(', ');
  const requests = describeTotals(changed, 'requests');
  const totals = requests.length > 0 ? requests : describeTotals(changed, 'limits');
  return totals.length > 0 ? `total ${totals.join(', ')}` : 'the totals stay as they are';
}

/** Returns the changes of each container that has any. */
function listContainerChanges({ before, after }: ChangedWorkloads[number]): Change[][] {
  return (before.prediction.admission?.pod.containers ?? [])
    .map((container) => {
      const resized = findContainer({ subject: after, container: container.name }) ?? container;
      return COMPUTE.flatMap((resource) => {
        const [from, to] = [sizeOf(container, resource), sizeOf(resized, resource)];
        return from && to && (from.request !== to.request || from.limit !== to.limit) ? [{ resource, from, to }] : [];
      });
    })
    .filter((changes) => changes.length > 0);
}

/** Describes each total that changes, such as "CPU 8 → 3". */
function describeTotals(changed: ChangedWorkloads, side: Side): string[] {
  return COMPUTE.flatMap((resource) => {
    const { from, to } = sumBeforeAndAfter(changed, side, resource);
    const name = nounOf(resource) + (side === 'limits' ? ' limit' : '');
    return from === to ? [] : [`${name} ${display(resource, from, to)} → ${display(resource, to, from)}`];
  });
}

/**
 * Returns a phrase such as "saves 5 CPU and 6Gi, about $130 a month less", or an empty string if only limits change.
 */
function describeEffect(analysis: Analysis, changed: ChangedWorkloads, file: string): string {
  const saving = describeSaving((resource) => {
    const { from, to } = sumBeforeAndAfter(changed, 'requests', resource);
    return from - to;
  });
  const prices = analysis.pricesAt(file);
  const computeLeastCost = (subject: Subject): number => computeCost(analysis.sumOf(subject).billed, prices).least;
  const saved = changed.reduce((sum, { before, after }) => sum + computeLeastCost(before) - computeLeastCost(after), 0);
  const cost = formatRoundedCost({ least: Math.abs(saved), most: Math.abs(saved), currency: prices.currency });
  return [saving, saved !== 0 && `about ${cost} a month ${saved > 0 ? 'less' : 'more'}`].filter(Boolean).join(', ');
}

function sumBeforeAndAfter(changed: ChangedWorkloads, side: Side, resource: string): { from: bigint; to: bigint } {
  const sumOverPods = (subject: Subject): bigint =>
    (subject.prediction.admission?.[side].get(resource)?.nanos ?? 0n) * podsOf(subject);
  return {
    from: changed.reduce((sum, { before }) => sum + sumOverPods(before), 0n),
    to: changed.reduce((sum, { after }) => sum + sumOverPods(after), 0n),
  };
}
