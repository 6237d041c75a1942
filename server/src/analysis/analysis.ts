import { flatMapTask, type Task } from '../base/task';
import type { QuotaUse } from '../capacity/capacity';
import type { Subject } from '../capacity/predictions';
import type { QuotaTotals } from '../capacity/quota-totals';
import type { Config } from '../config/config';
import type { Prices } from '../config/prices';
import { inputsOfPlan, listRemotesInUse } from '../deploy/plan';
import type { KubernetesObject, PodSet, ResourceQuota } from '../kubernetes/objects/objects';
import type { FieldPath, Origin } from '../kubernetes/objects/origin';
import { placementOf, type Placement } from '../kubernetes/scheduling/placement';
import type { Manifest } from '../manifest/manifest';
import type { SourceFile } from '../manifest/source-file';
import type { Gap } from '../render/gap';
import type { RenderJob } from '../render/job';
import { isFetchedPath, type Remote } from '../render/remotes';
import type { Renderable, RenderInputs, ResolvedReference } from '../render/renderer';
import { rendererOfEntry } from '../render/renderers';
import type { Fix, StartingValues } from '../rules/fix';
import type { Level, Place, Rule } from '../rules/rule';
import { nodeAt } from '../syntax/tree';
import type { Target, TargetObject } from '../targets/target-object';
import type { Measured } from '../usage/advice';
import { locateUnclaimedSizes } from './accounting/unclaimed';
import type { ChangeModel, ChangeOptions, Growth } from './change-model';
import { compare } from './changes/compare';
import { counterpartsBetween, type Counterparts } from './changes/counterparts';
import { compareFindings, type PlacedFindingChange } from './changes/findings';
import { growthOf } from './changes/sizes';
import { sizesOf } from './changes/workloads';
import type { AnalysisContext } from './context';
import { diagnose, levelOf, substanceOf, type FixableDiagnostic } from './diagnostics/diagnose';
import { asLocation, locationOf, sourceLocationOf } from './diagnostics/locations';
import { listEnvironments, type Environment } from './environments';
import { rightSizeAll, rightSizeContainer, supply } from './fixes/commands';
import { fixAll } from './fixes/fix-all';
import { triedRefactoring, verifiedFixesFor } from './fixes/fixes';
import { startingValuesAt } from './fixes/proposals';
import { inLineEndsOf } from './fixes/splices';
import { earlierNamesOf } from './links';
import { describeMissingMeasurement, describeNameMismatch } from './measured-coverage';
import { measuredOf } from './measured-use';
import { listDueJobs } from './rendering/due';
import { feedsIn, type RenderedFeed } from './rendering/feeds';
import { gapOfKind, notCountedFor, renderNotices } from './rendering/gap-notices';
import { isComplete } from './rendering/not-counted';
import { listPendingSizes } from './rendering/pending-sizes';
import { isPlanPending, rendersLeadingTo } from './rendering/planned-renders';
import { viewsOf } from './rendering/views';
import type { QuotaChoice, QuotaNeeds, ReportModel, ReportOptions, Sum } from './report-model';
import { buildReport, buildWorkspaceReport } from './report/build';
import { measuredSubjects } from './report/measured';
import { quotaNeedsOf } from './report/quota-needs';
import { sumOfOne } from './report/sums';
import { objectsToReport, usesWorthShowing } from './report/survey';
import type {
  BulkFix,
  Diagnostic,
  DueOptions,
  FixFilter,
  Location,
  NotCounted,
  RenderNotice,
  RenderScope,
  RightSized,
  Supplied,
  TriedFix,
  VerifiedFix,
} from './results';
import { suppressionsFor } from './suppressions/suppress';
import { activeRendersOf, pathsBelow, pathsIn, rawTextOf, type Workspace } from './workspace/workspace';

