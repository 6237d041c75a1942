// Builds the model of a change, by sorting all differences from the baseline into environments and namespaces.
import { compareText, getOrCreate, groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import { isEstimate } from '../../kubernetes/predict';
import { lacksProgram } from '../../render/gap';
import { notRendered } from '../../rules/engine-rules';
import type { TargetObject } from '../../targets/target-object';
import {
  isSameUse,
  type ChangeModel,
  type ChangeOptions,
  type FindingChange,
  type Growth,
  type NamespaceChange,
  type NotCompared,
  type Size,
  type Versions,
} from '../change-model';
import { isComplete } from '../rendering/not-counted';
import type { ReportTarget, Sum } from '../report-model';
import type { Summed } from '../report/admit-together';
import { sumOf } from '../report/sums';
import { survey } from '../report/survey';
import type { Location, NotCounted } from '../results';
import type { Counterparts } from './counterparts';
import { findBrokenTargets, type PlacedFindingChange } from './findings';
import { compareGaps, describeUnreadableSubmodule } from './not-compared';
import { linesOf, pairQuotas, type QuotaPair } from './quotas';
import { growthOf, isSameSize, sizeOf } from './sizes';
import { describeChange, pairWorkloads, type WorkloadPair } from './workloads';

/** One namespace of one environment, with everything that it contains on either side. */
interface NamespaceGroup {
  readonly target: ReportTarget;
  readonly namespace: string | undefined;
  readonly workloads: WorkloadPair[];
  readonly quotas: QuotaPair[];
  readonly findings: FindingChange[];
  readonly notCompared: NotCompared[];
}

export function* compare(
  counterparts: Counterparts,
  findings: readonly PlacedFindingChange[],
  options: ChangeOptions,
): Task<ChangeModel> {
  const { paths, base, changed } = options;
  const later = yield* survey(counterparts.after, paths, base);
  const earlier = yield* survey(counterparts.before, paths, base);
  const { projects } = counterparts.after.workspace;
  const places = new Map<string, NamespaceGroup>();
  // Both sides get today's prices, so that a new price is no change.
  const targets = new Map(later.targets.map((one) => [one.title, one]));
  const placeAt = (listedUnder: ReportTarget, namespace: string | undefined): NamespaceGroup =>
    getOrCreate(places, `${listedUnder.title}\0${namespace ?? ''}`, () => ({
      target: targets.get(listedUnder.title) ?? { ...listedUnder, prices: pricesNow(counterparts, listedUnder) },
      namespace,
      workloads: [],
      quotas: [],
      findings: [],
      notCompared: [],
    }));
  const neighbourhoods = new Map<string, NamespaceGroup>();
  const placeOf = (object: TargetObject, listedUnder: ReportTarget): NamespaceGroup => {
    const place = placeAt(listedUnder, object.namespace);
    for (const key of listProximityKeys(object)) neighbourhoods.set(key, place);
    return place;
  };
  for (const pair of pairQuotas(counterparts, earlier, later))
    placeOf(pair.latest.use.quota, pair.latest.listedUnder).quotas.push(pair);
  for (const pair of pairWorkloads(counterparts, earlier, later))
    placeOf(pair.latest.subject.targetObject, pair.latest.listedUnder).workloads.push(pair);

  const elsewhere: Pick<NamespaceGroup, 'findings' | 'notCompared'> = {
    findings: [],
    notCompared: options.unreadable.filter((folder) => !projects.isIgnored(folder)).map(describeUnreadableSubmodule),
  };
  const gaps = compareGaps(counterparts, { before: earlier.gapSubjects, after: later.gapSubjects }, changed);
  const broken = findBrokenTargets(counterparts, gaps.added);
  elsewhere.findings.push(...broken);
  const brokenPlaces = new Set(broken.map(({ diagnostic }) => toLocationKey(diagnostic)));
  const isRepeat = ({ diagnostic }: FindingChange): boolean =>
    diagnostic.rule === notRendered && brokenPlaces.has(toLocationKey(diagnostic));
  const placeNear = (object: TargetObject): NamespaceGroup | undefined =>
    listProximityKeys(object)
      .map((key) => neighbourhoods.get(key))
      .find(Boolean);
  for (const { objects, ...finding } of findings.filter((one) => !isRepeat(one))) {
    const [only, ...others] = new Set(objects.map(placeNear));
    (only && others.length === 0 ? only : elsewhere).findings.push(finding);
  }
  for (const gap of gaps.notCompared) {
    const place = gap.target && gap.namespace ? placeAt(gap.target, gap.namespace) : elsewhere;
    place.notCompared.push({ ...gap, hasFinding: brokenPlaces.has(toLocationKey(gap.location)) });
  }

  const inOrder = [...places].sort(([left], [right]) => compareText(left, right)).map(([, place]) => place);
  const environments = yield* flatMapTask(groupBy(inOrder, ({ target }) => target.title).values(), function* (own) {
    yield;
    const namespaces = own.flatMap((place) => {
      const change = compareNamespace(counterparts, place, changed);
      // Nothing is known to have changed there, so it gets no entry of its own.
      if (!change) elsewhere.notCompared.push(...place.notCompared);
      return change ?? [];
    });
    return namespaces.length > 0 ? [{ target: own[0].target, growth: sumGrowth(own), namespaces }] : [];
  });
  // Without its program, it is not known whether a target is affected by a change to other sizes, such as a quota.
  const isAffected = (gap: NotCounted): boolean => environments.length > 0 && lacksProgram(gap);
  for (const gap of gaps.untouched.filter(isAffected))
    elsewhere.notCompared.push({ ...gap, side: 'both', sizes: [], isBlocking: true });
  return { environments, ...elsewhere, notCounted: gaps.untouched.filter((gap) => !isAffected(gap)) };
}

function toLocationKey({ file, range }: Location): string {
  return JSON.stringify([file, range]);
}

function pricesNow({ after }: Counterparts, { root }: ReportTarget): ReportTarget['prices'] {
  return after.workspace.projects.configOf(`${root}/`).prices;
}

/** Returns the keys that say what an object is near, the most specific first. */
function listProximityKeys({ binding: { target, folder }, namespaceKey }: TargetObject): string[] {
  return [`${target.id}\0${namespaceKey}\0${folder}`, `${target.id}\0${namespaceKey}`];
}

/** Describes the change in a namespace, or returns undefined if nothing is known to have changed. */
function compareNamespace(
  counterparts: Counterparts,
  group: NamespaceGroup,
  changed: ReadonlySet<string>,
): NamespaceChange | undefined {
  const { target, namespace, notCompared } = group;
  const growth = sumGrowth([group]);
  // A quota overrun does not count as resolved merely because a value can no longer be read.
  const findings = group.findings.filter(
    ({ status, diagnostic }) => !(status === 'cured' && diagnostic.rule.dependsOnOthers && growth.unknown > 0),
  );
  const workloads = group.workloads.filter(mayDiffer).flatMap((pair) => {
    const sizes = computeSizes(pair, ({ sum }) => sum);
    return isSameSize(sizes) ? [] : [describeChange(counterparts, pair, sizes, changed)];
  });
  const quotaLines = group.quotas.flatMap((pair) => linesOf(counterparts, pair));
  if (workloads.length + findings.length === 0 && quotaLines.every(isSameUse)) return undefined;

  const sumSide = (side: 'before' | 'after'): Sum =>
    sumOf(group.workloads.flatMap((pair) => (pair[side] ? getCountedSum(pair[side]) : [])));
  const existsOn = (side: 'before' | 'after'): boolean =>
    notCompared.length > 0 || [...group.workloads, ...group.quotas].some((pair) => pair[side]);
  const isCompleteOn = (side: 'before' | 'after'): boolean =>
    group.workloads.every(
      ({ [side]: workload }) =>
        !workload ||
        isComplete(counterparts[side], workload.subject.targetObject.binding.target, workload.subject.targetObject),
    );
  return {
    target,
    namespace,
    before: sumSide('before'),
    after: sumSide('after'),
    existed: { before: existsOn('before'), after: existsOn('after') },
    growth,
    isComplete: notCompared.length === 0 && isCompleteOn('before') && isCompleteOn('after'),
    hasEstimates: group.workloads.some(({ latest }) => isEstimate(latest.subject.prediction)),
    workloads,
    quotaLines,
    findings,
    notCompared,
  };
}

function sumGrowth(groups: readonly NamespaceGroup[]): Growth {
  return growthOf(
    groups.flatMap(({ workloads }) => workloads.filter(mayDiffer).map((pair) => computeSizes(pair, getCountedSum))),
  );
}

/** An unchanged workload has the identical prediction object on both sides, so it needs no further comparison. */
function mayDiffer({ before, after }: WorkloadPair): boolean {
  return before?.subject.prediction !== after?.subject.prediction || before?.isRepeat !== after?.isRepeat;
}

function getCountedSum({ sum, isRepeat }: Summed): Sum {
  return isRepeat ? sumOf([]) : sum;
}

function computeSizes({ before, after }: WorkloadPair, getSum: (workload: Summed) => Sum): Versions<Size> {
  const toSize = (workload: Summed | undefined): Size | undefined =>
    workload && sizeOf(workload.subject.prediction, getSum(workload));
  return { before: toSize(before), after: toSize(after) };
}
