// Builds the model of a change, by sorting all differences from the baseline into environments and namespaces.
import { compareText, getOrCreate, groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import { isEstimate } from '../../kubernetes/predict';
import { lacksProgram } from '../../render/gap';
import { getSoleItem } from '../../render/trace';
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
  type Versions,
  type WorkloadSize,
} from '../change-model';
import { isComplete } from '../rendering/not-counted';
import type { ReportTarget, Sum } from '../report-model';
import type { SummedSubject } from '../report/admit-together';
import { selectWorkloads } from '../report/selection';
import { addSums } from '../report/sums';
import type { Location, NotCounted } from '../results';
import { ProjectIndex } from '../workspace/project-index';
import type { Counterparts } from './counterparts';
import { findBrokenTargets, type PlacedFindingChange } from './findings';
import { compareGaps, describeUnreadableSubmodule } from './not-compared';
import { comparePins, dropNextRevisions, findChangedBranches } from './pin-changes';
import { compareQuotaLines, pairQuotas, type QuotaPair } from './quotas';
import { computeGrowth, computeWorkloadSize, isSameSize } from './sizes';
import { describeWorkloadChange, pairWorkloads, type WorkloadPair } from './workloads';

/** One namespace of one environment, with everything that it contains in the baseline or in the workspace. */
interface NamespaceGroup {
  readonly target: ReportTarget;
  readonly namespace: string | undefined;
  readonly workloads: WorkloadPair[];
  readonly quotas: QuotaPair[];
  readonly findings: FindingChange[];
  readonly notCompared: NotCompared[];
}

export function* compareWorkspaces(
  counterparts: Counterparts,
  findings: readonly PlacedFindingChange[],
  { paths, base, changed, unreadableSubmodules }: ChangeOptions,
): Task<ChangeModel> {
  const later = dropNextRevisions(yield* selectWorkloads(counterparts.after, paths, base));
  const earlier = dropNextRevisions(yield* selectWorkloads(counterparts.before, paths, base));
  const { projects } = counterparts.after.workspace;
  const groups = new NamespaceGroups(later.targets, projects);
  for (const pair of pairQuotas(counterparts, earlier.quotas, later.quotas))
    groups.addObject(pair.latest.use.quota, pair.latest.listedUnder).quotas.push(pair);
  for (const pair of pairWorkloads(counterparts, [earlier, later]))
    groups.addObject(pair.latest.subject.targetObject, pair.latest.listedUnder).workloads.push(pair);

  const gaps = compareGaps(counterparts, { before: earlier.gapSubjects, after: later.gapSubjects }, changed);
  // This collects whatever belongs to no single namespace.
  const elsewhere = {
    findings: findBrokenTargets(counterparts, gaps.added),
    notCompared: [
      ...unreadableSubmodules.filter((folder) => !projects.isIgnored(folder)).map(describeUnreadableSubmodule),
      ...findChangedBranches(counterparts),
    ],
  };
  const brokenKeys = new Set(elsewhere.findings.map(({ diagnostic }) => toLocationKey(diagnostic)));
  for (const { objects, ...finding } of findings) {
    // A broken target already has a `render-failed` finding at the same location.
    if (finding.diagnostic.rule === notRendered && brokenKeys.has(toLocationKey(finding.diagnostic))) continue;
    (groups.findCommon(objects) ?? elsewhere).findings.push(finding);
  }
  for (const gap of gaps.notCompared) {
    const group = gap.target && gap.namespace ? groups.add(gap.target, gap.namespace) : elsewhere;
    group.notCompared.push({ ...gap, hasFinding: brokenKeys.has(toLocationKey(gap.location)) });
  }

  const environments = yield* flatMapTask(groups.listByEnvironment(), function* (inEnvironment) {
    yield;
    const namespaces = inEnvironment.flatMap((group) => {
      const change = compareNamespace(counterparts, group, changed);
      // A namespace without a known change gets no entry, so what was not compared in it is listed at the top level.
      if (!change) elsewhere.notCompared.push(...group.notCompared);
      return change ?? [];
    });
    return namespaces.length > 0
      ? [{ target: inEnvironment[0].target, growth: sumGrowth(inEnvironment), namespaces }]
      : [];
  });
  // A target whose program is missing may be affected by any other change, such as a smaller quota.
  const isAffected = (gap: NotCounted): boolean => environments.length > 0 && lacksProgram(gap);
  for (const gap of gaps.untouched.filter(isAffected))
    elsewhere.notCompared.push({ ...gap, side: 'both', sizes: [], isBlocking: true });
  return {
    environments,
    ...elsewhere,
    ...comparePins(counterparts, changed),
    notCounted: gaps.untouched.filter((gap) => !isAffected(gap)),
  };
}