export type { Environment, RenderedFeed };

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
    return pathsIn(this.workspace.inputs);
  }

  /** Returns the paths of the files on disk in a folder, at any depth. */
  pathsIn(folder: string): string[] {
    return pathsBelow(this.workspace.inputs.disk, folder);
  }

  fileAt(path: string): SourceFile | undefined {
    return this.workspace.files.get(path)?.source;
  }

  /** Returns a file's text as the host gave it, before line ends were normalised. */
  rawTextOf(path: string): string | undefined {
    return rawTextOf(this.workspace, path);
  }

  /** Says why a file was not read, as a phrase such as "is larger than 64 MB". */
  refusalOf(path: string): string | undefined {
    return this.workspace.files.get(path)?.refusal;
  }

  isOpen(path: string): boolean {
    return this.workspace.inputs.buffers.get(path) !== undefined;
  }

  isIgnored(path: string): boolean {
    return this.workspace.projects.isIgnored(path);
  }

  projectRootOf(path: string): string {
    return this.workspace.projects.projectOf(path).root;
  }

  levelOf(rule: Rule, path: string): Level {
    return levelOf(this.workspace, path, rule);
  }

  startingValuesAt(path: string): StartingValues {
    return startingValuesAt(this.workspace, path);
  }

  configOf(path: string): Config {
    return this.workspace.projects.configOf(path);
  }

  pricesAt(path: string): Prices {
    return this.workspace.projects.configOf(path).prices;
  }

  // Findings and fixes

  /** Returns a file's diagnostics. A link omits those that appear under another path for which `isShown` holds. */
  *diagnostics(path: string, isShown: (path: string) => boolean = () => false): Task<readonly Diagnostic[]> {
    const diagnostics = yield* diagnose(this.context, path);
    const aliases = diagnostics.length > 0 ? earlierNamesOf(this.context, path, isShown) : [];
    if (aliases.length === 0) return diagnostics;
    const alreadyShown = new Set(
      (yield* flatMapTask(aliases, (alias) => diagnose(this.context, alias))).map(substanceOf),
    );
    return diagnostics.filter((diagnosed) => !alreadyShown.has(substanceOf(diagnosed)));
  }

  *fixesFor(diagnostic: Diagnostic): Task<VerifiedFix[]> {
    const fixable = yield* this.findFixable(diagnostic);
    return fixable ? (yield* verifiedFixesFor(this.context, fixable)).map((fix) => this.matchLineEnds(fix)) : [];
  }

  *suppressionsFor(diagnostic: Diagnostic): Task<VerifiedFix[]> {
    const fixable = yield* this.findFixable(diagnostic);
    return fixable ? suppressionsFor(this.workspace, fixable).map((fix) => this.matchLineEnds(fix)) : [];
  }

  /** Turns a refactoring that was requested at `home` into text edits, unless it would cause an error. */
  *tryRefactoring(refactoring: Fix, home: Origin): Task<TriedFix> {
    const validated = yield* triedRefactoring(this.context, refactoring, home);
    return 'obstacle' in validated ? validated : this.matchLineEnds(validated);
  }

  /** Applies the fixes of some rules in a file, even where those rules are off or suppressed. */
  supply(path: string, rules: readonly string[]): Task<Supplied> {
    return supply(this.context, path, rules);
  }

  /** Resizes a container as recommended. Returns undefined if there is no recommendation, or it is already followed. */
  *rightSizeContainer(subject: Subject, container: string, home: Origin): Task<TriedFix | undefined> {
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
  viewsOf(object: KubernetesObject, podSet?: PodSet): readonly Subject[] {
    return viewsOf(this.context, object, podSet);
  }

  /** Returns the rendered fields that the sizes in a values file, a patch or a deployer reach. */
  feedsIn(manifest: Manifest): Task<RenderedFeed[]> {
    return feedsIn(this.context, manifest);
  }

  /** Returns the paths of the sizes in a document whose totals are incomplete, because a render is not ready. */
  *listPendingSizes(manifest: Manifest): Task<FieldPath[]> {
    return (yield* listPendingSizes(this.context, manifest)).map(({ path }) => path);
  }

  /** Whether the answers for a file come from a render of an earlier text. */
  isOutdated(path: string): boolean {
    return activeRendersOf(this.workspace, path).some(({ isStale }) => isStale);
  }

  /** Adds up the resources of all the pods of a workload. */
  sumOf({ prediction }: Subject): Sum {
    return sumOfOne(prediction);
  }

  get hasUsageFiles(): boolean {
    return this.workspace.usageFiles.size > 0;
  }

  measuredOf(subject: Subject): Measured {
    return measuredOf(this.context, subject);
  }

  /** Returns a warning if no name in a context's usage file matches a workload of that context. */
  describeNameMismatch(root: string, context: string): string | undefined {
    return describeNameMismatch(this.context, root, context);
  }

  describeMissingMeasurement(subject: Subject): string | undefined {
    return describeMissingMeasurement(this.context, subject);
  }

  measuredSubjects(paths: readonly string[]): Subject[] {
    return measuredSubjects(this.context, paths);
  }

  placementOf(subject: Subject): Placement | undefined {
    return placementOf(subject.prediction, this.context.capacity.nodesOf(subject));
  }

  quotaTotalsOf(subject: Subject): Task<QuotaTotals> {
    return this.context.capacity.quotaTotalsOf(subject);
  }

  /** Returns the uses of a quota in a file: as each target renders the quota, or else as it is written. */
  usesOf(quota: ResourceQuota): Task<QuotaUse[]> {
    return flatMapTask(this.viewsOf(quota), ({ targetObject }) => usesWorthShowing(this.context, targetObject));
  }

  /** Returns where a field is written. A rendered field is traced to its source. */
  locationOf(place: Place): Location | undefined {
    return locationOf(this.context, place);
  }

  /** Returns the place that sets a field's value, or undefined if that is not certain. */
  setterOf(origin: Origin): Location | undefined {
    const found = sourceLocationOf(this.context, { origin });
    const isWritten = found?.exact && nodeAt(found.manifest.root, found.origin.path);
    return isWritten ? asLocation(found) : undefined;
  }

  referenceAt(template: Manifest, offset: number): ResolvedReference | undefined {
    return this.workspace.layout.catalog.referenceAt(template, offset, (path) => this.fileAt(path));
  }

  report(paths: readonly string[], options: ReportOptions = {}): Task<ReportModel> {
    return buildReport(this.context, paths, options);
  }

  /** Returns the report on every file. The report is built once, so that moving between its pages costs nothing. */
  workspaceReport(): Task<ReportModel> {
    return this.context.onceInSteps(buildWorkspaceReport, undefined);
  }

  quotaNeeds(paths: readonly string[], choice: QuotaChoice): Task<QuotaNeeds[]> {
    return quotaNeedsOf(this.context, paths, choice);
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

  *changesSince(baseline: Analysis, options: ChangeOptions): Task<ChangeModel> {
    const findings = yield* this.compareFindings(baseline, options.paths);
    return yield* compare(this.pairObjectsWith(baseline), findings, options);
  }

  /** Returns how much some workloads have grown since a baseline, or undefined if none is known to differ. */
  growthSince(baseline: Analysis, subjects: readonly Subject[]): (Growth & { readonly isNew: boolean }) | undefined {
    const changes = subjects.flatMap((subject) => sizesOf(this.pairObjectsWith(baseline), subject) ?? []);
    const isNew = changes.length === subjects.length && changes.every(({ before }) => !before);
    return changes.length > 0 ? { ...growthOf(changes), isNew } : undefined;
  }

  // Rendering

  /** Returns the most urgent jobs that are due. Their results may make more jobs due. */
  listDueJobs(scope: RenderScope, options: DueOptions = {}): Task<RenderJob[]> {
    return listDueJobs(this.context, scope, options);
  }

  /** Returns the renders that read a file, and the renders of the deployers that the file holds or configures. */
  rendersOf(path: string): readonly Pick<Renderable, 'id' | 'file' | 'sources' | 'deployment'>[] {
    return rendersLeadingTo(this.context, path);
  }

  environmentsIn(root: string): readonly Environment[] {
    return this.context.once(listEnvironments, root);
  }

  /** Whether these files produce a workload whose namespace is not written anywhere. */
  lacksNamespace(paths: readonly string[]): boolean {
    return objectsToReport(this.workspace, paths).some(
      ({ object, namespace, isNamespaceGuessed }) =>
        object.type === 'workload' && (namespace === undefined || isNamespaceGuessed),
    );
  }

  renderNotices(): readonly RenderNotice[] {
    return renderNotices(this.context);
  }

  /** Returns the reason why an object, or a part of it, is left out of the totals. */
  gapOf(object: KubernetesObject): Gap | undefined {
    return gapOfKind(object);
  }

  notCounted(paths: readonly string[]): NotCounted[] {
    return [...notCountedFor(this.context, paths).keys()];
  }

  /** Locates the sizes in a file that nothing deploys. There are none until the whole plan is known. */
  locateUnclaimedSizes(path: string): Location[] {
    const { disk, digests } = this.workspace.inputs;
    const isKnown = (disk.get(path) ?? digests.get(path)) !== undefined && !isPlanPending(this.context);
    return isKnown ? locateUnclaimedSizes(this.context, path) : [];
  }

  /** Whether the totals of an object's namespace, in a target, hold all that is deployed there. */
  isComplete(target: Target, object: TargetObject): boolean {
    return isComplete(this.context, target, object);
  }

  /** Returns the files that the host must read for the plan. The list is the same object until it changes. */
  inputsOfDeployments(): readonly RenderInputs[] {
    const { plan } = this.workspace.layout;
    return this.context.services.memo.get(plan, inputsOfPlan, plan);
  }

  /** Returns every remote that is taken from the cache, whether or not it has been fetched. */
  listRemotesInUse(): Remote[] {
    return listRemotesInUse(this.workspace.layout.plan);
  }

  /** Whether a path is in a fetched copy. */
  isFetched(path: string): boolean {
    return isFetchedPath(this.workspace.inputs.cache, path);
  }

  /** Returns the files that define something to render, such as kustomization.yaml and Chart.yaml. */
  entryFiles(): string[] {
    return this.workspace.summaries.keys().filter(rendererOfEntry);
  }

  /** Returns the files that an entry file names, which the host must read. */
  inputsNamedBy(path: string): RenderInputs | undefined {
    return this.workspace.layout.catalog.namedBy(path);
  }

  private get workspace(): Workspace {
    return this.context.workspace;
  }

  private pairObjectsWith(baseline: Analysis): Counterparts {
    return this.context.once(counterpartsBetween, baseline.context);
  }

  private matchLineEnds(fix: VerifiedFix): VerifiedFix {
    return {
      ...fix,
      splices: new Map(
        [...fix.splices].map(([path, splices]) => [path, inLineEndsOf(this.rawTextOf(path) ?? '', splices)]),
      ),
    };
  }

  private *findFixable(diagnostic: Diagnostic): Task<FixableDiagnostic | undefined> {
    return (yield* diagnose(this.context, diagnostic.file)).find((diagnosed) => diagnosed === diagnostic);
  }
}
