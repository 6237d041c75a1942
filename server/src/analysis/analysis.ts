import { flatMapTask, type Task } from '../base/task';
import type { QuotaUse } from '../capacity/capacity';
import type { Subject } from '../capacity/predictions';
import type { QuotaTotals } from '../capacity/quota-totals';
import type { TargetEntry } from '../config/add-entries';
import type { Config } from '../config/config';
import type { Prices } from '../config/prices';
import { listPlanInputPaths, listRemotesInUse } from '../deploy/plan';
import type { RevisionQuery } from '../deploy/revisions';
import type { KubernetesObject, PodSet, ResourceQuota } from '../kubernetes/objects/objects';
import type { FieldPath, Origin } from '../kubernetes/objects/origin';
import { computeNodeFit, type NodeFit } from '../kubernetes/scheduling/placement';
import type { Manifest } from '../manifest/manifest';
import type { SourceFile } from '../manifest/source-file';
import type { Gap } from '../render/gap';
import type { RenderJob } from '../render/job';
import { isFetchedPath, type Remote } from '../render/remotes';
import type { Renderable, RenderInputs, ResolvedReference } from '../render/renderer';
import { findRendererByEntryFile } from '../render/renderers';
import type { Fix, StartingValues } from '../rules/fix';
import type { FindingPlace, Level, Rule } from '../rules/rule';
import { preferDeployed, type Target, type TargetObject } from '../targets/target-object';
import type { Measured } from '../usage/recommendation';
import { countSizes, listSizeStates } from './accounting/size-states';
import { createTargetEntry, listAssumptions, type Assumption, type NewTarget } from './assumptions';
import type { ChangeModel, ChangeOptions, Growth } from './change-model';
import { compareWorkspaces } from './changes/compare';
import { createCounterparts, type Counterparts } from './changes/counterparts';
import { compareFindings, type PlacedFindingChange } from './changes/findings';
import { computeGrowth, narrowToContainers } from './changes/sizes';
import { findSizeChange } from './changes/workloads';
import type { AnalysisContext } from './context';
import { diagnose, getDiagnosticKey, getRuleLevel, type FixableDiagnostic } from './diagnostics/diagnose';
import { findLocation, findSetter, toFileLocation } from './diagnostics/locations';
import { listEnvironments, type Environment } from './environments';
import { addMissingValues, rightSizeAll, rightSizeContainer } from './fixes/commands';
import { fixAll } from './fixes/fix-all';
import { listValidFixes, validateRefactoring } from './fixes/fixes';
import { getStartingValues } from './fixes/proposals';
import { matchLineEndings } from './fixes/splices';
import { listEarlierAliases } from './links';
import { describeMissingMeasurement, describeNameMismatch } from './measured-coverage';
import { findMeasuredUse } from './measured-use';
import { listDeployedSubjects } from './rendering/deployed-subjects';
import { listDueJobs } from './rendering/due';
import { findUnknownKindGap, listNotCounted, listRenderNotices } from './rendering/gap-notices';
import { isComplete } from './rendering/not-counted';
import { listIncompleteSizes } from './rendering/pending-sizes';
import { listPinnedEnvironments } from './rendering/pinned-files';
import { listAffectedRenders } from './rendering/planned-renders';
import { listValueFlows, type RenderedValueFlow } from './rendering/value-flows';
import type { QuotaNeeds, QuotaSuggestionOptions, ReportModel, ReportOptions, Sum } from './report-model';
import { buildReport, buildWorkspaceReport } from './report/build';
import { listMeasuredSubjects } from './report/measured';
import { computeQuotaNeeds } from './report/quota-needs';
import { listObjectsToReport, listRelevantQuotaUses } from './report/selection';
import { sumPrediction } from './report/sums';
import type {
  AddedValues,
  BulkFix,
  Diagnostic,
  DueOptions,
  FixFilter,
  FixOrObstacle,
  LocatedSizeState,
  Location,
  NotCounted,
  RenderNotice,
  RenderScope,
  RightSized,
  SizeCounts,
  UnfetchedBlock,
  VerifiedFix,
  PinnedEnvironment,
} from './results';
import { listUnfetchedBlocks } from './unfetched/releases';
import { findSuppressionFix } from './suppressions/suppress';
import { listUnlistedTargets, type UnlistedTarget } from './unlisted-targets';
import { getRawText, listActiveRenders, listPathsBelow, listUserPaths, type Workspace } from './workspace/workspace';

