// Sorts all that differs between a baseline and the workspace into environments and namespaces.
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
import type { Location, NotCounted } from '../results';
import type { Summed } from '../report/census';
import { sumOf } from '../report/sums';
import { survey } from '../report/survey';
import { findBrokenTargets } from './broken-targets';
import type { Counterparts } from './counterparts';
import type { PlacedFindingChange } from './findings';
import { compareGaps, describeUnreadableSubmodule } from './not-compared';
import { linesOf, pairQuotas, type QuotaPair } from './quotas';
import { growthOf, isSameSize, sizeOf } from './sizes';
import { describeChange, pairWorkloads, type WorkloadPair } from './workloads';

/** One namespace of one environment, with all that is in it on either side. */
interface Place {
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
  const places = new Map<string, Place>();
  // Both sides get today's prices, so that a new price is no change.
  const targets = new Map(later.targets.map((one) => [one.title, one]));
  const placeAt = (listedUnder: ReportTarget, namespace: string | undefined): Place =>
    getOrCreate(places, `${listedUnder.title}\0${namespace ?? ''}`, () => ({
      target: targets.get(listedUnder.title) ?? { ...listedUnder, prices: pricesNow(counterparts, listedUnder) },
      namespace,
      workloads: [],
      quotas: [],
      findings: [],
      notCompared: [],
    }));
  const neighbourhoods = new Map<string, Place>();
  const placeOf = (object: TargetObject, listedUnder: ReportTarget): Place => {
    const place = placeAt(listedUnder, object.namespace);
    for (const key of neighbourhoodsOf(object)) neighbourhoods.set(key, place);
    return place;
  };
  for (const pair of pairQuotas(counterparts, earlier, later))
    placeOf(pair.latest.use.quota, pair.latest.listedUnder).quotas.push(pair);
  for (const pair of pairWorkloads(counterparts, earlier, later))
    placeOf(pair.latest.subject.targetObject, pair.latest.listedUnder).workloads.push(pair);

  const elsewhere: Pick<Place, 'findings' | 'notCompared'> = {
    findings: [],
    notCompared: options.unreadable.filter((folder) => !projects.isIgnored(folder)).map(describeUnreadableSubmodule),
  };
  const gaps = compareGaps(counterparts, { before: earlier.gapSubjects, after: later.gapSubjects }, changed);
  const broken = findBrokenTargets(counterparts, gaps.added);
  elsewhere.findings.push(...broken);
  const brokenPlaces = new Set(broken.map(({ diagnostic }) => placeKeyOf(diagnostic)));
  const isRepeat = ({ diagnostic }: FindingChange): boolean =>
    diagnostic.rule === notRendered && brokenPlaces.has(placeKeyOf(diagnostic));
  const placeNear = (object: TargetObject): Place | undefined =>
    neighbourhoodsOf(object)
      .map((key) => neighbourhoods.get(key))
      .find(Boolean);
  for (const { objects, ...finding } of findings.filter((one) => !isRepeat(one))) {
    const [only, ...others] = new Set(objects.map(placeNear));
    (only && others.length === 0 ? only : elsewhere).findings.push(finding);
  }
  for (const gap of gaps.notCompared) {
    const place = gap.target && gap.namespace ? placeAt(gap.target, gap.namespace) : elsewhere;
    place.notCompared.push({ ...gap, hasFinding: brokenPlaces.has(placeKeyOf(gap.location)) });
  }

