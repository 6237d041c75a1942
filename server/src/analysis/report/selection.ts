// Selects the workloads, PVCs and quotas that a report covers, and the heading under which each is listed.
import { compareText, getOrCreate, groupBy } from '../../base/collections';
import { areSameInputs } from '../../base/memo';
import { findCommonFolder, getBaseName, isInside } from '../../base/paths';
import { flatMapTask, type Task } from '../../base/task';
import type { QuotaUse } from '../../capacity/capacity';
import type { Subject } from '../../capacity/predictions';
import type { UsageTotals } from '../../capacity/totals';
import { isFetchedPath } from '../../render/remotes';
import { createEnvironmentTarget } from '../../targets/bindings';
import { listPolicySources } from '../../targets/policy/effective-policy';
import { isSnapshotFile } from '../../targets/snapshot';
import {
  describeFolder,
  dropReplacedDefinitions,
  isOfType,
  preferDeployed,
  type Target,
  type TargetObject,
} from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { listEarlierAliases } from '../links';
import { listNotCounted, type GapSubject } from '../rendering/gap-notices';
import type { ReportModel, ReportTarget } from '../report-model';
import type { NotCounted } from '../results';
import { listActiveRenders, type Workspace } from '../workspace/workspace';

/** A subject (a pod set or a PVC in one target), with the report heading that it is listed under. */
export interface ListedSubject {
  readonly subject: Subject;
  readonly listedUnder: ReportTarget;
}

export interface WorkloadSelection {
  readonly targets: readonly ReportTarget[];
  readonly workloads: readonly ListedSubject[];
  /** Standalone PersistentVolumeClaims, not the claim templates of workloads. */
  readonly claims: readonly ListedSubject[];
  readonly quotas: readonly { readonly use: QuotaUse; readonly listedUnder: ReportTarget }[];
  readonly notCounted: ReportModel['notCounted'];
  readonly gapSubjects: ReadonlyMap<ReportModel['notCounted'][number], GapSubject>;
}

/** Selects what a report on some files covers. Labels are paths relative to `base`, where possible. */
export function* selectWorkloads(
  context: AnalysisContext,
  paths: readonly string[],
  base?: string,
): Task<WorkloadSelection> {
  const objects = listObjectsToReport(context.workspace, paths);
  const subjects = yield* listSubjects(context, objects);
  const policies = [...new Set(subjects.map(({ effectivePolicy }) => effectivePolicy))];
  const uses = yield* listQuotaUses(context, [...objects, ...policies.flatMap(listPolicySources)]);

  // Plain files that share a quota are listed together, under the folder that contains them all.
  const sharedFolders = new Map(
    uses.flatMap(({ use, folder }) => (isInOwnPlainTarget(use) ? [[use.quota as TargetObject, folder]] : [])),
  );
  const foldersByPolicy = new Map(
    policies.map((policy) => [
      policy,
      [...new Set(listPolicySources(policy).flatMap((source) => sharedFolders.get(source) ?? []))],
    ]),
  );
  const headings = new Headings(base, context.workspace);
  const listByType = (type: 'workload' | 'claim'): ListedSubject[] =>
    subjects
      .filter(({ targetObject }) => isOfType(targetObject, type))
      .map((subject) => {
        const { target, folder } = subject.targetObject.binding;
        const shared = foldersByPolicy.get(subject.effectivePolicy)?.find((parent) => isInside(folder, parent));
        return { subject, listedUnder: headings.add(target, shared ?? folder) };
      });
  const [workloads, claims] = [listByType('workload'), listByType('claim')];
  const quotas = uses.map(({ use, folder }) => ({
    use,
    listedUnder: headings.add(findHeadingTarget(use), folder),
  }));
  const parentFolders = [...sharedFolders.values()];
  const gapSubjects = new Map(
    [...listNotCounted(context, paths)].map(([gap, subject]) => [
      { ...gap, target: headings.addForGap(gap, parentFolders) },
      subject,
    ]),
  );
  return { workloads, claims, quotas, notCounted: [...gapSubjects.keys()], gapSubjects, targets: headings.finish() };
}

function isInOwnPlainTarget({ target, quota }: QuotaUse): boolean {
  return target.kind === 'plain' && target.id === quota.binding.target.id;
}