export type { Assumption, Environment, NewTarget, UnlistedTarget, RenderedValueFlow as RenderedFeed };

/** Answers questions about one version of the workspace. An analysis never changes, even when the engine does. */
export class Analysis {
  constructor(private readonly context: AnalysisContext) {}

  /** The rules that the engine runs, in the order of the reference. */
  get rules(): readonly Rule[] {
    return this.context.services.rules;
  }

  // Files

  /** Returns the sorted paths of all files that are on disk or open. */
  paths(): string[] {
    return listUserPaths(this.workspace.inputs);
  }

  /** Returns the paths of the files on disk in a folder, at any depth. */
  listPathsBelow(folder: string): string[] {
    return listPathsBelow(this.workspace.inputs.disk, folder);
  }

  fileAt(path: string): SourceFile | undefined {
    return this.workspace.files.get(path)?.source;
  }

  /** Returns a file's text as the host gave it, before line ends were normalised. */
  getRawText(path: string): string | undefined {
    return getRawText(this.workspace, path);
  }

  /** Says why a file was not read, as a phrase such as "is larger than 64 MB". */
  describeUnreadable(path: string): string | undefined {
    return this.workspace.files.get(path)?.unreadableReason;
  }

  isOpen(path: string): boolean {
    return this.workspace.inputs.buffers.get(path) !== undefined;
  }

  isIgnored(path: string): boolean {
    return this.workspace.projects.isIgnored(path);
  }

  getProjectRoot(path: string): string {
    return this.workspace.projects.getProject(path).root;
  }

  getLevel(rule: Rule, path: string): Level {
    return getRuleLevel(this.workspace, path, rule);
  }

  getStartingValues(path: string): StartingValues {
    return getStartingValues(this.workspace, path);
  }

  getConfig(path: string): Config {
    return this.workspace.projects.getConfig(path);
  }

  getPrices(path: string): Prices {
    return this.workspace.projects.getConfig(path).prices;
  }

  // Findings and fixes

  /** Returns a file's diagnostics. A link omits those that appear under another path for which `isShown` holds. */
  *diagnostics(path: string, isShown: (path: string) => boolean = () => false): Task<readonly Diagnostic[]> {
    const diagnostics = yield* diagnose(this.context, path);
    const aliases = diagnostics.length > 0 ? listEarlierAliases(this.context, path, isShown) : [];
    if (aliases.length === 0) return diagnostics;
    const alreadyShown = new Set(
      (yield* flatMapTask(aliases, (alias) => diagnose(this.context, alias))).map(getDiagnosticKey),
    );
    return diagnostics.filter((diagnosed) => !alreadyShown.has(getDiagnosticKey(diagnosed)));
  }

  *listFixes(diagnostic: Diagnostic): Task<VerifiedFix[]> {
    const fixable = yield* this.findFixable(diagnostic);
    return fixable ? (yield* listValidFixes(this.context, fixable)).map((fix) => this.matchLineEnds(fix)) : [];
  }

  *findSuppression(diagnostic: Diagnostic): Task<VerifiedFix | undefined> {
    const fixable = yield* this.findFixable(diagnostic);
    const fix = fixable && findSuppressionFix(this.workspace, fixable);
    return fix && this.matchLineEnds(fix);
  }

