import type { Analysis } from '../../analysis/analysis';
import type { RightSized } from '../../analysis/results';
import { relativeTo } from '../../base/paths';
import type { Subject } from '../../capacity/predictions';
import type { Container } from '../../kubernetes/objects/pod';
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { display, listedBriefly, plural } from '../../kubernetes/units';
import { savedBy, sizeOf, type Change, type Size } from '../../rules/usage/resize';
import { describeChange, describeSaving, podsOf, withNotes } from '../../rules/usage/right-size';
import { costOf, roughCost } from '../cost';
import { printable } from '../markup';
import { inEnvironments, targetsOf, titlesOf } from '../outcomes';

interface ContainerChange extends Change {
  readonly container: Container;
  readonly pods: bigint;
}

/**
 * "Right-size 3 workloads in prod: total CPU 8 → 3 (saves 5 CPU, about $120 a month less) in 2 files."
 * `path` is the file that the user is looking at, which goes without saying.
 */
export function titleOf(analysis: Analysis, { changed, splices }: RightSized, path: string): string {
  const subjects = changed.map(({ before }) => before);
  const titles = titlesOf(subjects);
  const who = titles.length > 2 ? plural(subjects.length, 'workload') : listedBriefly(titles);
  const title = `Right-size ${who}${inEnvironments(targetsOf(subjects))}: ${describeValues(changed)}`;
  const [file = path] = splices.keys();
  const where = splices.size > 1 ? plural(splices.size, 'file') : relativeTo(analysis.projectRootOf(file), file);
  const isHere = splices.size === 1 && file === path;
  return printable(`${withNotes(title, [describeEffect(analysis, changed, file)])}${isHere ? '' : ` in ${where}`}.`);
}

function changesIn({ before, after }: RightSized['changed'][number]): ContainerChange[] {
  const containersOf = ({ prediction }: Subject): readonly Container[] => prediction.admission?.pod.containers ?? [];
  return containersOf(before).flatMap((container) => {
    const resized = containersOf(after).find(({ name }) => name === container.name) ?? container;
    return COMPUTE.flatMap((resource) => {
      const [from, to] = [sizeOf(container, resource), sizeOf(resized, resource)];
      const isChanged = from && to && (from.request !== to.request || from.limit !== to.limit);
      return isChanged ? [{ resource, from, to, container, pods: podsOf(before) }] : [];
    });
  });
}

/** One container's own values. Of several, those that change are added up over all pods. */
function describeValues(changed: RightSized['changed']): string {
  const changes = changed.flatMap(changesIn);
  if (changed.length === 1 && changes.every(({ container }) => container === changes[0]?.container))
    return changes.flatMap((change) => describeChange(change)).join(', ');
  return `total ${COMPUTE.flatMap((resource) => describeChange(totalOf(changes, resource), display)).join(', ')}`;
}

function totalOf(changes: readonly ContainerChange[], resource: ComputeResource): Change {
  const sum = (when: 'from' | 'to', side: keyof Size): bigint =>
    changes
      .filter((change) => change.resource === resource && change.from[side] !== change.to[side])
      .reduce((total, change) => total + (change[when][side] ?? 0n) * change.pods, 0n);
  const sizeAt = (when: 'from' | 'to'): Size => ({ request: sum(when, 'request'), limit: sum(when, 'limit') });
  return { resource, from: sizeAt('from'), to: sizeAt('to') };
}

/** "saves 5 CPU and 6Gi, about $130 a month less", at the prices of `file`. Empty where only limits change. */
function describeEffect(analysis: Analysis, changed: RightSized['changed'], file: string): string {
  const saving = describeSaving((resource) =>
    changed.reduce((sum, { before, after }) => sum + savedBy(before, after, resource) * podsOf(before), 0n),
  );
  const prices = analysis.pricesAt(file);
  const costOfOne = (subject: Subject): number => costOf(analysis.sumOf(subject).billed, prices).least;
  const saved = changed.reduce((sum, { before, after }) => sum + costOfOne(before) - costOfOne(after), 0);
  const cost = roughCost({ least: Math.abs(saved), most: Math.abs(saved), currency: prices.currency });
  return [saving, saved !== 0 && `about ${cost} a month ${saved > 0 ? 'less' : 'more'}`].filter(Boolean).join(', ');
}
