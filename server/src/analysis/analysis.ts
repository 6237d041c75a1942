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

/** The answers for one version of the workspace. It never changes, whatever is asked of it or applied to the engine. */
export class Analysis {
  constructor(private readonly context: AnalysisContext) {}

  /** The rules that the engine runs, in the order of the reference. */
  get rules(): readonly Rule[] {
    return this.context.services.rules;
  }

  // Files

  /** Of every file on disk or open, in order. */
  paths(): string[] {
    return pathsIn(this.workspace.inputs);
  }

  /** Of the files on disk in a folder, at any depth. */
  pathsIn(folder: string): string[] {
    return pathsBelow(this.workspace.inputs.disk, folder);
  }

  fileAt(path: string): SourceFile | undefined {
    return this.workspace.files.get(path)?.source;
  }

  /** The text as the host gave it, before line ends were made regular. */
  rawTextOf(path: string): string | undefined {
    return rawTextOf(this.workspace, path);
  }

  /** Why a file was not read, as a phrase such as "is larger than 64 MB". */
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

  /** With `isShown`, a link is spared the diagnostics that are already shown under another path of its file. */
  *diagnostics(path: string, isShown: (path: string) => boolean = () => false): Task<readonly Diagnostic[]> {
    const own = yield* diagnose(this.context, path);
    const others = own.length > 0 ? earlierNamesOf(this.context, path, isShown) : [];
    if (others.length === 0) return own;
    const told = new Set((yield* flatMapTask(others, (other) => diagnose(this.context, other))).map(substanceOf));
    return own.filter((one) => !told.has(substanceOf(one)));
  }

  *fixesFor(diagnostic: Diagnostic): Task<VerifiedFix[]> {
    const own = yield* this.diagnosed(diagnostic);
    return own ? (yield* verifiedFixesFor(this.context, own)).map((fix) => this.asSaved(fix)) : [];
  }

  *suppressionsFor(diagnostic: Diagnostic): Task<VerifiedFix[]> {
    const own = yield* this.diagnosed(diagnostic);
    return own ? suppressionsFor(this.workspace, own).map((fix) => this.asSaved(fix)) : [];
  }

  /** A refactoring that is asked for at `home`, which must raise no error. */
  *tryRefactoring(refactoring: Fix, home: Origin): Task<TriedFix> {
    const tried = yield* triedRefactoring(this.context, refactoring, home);
    return 'obstacle' in tried ? tried : this.asSaved(tried);
  }

  /** Makes the fixes of some rules in a file, even where those are off or suppressed. */
  supply(path: string, rules: readonly string[]): Task<Supplied> {
    return supply(this.context, path, rules);
  }

  /** Undefined where the container is sized as advised, or nothing is advised. */
  *rightSizeContainer(subject: Subject, container: string, home: Origin): Task<TriedFix | undefined> {
    const tried = yield* rightSizeContainer(this.context, subject, container, home);
    return !tried || 'obstacle' in tried ? tried : this.asSaved(tried);
  }

  rightSize(subjects: readonly Subject[]): Task<RightSized> {
    return rightSizeAll(this.context, subjects);
  }

  fixAll(paths: readonly string[], isWanted: FixFilter, editable = paths): Task<BulkFix> {
    return fixAll(this.context, paths, isWanted, diagnose, editable);
  }

  // Descriptions

  /** What becomes of an object that is written in a file, in every target that it goes to. */
  viewsOf(object: KubernetesObject, podSet?: PodSet): readonly Subject[] {
    return viewsOf(this.context, object, podSet);
  }

  /** The workloads that the sizes in a values file, a patch or a deployer reach. */
  feedsIn(manifest: Manifest): Task<RenderedFeed[]> {
    return feedsIn(this.context, manifest);
  }

  /** Returns the paths of the sizes in a document that reach a render which is not ready. Totals for these are incomplete. */
  *listPendingSizes(manifest: Manifest): Task<FieldPath[]> {
    return (yield* listPendingSizes(this.context, manifest)).map(({ path }) => path);
  }

  /** Whether what is known of a file comes from a render of an earlier text. */
  isOutdated(path: string): boolean {
    return activeRendersOf(this.workspace, path).some(({ isStale }) => isStale);
  }

  /** What all the pods of a workload ask for. */
  sumOf({ prediction }: Subject): Sum {
    return sumOfOne(prediction);
  }

  get hasUsageFiles(): boolean {
    return this.workspace.usageFiles.size > 0;
  }

  measuredOf(subject: Subject): Measured {
    return measuredOf(this.context, subject);
  }

  /** A warning, if no name in a context's usage file matches a workload of that context. */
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

  /** The uses of a quota in a file: as each target renders it, or else as it is written. */
  usesOf(quota: ResourceQuota): Task<QuotaUse[]> {
    return flatMapTask(this.viewsOf(quota), ({ targetObject }) => usesWorthShowing(this.context, targetObject));
  }

  /** Where a field is written, by way of its source if it was rendered. */
  locationOf(place: Place): Location | undefined {
    return locationOf(this.context, place);
  }