  /** Returns the other fields that contribute to a finding, such as the requests behind an exceeded quota. */
  *listCauses(diagnostic: Diagnostic): Task<Location[]> {
    const causes = (yield* this.findFixable(diagnostic))?.located?.finding.causes ?? [];
    return causes.flatMap((cause) => this.locate(cause) ?? []);
  }

  /** Turns a refactoring that was requested at `home` into text edits, unless it would cause an error. */
  *validateRefactoring(refactoring: Fix, home: Origin): Task<FixOrObstacle> {
    const validated = yield* validateRefactoring(this.context, refactoring, home);
    return 'obstacle' in validated ? validated : this.matchLineEnds(validated);
  }

  /** Applies the fixes of some rules in a file, even where those rules are off or suppressed. */
  addMissingValues(path: string, rules: readonly string[]): Task<AddedValues> {
    return addMissingValues(this.context, path, rules);
  }

  /** Resizes a container as recommended. Returns undefined if there is no recommendation, or it is already followed. */
  *rightSizeContainer(subject: Subject, container: string, home: Origin): Task<FixOrObstacle | undefined> {
    const validated = yield* rightSizeContainer(this.context, subject, container, home);
    return !validated || 'obstacle' in validated ? validated : this.matchLineEnds(validated);
  }

  rightSize(subjects: readonly Subject[]): Task<RightSized> {
    return rightSizeAll(this.context, subjects);
  }

  fixAll(paths: readonly string[], isWanted: FixFilter, editable = paths): Task<BulkFix> {
    return fixAll(this.context, paths, isWanted, diagnose, editable);
  }

  // Descriptions

  /** Returns the predictions for an object in a file, one for each target that it is deployed to. */
  listSubjects(object: KubernetesObject, podSet?: PodSet): readonly Subject[] {
    return listDeployedSubjects(this.context, object, podSet);
  }

  /** Returns the rendered fields that the sizes in a values file, a patch or a deployer reach. */
  listValueFlows(manifest: Manifest): Task<RenderedValueFlow[]> {
    return listValueFlows(this.context, manifest);
  }

  /** Returns the `resources` blocks in a document that are values for a chart that is not fetched. */
  listUnfetchedBlocks(manifest: Manifest): UnfetchedBlock[] {
    return this.context.once(listUnfetchedBlocks, manifest);
  }

  /** Returns the paths of the sizes in a document whose totals are incomplete, because a render is not ready. */
  listPendingSizes(manifest: Manifest): Task<FieldPath[]> {
    return listIncompleteSizes(this.context, manifest);
  }

  /** Whether the answers for a file come from a render of an earlier text. */
  isOutdated(path: string): boolean {
    return listActiveRenders(this.workspace, path).some(({ isStale }) => isStale);
  }

  /** Adds up the resources of all the pods of a workload. */
  sumResources({ prediction }: Subject): Sum {
    return sumPrediction(prediction);
  }

  get hasUsageFiles(): boolean {
    return this.workspace.usageFiles.size > 0;
  }

  getMeasured(subject: Subject): Measured {
    return findMeasuredUse(this.context, subject);
  }

  /** Returns a warning if no name in a context's usage file matches a workload of that context. */
  describeNameMismatch(root: string, context: string): string | undefined {
    return describeNameMismatch(this.context, root, context);
  }

  describeMissingMeasurement(subject: Subject): string | undefined {
    return describeMissingMeasurement(this.context, subject);
  }

  listMeasuredSubjects(paths: readonly string[]): Subject[] {
    return listMeasuredSubjects(this.context, paths);
  }

  predictPlacement(subject: Subject): NodeFit | undefined {
    return computeNodeFit(subject.prediction, this.context.capacity.getNodes(subject));
  }

  computeQuotaTotals(subject: Subject): Task<QuotaTotals> {
    return this.context.capacity.getQuotaTotals(subject);
  }