/** Plain files differ in whether they are deployed, so a quota's use is listed with its consumers among them. */
function findHeadingTarget({ target, totals }: QuotaUse): Target {
  if (target.kind !== 'plain') return target;
  const consumers = totals.counted().filter(({ targetObject }) => !isOfType(targetObject, 'quota'));
  return (
    preferDeployed(
      consumers.map(({ targetObject }) => targetObject.binding.target),
      (own) => own,
    )[0] ?? target
  );
}

function* listSubjects(context: AnalysisContext, objects: readonly TargetObject[]): Task<Subject[]> {
  const sized = objects.filter((object) => isOfType(object, 'workload') || isOfType(object, 'claim'));
  const subjects = yield* flatMapTask(sized, function* (object) {
    yield;
    return context.capacity.getSubjects(object);
  });
  return dropLinkedDuplicates(context, subjects);
}

/** Lists the uses of the quotas among some objects, each with the closest folder that contains it and its consumers. */
function* listQuotaUses(context: AnalysisContext, objects: TargetObject[]): Task<{ use: QuotaUse; folder: string }[]> {
  const quotas = [...new Set(objects)].filter((object) => isOfType(object, 'quota'));
  const uses = yield* flatMapTask(quotas, (quota) => listRelevantQuotaUses(context, quota));
  const consumerFolders = new Map<UsageTotals, string[]>();
  return uses
    .filter(({ target }) => target.kind !== 'snapshot')
    .map((use) => {
      const { target, folder } = use.quota.binding;
      const consumers = getOrCreate(consumerFolders, use.totals, () => findConsumersFolder(use.totals));
      const folders = target.id !== use.target.id ? consumers : [...consumers, folder];
      return { use, folder: folders.length > 0 ? folders.reduce(findCommonFolder) : target.project.root };
    });
}

/** Returns the target with this title or, if there is none, the targets with this label. */
export function findTargetsByName(targets: readonly ReportTarget[], name: string): ReportTarget[] {
  const titled = targets.filter(({ title }) => title === name);
  return titled.length > 0 ? titled : targets.filter(({ label }) => label === name);
}

/** Returns a quota's use in each target that charges something to it, or in every target if none does. */
export function* listRelevantQuotaUses({ capacity }: AnalysisContext, quota: TargetObject): Task<QuotaUse[]> {
  const uses = yield* capacity.listQuotaUses(quota);
  const isInUse = ({ totals }: QuotaUse): boolean =>
    totals.counted().some(({ targetObject }) => targetObject !== quota);
  const inUse = uses.length > 1 ? uses.filter(isInUse) : [];
  return inUse.length > 0 ? inUse : uses;
}

/**
 * Lists the objects that the given files define or are rendered into. The sources of a kustomization are counted as
 * rendered, and as written only if nothing renders them.
 */
export function listObjectsToReport(workspace: Workspace, paths: readonly string[]): TargetObject[] {
  const selected = new Set(paths);
  const fetched = [...workspace.layout.plan.placements]
    .filter(
      ([path, placements]) =>
        isFetchedPath(workspace.inputs.cache, path) && placements.some(({ home }) => selected.has(home)),
    )
    .map(([path]) => path);
  const written = [...paths, ...fetched]
    .filter((path) => !isSnapshotFile(path))
    .flatMap((path) => workspace.files.get(path)?.objects.flat() ?? [])
    .filter(
      ({ binding: { target, source }, broken }) =>
        !broken && (target.kind !== 'listed' || listActiveRenders(workspace, source).length === 0),
    );
  const renders = new Set(paths.flatMap((path) => listActiveRenders(workspace, path)));
  const objects = [...written, ...[...renders].flatMap(({ output }) => output?.objects.flat() ?? [])];
  // If several sources of one deployer, such as an Argo CD Application, define an object, only the last counts.
  const ranked = objects.filter(({ binding }) => binding.rank !== undefined);
  const definitions = groupBy(ranked, ({ binding, identity }) => `${binding.target.id}\0${identity}`);
  const kept = new Set(
    [...definitions.values()].flatMap((duplicates) => dropReplacedDefinitions(duplicates, (object) => object)),
  );
  return objects.filter((object) => object.binding.rank === undefined || kept.has(object));
}