  /** Where a field has its value from. Undefined where that is not sure. */
  setterOf(origin: Origin): Location | undefined {
    const found = sourceLocationOf(this.context, { origin });
    const isWritten = found?.exact && nodeAt(found.manifest.root, found.origin.path);
    return isWritten ? asLocation(found) : undefined;
  }

  referenceAt(template: Manifest, offset: number): ResolvedReference | undefined {
    return this.workspace.layout.referenceAt(template, offset, (path) => this.fileAt(path));
  }

  report(paths: readonly string[], options: ReportOptions = {}): Task<ReportModel> {
    return buildReport(this.context, paths, options);
  }

  /** The report on every file. It is built once, so that moving between its pages in the editor costs nothing. */
  workspaceReport(): Task<ReportModel> {
    return this.context.onceInSteps(buildWorkspaceReport, undefined);
  }

  quotaNeeds(paths: readonly string[], choice: QuotaChoice): Task<QuotaNeeds[]> {
    return quotaNeedsOf(this.context, paths, choice);
  }

  // Changes

  /** The findings in some files that a baseline has not, or has less of, and those that only it has. */
  *findingsSince(baseline: Analysis, paths: readonly string[]): Task<PlacedFindingChange[]> {
    const shown = new Set(paths);
    const diagnosticsIn = (side: Analysis): Task<Diagnostic[]> =>
      flatMapTask(paths, function* (path) {
        yield;
        return yield* side.diagnostics(path, (other) => shown.has(other));
      });
    // The baseline comes second, since it reuses what is worked out here.
    const after = yield* diagnosticsIn(this);
    return compareFindings(this.counterpartsIn(baseline), { before: yield* diagnosticsIn(baseline), after });
  }

  *changesSince(baseline: Analysis, options: ChangeOptions): Task<ChangeModel> {
    const findings = yield* this.findingsSince(baseline, options.paths);
    return yield* compare(this.counterpartsIn(baseline), findings, options);
  }

  /** By how much some workloads have grown. Undefined where none differs from its baseline, as far as is known. */
  growthSince(baseline: Analysis, subjects: readonly Subject[]): (Growth & { readonly isNew: boolean }) | undefined {
    const changes = subjects.flatMap((subject) => sizesOf(this.counterpartsIn(baseline), subject) ?? []);
    const isNew = changes.length === subjects.length && changes.every(({ before }) => !before);
    return changes.length > 0 ? { ...growthOf(changes), isNew } : undefined;
  }

  // Rendering

  /** Returns the most urgent jobs that are due. Their results may make more jobs due. */
  listDueJobs(scope: RenderScope, options: DueOptions = {}): Task<RenderJob[]> {
    return listDueJobs(this.context, scope, options);
  }

  /** The renders that lead to a file: the id, the kustomization or Chart.yaml, and the files that it names. */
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

  /** Why an object, or some of it, is in no total. */
  gapOf(object: KubernetesObject): Gap | undefined {
    return gapOfKind(object);
  }

  notCounted(paths: readonly string[]): NotCounted[] {
    return [...notCountedFor(this.context, paths).keys()];
  }

  /** The sizes in a file that nothing deploys. There are none until the file is indexed and the whole plan is known. */
  locateUnclaimedSizes(path: string): Location[] {
    const { disk, digests } = this.workspace.inputs;
    const isKnown = (disk.get(path) ?? digests.get(path)) !== undefined && !isPlanPending(this.context);
    return isKnown ? locateUnclaimedSizes(this.context, path) : [];
  }

  /** Whether the totals of an object's namespace, in a target, hold all that is deployed there. */
  isComplete(target: Target, object: TargetObject): boolean {
    return isComplete(this.context, target, object);
  }

  /** What Argo CD, Flux and guesses lead to, and the host must therefore read. It is the same list until that changes. */
  inputsOfDeployments(): readonly RenderInputs[] {
    const { plan } = this.workspace.layout;
    return this.context.services.memo.get(plan, inputsOfPlan, plan);
  }

  /** Every remote that is taken from the cache, whether or not it is fetched. */
  listRemotesInUse(): Remote[] {
    return listRemotesInUse(this.workspace.layout.plan);
  }

  /** Whether a path is in a fetched copy. */
  isFetched(path: string): boolean {
    return isFetchedPath(this.workspace.inputs.cache, path);
  }

  /** The kustomizations and the Chart.yaml files. */
  entryFiles(): string[] {
    return this.workspace.summaries.keys().filter(rendererOfEntry);
  }

  /** What a kustomization or a chart names, and the host must therefore read. */
  inputsNamedBy(path: string): RenderInputs | undefined {
    return this.workspace.layout.namedBy(path);
  }

  private get workspace(): Workspace {
    return this.context.workspace;
  }

  private counterpartsIn(baseline: Analysis): Counterparts {
    return this.context.once(counterpartsBetween, baseline.context);
  }

  private asSaved(fix: VerifiedFix): VerifiedFix {
    return {
      ...fix,
      splices: new Map([...fix.splices].map(([path, list]) => [path, inLineEndsOf(this.rawTextOf(path) ?? '', list)])),
    };
  }

  private *diagnosed(diagnostic: Diagnostic): Task<FixableDiagnostic | undefined> {
    return (yield* diagnose(this.context, diagnostic.file)).find((one) => one === diagnostic);
  }
}