  /** Returns the uses of a quota in a file: as each target renders the quota, or else as it is written. */
  *listQuotaUses(quota: ResourceQuota): Task<QuotaUse[]> {
    const uses = yield* flatMapTask(this.listSubjects(quota), ({ targetObject }) =>
      listRelevantQuotaUses(this.context, targetObject),
    );
    return preferDeployed(uses, ({ target }) => target);
  }

  /** Returns where a field is written. A rendered field is traced to its source. */
  locate(place: FindingPlace): Location | undefined {
    return findLocation(this.context, place);
  }

  /** Returns the place that sets a field's value, or undefined if that is not certain. */
  locateSetter(origin: Origin): Location | undefined {
    const found = findSetter(this.context, origin);
    return found && toFileLocation(found);
  }

  resolveReference(template: Manifest, offset: number): ResolvedReference | undefined {
    return this.workspace.layout.catalog.findReference(template, offset, (path) => this.fileAt(path));
  }

  report(paths: readonly string[], options: ReportOptions = {}): Task<ReportModel> {
    return buildReport(this.context, paths, options);
  }

  /** Returns the report on every file. The report is built once, so that moving between its pages costs nothing. */
  getWorkspaceReport(): Task<ReportModel> {
    return this.context.onceInSteps(buildWorkspaceReport, undefined);
  }

  computeQuotaNeeds(paths: readonly string[], choice: QuotaSuggestionOptions): Task<QuotaNeeds[]> {
    return computeQuotaNeeds(this.context, paths, choice);
  }

  // Changes

  /** Returns the findings in some files that are new, worse or gone since a baseline. */
  *compareFindings(baseline: Analysis, paths: readonly string[]): Task<PlacedFindingChange[]> {
    const shown = new Set(paths);
    const listDiagnostics = (side: Analysis): Task<Diagnostic[]> =>
      flatMapTask(paths, function* (path) {
        yield;
        return yield* side.diagnostics(path, (candidate) => shown.has(candidate));
      });
    // The baseline comes second, since it reuses what is worked out here.
    const after = yield* listDiagnostics(this);
    return compareFindings(this.pairObjectsWith(baseline), { before: yield* listDiagnostics(baseline), after });
  }

  *compareWith(baseline: Analysis, options: ChangeOptions): Task<ChangeModel> {
    const findings = yield* this.compareFindings(baseline, options.paths);
    return yield* compareWorkspaces(this.pairObjectsWith(baseline), findings, options);
  }

  /**
   * Returns how much some workloads have grown since a baseline, or undefined if none is known to differ. If
   * `containers` are named, only their part of the workloads counts.
   */
  computeGrowth(
    baseline: Analysis,
    subjects: readonly Subject[],
    containers: readonly string[] = [],
  ): (Growth & { readonly isNew: boolean }) | undefined {
    const changes = subjects
      .flatMap((subject) => findSizeChange(this.pairObjectsWith(baseline), subject) ?? [])
      .map((change) => (containers.length > 0 ? narrowToContainers(change, containers) : change));
    const isNew = changes.length === subjects.length && changes.every(({ before }) => !before);
    return changes.length > 0 ? { ...computeGrowth(changes), isNew } : undefined;
  }

  // Rendering

  /** Returns the most urgent jobs that are due. Their results may make more jobs due. */
  listDueJobs(scope: RenderScope, options: DueOptions = {}): Task<RenderJob[]> {
    return listDueJobs(this.context, scope, options);
  }

  /** Returns the renders that read a file, and the renders of the deployers that the file holds or configures. */
  listAffectedRenders(path: string): readonly Pick<Renderable, 'id' | 'file' | 'sources' | 'deployment'>[] {
    return listAffectedRenders(this.context, path);
  }

  listEnvironments(root: string): readonly Environment[] {
    return this.context.once(listEnvironments, root);
  }

  listAssumptions(root: string): readonly Assumption[] {
    return this.context.once(listAssumptions, root);
  }