/** Drops a workload that a symbolic link repeats, unless different policy applies to it there. */
function dropLinkedDuplicates(context: AnalysisContext, subjects: readonly Subject[]): Subject[] {
  const byFile = groupBy(subjects, ({ targetObject }) => targetObject.binding.source);
  const isDefinedIn = (path: string, { targetObject, effectivePolicy }: Subject): boolean =>
    (byFile.get(path) ?? []).some(
      (candidate) =>
        candidate.targetObject.identity === targetObject.identity &&
        candidate.targetObject.binding.target.id === targetObject.binding.target.id &&
        areSameInputs(
          { policy: listPolicySources(candidate.effectivePolicy) },
          { policy: listPolicySources(effectivePolicy) },
        ),
    );
  return subjects.filter(
    (subject) =>
      listEarlierAliases(context, subject.targetObject.binding.source, (path) => isDefinedIn(path, subject)).length ===
      0,
  );
}

/** Returns the closest folder that contains all consumers of a quota, or nothing if it has none. */
function findConsumersFolder(totals: UsageTotals): string[] {
  const folders = totals.counted().map(({ targetObject }) => targetObject.binding.folder);
  return folders.length > 0 ? [folders.reduce(findCommonFolder)] : [];
}

interface HeadingEntry {
  readonly heading: { -readonly [K in keyof ReportTarget]: ReportTarget[K] };
  readonly target: Target;
}

/** Suffixes that distinguish two targets with the same title, in order of preference. */
const QUALIFIERS: readonly ((target: Target) => string)[] = [
  ({ project }) => getBaseName(project.root),
  ({ project }) => project.root,
  ({ kind }) => (kind === 'plain' ? 'plain files' : kind === 'rendered' ? 'rendered folder' : 'environment'),
  ({ notDeployed }) => (notDeployed ? 'not deployed' : 'deployed'),
];

function toHeadingId(root: string, kind: Target['kind'], label: string, notDeployed: Target['notDeployed']): string {
  return [root, kind, label, ...(notDeployed ? [notDeployed] : [])].join('\n');
}

/** Collects the headings of one report. Labels are paths relative to `base`, where possible. */
class Headings {
  private readonly byId = new Map<string, HeadingEntry>();

  constructor(
    private readonly base: string | undefined,
    private readonly workspace: Workspace,
  ) {}

  /** Returns the heading of a target, and adds it if it is new. Plain files are listed under `folder`. */
  add(target: Target, folder: string): ReportTarget {
    const label = target.name ?? describeFolder(target.kind === 'plain' ? folder : target.folder, target, this.base);
    const { notDeployed } = target;
    const id = toHeadingId(target.project.root, target.kind, label, notDeployed);
    const [name, beforeOverlays] = [label === '.' ? getBaseName(target.project.root) : label, target.kind === 'listed'];
    const title = beforeOverlays ? `${name} (before overlays)` : name;
    return getOrCreate(this.byId, id, () => {
      const { root } = target.project;
      const { prices } = this.workspace.projects.getConfig(`${root}/`);
      return { target, heading: { id, label, beforeOverlays, notDeployed, title, root, prices } };
    }).heading;
  }

  /** Returns the heading for something that is not counted, or undefined if it could belong to any environment. */
  addForGap(
    { environment, location: { file }, cause, notDeployed }: NotCounted,
    sharedFolders: readonly string[],
  ): ReportTarget | undefined {
    if (environment === undefined) {
      // A folder stays in the report while its only file is half typed.
      const [binding] = this.workspace.files.get(file)?.bindings ?? [];
      if (!binding || (cause !== 'syntax' && cause !== 'unknown-kind')) return undefined;
      return this.add(binding.target, sharedFolders.find((folder) => isInside(file, folder)) ?? binding.folder);
    }
    const project = this.workspace.projects.getProject(file);
    // A folder of plain files may have an environment's name without being that environment.
    const existing = (['configured', 'deployed', 'rendered'] as const)
      .map((kind) => this.byId.get(toHeadingId(project.root, kind, environment, notDeployed))?.heading)
      .find(Boolean);
    return existing ?? this.add({ ...createEnvironmentTarget(project, environment), notDeployed }, project.root);
  }

  /** Makes the titles unique, and returns all headings sorted by title. */
  finish(): ReportTarget[] {
    const entries = [...this.byId.values()];
    for (const qualify of QUALIFIERS) {
      for (const sameTitle of groupBy(entries, ({ heading }) => heading.title).values()) {
        if (new Set(sameTitle.map(({ target }) => qualify(target))).size === 1) continue;
        for (const { heading, target } of sameTitle) heading.title += ` (${qualify(target)})`;
      }
    }
    return entries.map(({ heading }) => heading).sort((left, right) => compareText(left.title, right.title));
  }
}