  const inOrder = [...places].sort(([left], [right]) => compareText(left, right)).map(([, place]) => place);
  const environments = yield* flatMapTask(groupBy(inOrder, ({ target }) => target.title).values(), function* (own) {
    yield;
    const namespaces = own.flatMap((place) => {
      const change = changeIn(counterparts, place, changed);
      // Nothing is known to have changed there, so it gets no entry of its own.
      if (!change) elsewhere.notCompared.push(...place.notCompared);
      return change ?? [];
    });
    return namespaces.length > 0 ? [{ target: own[0].target, growth: growthIn(own), namespaces }] : [];
  });
  // Without its program, it is not known whether a target is affected by a change to other sizes, such as a quota.
  const isAffected = (gap: NotCounted): boolean => environments.length > 0 && lacksProgram(gap);
  for (const gap of gaps.untouched.filter(isAffected))
    elsewhere.notCompared.push({ ...gap, side: 'both', sizes: [], isBlocking: true });
  return { environments, ...elsewhere, notCounted: gaps.untouched.filter((gap) => !isAffected(gap)) };
}

function placeKeyOf({ file, range }: Location): string {
  return JSON.stringify([file, range]);
}

function pricesNow({ after }: Counterparts, { root }: ReportTarget): ReportTarget['prices'] {
  return after.workspace.projects.configOf(`${root}/`).prices;
}

/** Where an autoscaler or a LimitRange is listed follows from the workloads and quotas around it, the nearest first. */
function neighbourhoodsOf({ binding: { target, folder }, namespaceKey }: TargetObject): string[] {
  return [`${target.id}\0${namespaceKey}\0${folder}`, `${target.id}\0${namespaceKey}`];
}

function changeIn(counterparts: Counterparts, place: Place, changed: ReadonlySet<string>): NamespaceChange | undefined {
  const { target, namespace, notCompared } = place;
  const growth = growthIn([place]);
  // An overrun is not cured by a value that can no longer be read.
  const findings = place.findings.filter(
    ({ status, diagnostic }) => !(status === 'cured' && diagnostic.rule.dependsOnOthers && growth.unknown > 0),
  );
  const workloads = place.workloads.filter(mayDiffer).flatMap((pair) => {
    const sizes = sizesBy(pair, ({ sum }) => sum);
    return isSameSize(sizes) ? [] : [describeChange(counterparts, pair, sizes, changed)];
  });
  const quotaLines = place.quotas.flatMap((pair) => linesOf(counterparts, pair));
  if (workloads.length + findings.length === 0 && quotaLines.every(isSameUse)) return undefined;

  const sumIn = (side: 'before' | 'after'): Sum =>
    sumOf(place.workloads.flatMap((pair) => (pair[side] ? countedOf(pair[side]) : [])));
  const hasAny = (side: 'before' | 'after'): boolean =>
    notCompared.length > 0 || [...place.workloads, ...place.quotas].some((pair) => pair[side]);
  const isWhole = (side: 'before' | 'after'): boolean =>
    place.workloads.every(
      ({ [side]: own }) =>
        !own || isComplete(counterparts[side], own.subject.targetObject.binding.target, own.subject.targetObject),
    );
  return {
    target,
    namespace,
    before: sumIn('before'),
    after: sumIn('after'),
    existed: { before: hasAny('before'), after: hasAny('after') },
    growth,
    isComplete: notCompared.length === 0 && isWhole('before') && isWhole('after'),
    hasEstimates: place.workloads.some(({ latest }) => isEstimate(latest.subject.prediction)),
    workloads,
    quotaLines,
    findings,
    notCompared,
  };
}

function growthIn(places: readonly Place[]): Growth {
  return growthOf(
    places.flatMap(({ workloads }) => workloads.filter(mayDiffer).map((pair) => sizesBy(pair, countedOf))),
  );
}

/** What neither side has touched is the very same prediction on both. */
function mayDiffer({ before, after }: WorkloadPair): boolean {
  return before?.subject.prediction !== after?.subject.prediction || before?.isRepeat !== after?.isRepeat;
}

function countedOf({ sum, isRepeat }: Summed): Sum {
  return isRepeat ? sumOf([]) : sum;
}

function sizesBy({ before, after }: WorkloadPair, sumOfMember: (member: Summed) => Sum): Versions<Size> {
  const sized = (member: Summed | undefined): Size | undefined =>
    member && sizeOf(member.subject.prediction, sumOfMember(member));
  return { before: sized(before), after: sized(after) };
}