  listUnlistedTargets(root: string): UnlistedTarget[] {
    return listUnlistedTargets(this.context, root);
  }

  createTargetEntry(root: string, target: NewTarget): TargetEntry {
    return createTargetEntry(this.context, root, target);
  }

  /** Whether these files produce a workload whose namespace is not written anywhere. */
  lacksNamespace(paths: readonly string[]): boolean {
    return listObjectsToReport(this.workspace, paths).some(
      ({ object, namespace, isNamespaceGuessed }) =>
        object.type === 'workload' && (namespace === undefined || isNamespaceGuessed),
    );
  }

  listRenderNotices(): readonly RenderNotice[] {
    return listRenderNotices(this.context);
  }

  /** Returns the reason why an object, or a part of it, is left out of the totals. */
  findGap(object: KubernetesObject): Gap | undefined {
    return findUnknownKindGap(object);
  }

  listNotCounted(paths: readonly string[]): NotCounted[] {
    return [...listNotCounted(this.context, paths).keys()];
  }

  /** Returns the state of each size in a file. A file that has never been saved has none. */
  *listSizeStates(path: string): Task<LocatedSizeState[]> {
    const { disk, digests, searchedTexts } = this.workspace.inputs;
    const isSaved = [disk, digests, searchedTexts].some((texts) => texts.get(path) !== undefined);
    return isSaved ? yield* listSizeStates(this.context, path) : [];
  }

  countSizes(paths: readonly string[]): Task<SizeCounts> {
    return countSizes(this.context, paths);
  }

  /** Whether the totals of an object's namespace, in a target, hold all that is deployed there. */
  isComplete(target: Target, object: TargetObject): boolean {
    return isComplete(this.context, target, object);
  }

  /** Returns the files that the host must read for the plan. The list is the same object until it changes. */
  listDeploymentInputs(): readonly RenderInputs[] {
    const { plan } = this.workspace.layout;
    return this.context.services.memo.get(plan, listPlanInputPaths, plan);
  }

  /** Returns every remote that is taken from the cache, whether or not it has been fetched. */
  listRemotesInUse(): Remote[] {
    return listRemotesInUse(this.workspace.layout.plan);
  }

  /** Returns the environments that deploy a file from a tag or a commit, and so do not get an edit to it. */
  listPinnedEnvironments(path: string): PinnedEnvironment[] {
    return listPinnedEnvironments(this.context, path);
  }

  /** Returns the revisions that the host must ask git about. */
  listRevisionQueries(): readonly RevisionQuery[] {
    return this.workspace.layout.plan.revisionQueries;
  }

  /** Whether a path is in a fetched copy. */
  isFetched(path: string): boolean {
    return isFetchedPath(this.workspace.inputs.cache, path);
  }

  /** Returns the files that define something to render, such as kustomization.yaml and Chart.yaml. */
  listEntryFiles(): string[] {
    return this.workspace.summaries.keys().filter(findRendererByEntryFile);
  }

  /** Returns the files that an entry file names, which the host must read. */
  findNamedInputs(path: string): RenderInputs | undefined {
    return this.workspace.layout.catalog.listNamedInputs(path);
  }

  private get workspace(): Workspace {
    return this.context.workspace;
  }

  private pairObjectsWith(baseline: Analysis): Counterparts {
    return this.context.once(createCounterparts, baseline.context);
  }

  private matchLineEnds(fix: VerifiedFix): VerifiedFix {
    return {
      ...fix,
      splices: new Map(
        [...fix.splices].map(([path, splices]) => [path, matchLineEndings(this.getRawText(path) ?? '', splices)]),
      ),
    };
  }

  private *findFixable(diagnostic: Diagnostic): Task<FixableDiagnostic | undefined> {
    return (yield* diagnose(this.context, diagnostic.file)).find((diagnosed) => diagnosed === diagnostic);
  }
}