class NamespaceGroups {
  private readonly byTitle = new Map<string, NamespaceGroup>();
  private readonly byProximity = new Map<string, NamespaceGroup>();
  private readonly laterTargets: ReadonlyMap<string, ReportTarget>;

  constructor(
    laterTargets: readonly ReportTarget[],
    private readonly projects: ProjectIndex,
  ) {
    this.laterTargets = new Map(laterTargets.map((target) => [target.title, target]));
  }

  add(heading: ReportTarget, namespace: string | undefined): NamespaceGroup {
    return getOrCreate(this.byTitle, `${heading.title}\0${namespace ?? ''}`, () => {
      // Both sides use the current prices, so that a changed price is not reported as a change in cost.
      const { prices } = this.projects.getConfig(`${heading.root}/`);
      const target = this.laterTargets.get(heading.title) ?? { ...heading, prices };
      return { target, namespace, workloads: [], quotas: [], findings: [], notCompared: [] };
    });
  }

  addObject(object: TargetObject, heading: ReportTarget): NamespaceGroup {
    const group = this.add(heading, object.namespace);
    for (const key of listProximityKeys(object)) this.byProximity.set(key, group);
    return group;
  }

  /** Finds the group that all the objects share. An autoscaler or a LimitRange goes with the nearest workloads. */
  findCommon(objects: readonly TargetObject[]): NamespaceGroup | undefined {
    const findGroup = (keys: string[]): NamespaceGroup | undefined =>
      keys.map((key) => this.byProximity.get(key)).find(Boolean);
    return getSoleItem([...new Set(objects.map(listProximityKeys).map(findGroup))]);
  }

  listByEnvironment(): Iterable<[NamespaceGroup, ...NamespaceGroup[]]> {
    const sorted = [...this.byTitle].sort(([left], [right]) => compareText(left, right)).map(([, group]) => group);
    return groupBy(sorted, ({ target }) => target.title).values();
  }
}

function toLocationKey({ file, range }: Location): string {
  return JSON.stringify([file, range]);
}

/** Returns the keys that say what an object is near, the most specific first. */
function listProximityKeys({ binding: { target, folder }, namespaceKey }: TargetObject): string[] {
  return [`${target.id}\0${namespaceKey}\0${folder}`, `${target.id}\0${namespaceKey}`];
}

/** Returns undefined if nothing is known to have changed in the namespace. */
function compareNamespace(
  counterparts: Counterparts,
  group: NamespaceGroup,
  changed: ReadonlySet<string>,
): NamespaceChange | undefined {
  const { target, namespace, notCompared } = group;
  const growth = sumGrowth([group]);
  // A quota overrun does not count as resolved merely because a value can no longer be read.
  const findings = group.findings.filter(
    ({ status, diagnostic }) =>
      !(status === 'cured' && diagnostic.rule.dependsOnOthers && growth.unknownWorkloadCount > 0),
  );
  const workloads = group.workloads.filter(mayDiffer).flatMap((pair) => {
    const sizes = computeSizes(pair, ({ sum }) => sum);
    return isSameSize(sizes) ? [] : [describeWorkloadChange(counterparts, pair, sizes, changed)];
  });
  const quotaLines = group.quotas.flatMap((pair) => compareQuotaLines(counterparts, pair));
  if (workloads.length + findings.length === 0 && quotaLines.every(isSameUse)) return undefined;

  const sumSide = (side: 'before' | 'after'): Sum =>
    addSums(group.workloads.flatMap((pair) => (pair[side] ? getCountedSum(pair[side]) : [])));
  const existsOn = (side: 'before' | 'after'): boolean =>
    notCompared.length > 0 || [...group.workloads, ...group.quotas].some((pair) => pair[side]);
  const isCompleteOn = (side: 'before' | 'after'): boolean =>
    group.workloads
      .flatMap((pair) => pair[side]?.subject.targetObject ?? [])
      .every((object) => isComplete(counterparts[side], object.binding.target, object));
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
  const pairs = groups.flatMap(({ workloads }) => workloads.filter(mayDiffer));
  return computeGrowth(pairs.map((pair) => computeSizes(pair, getCountedSum)));
}

/** An unchanged workload has the identical prediction object on both sides, so it needs no further comparison. */
function mayDiffer({ before, after }: WorkloadPair): boolean {
  return before?.subject.prediction !== after?.subject.prediction || before?.isDuplicate !== after?.isDuplicate;
}

function getCountedSum({ sum, isDuplicate }: SummedSubject): Sum {
  return isDuplicate ? addSums([]) : sum;
}

function computeSizes(
  { before, after }: WorkloadPair,
  getSum: (workload: SummedSubject) => Sum,
): Versions<WorkloadSize> {
  const toSize = (workload: SummedSubject | undefined): WorkloadSize | undefined =>
    workload && computeWorkloadSize(workload.subject.prediction, getSum(workload));
  return { before: toSize(before), after: toSize(after) };
}
