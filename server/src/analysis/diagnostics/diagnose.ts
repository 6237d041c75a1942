import { compareText, getOrCreate, groupBy } from '../../base/collections';
import { flatMapTask, type Task } from '../../base/task';
import { levelInPath } from '../../config/severities';
import type { SourceFile } from '../../manifest/source-file';
import { isFetchedPath } from '../../render/remotes';
import type { Notice } from '../../rules/engine-rules';
import type { Level, Rule, Severity } from '../../rules/rule';
import type { Span } from '../../syntax/tree';
import { isSnapshotFile } from '../../targets/snapshot';
import type { AnalysisContext } from '../context';
import { isMeasured } from '../measured-use';
import { rendersLeadingTo } from '../rendering/wanted';
import type { Diagnostic } from '../results';
import { annotationsSilencing } from '../suppressions/directives';
import { Suppressions } from '../suppressions/suppressions';
import { activeRendersOf, areAllActive, type Workspace } from '../workspace/workspace';
import { fieldSpanOf, findingsLocatedIn, rulesAnnotatedIn, type LocatedFinding } from './located-findings';
import { locationOf } from './locations';
import { noticesIn } from './notices';
import { clipped, sentenceOf, targetSuffixOf } from './wording';

/** A diagnostic, with what it takes to fix or to silence it. */
export interface FixableDiagnostic extends Diagnostic {
  readonly located?: LocatedFinding;
  /** That finding and those that read the same, as in other targets. */
  readonly alike?: readonly LocatedFinding[];
  /** Where its fixes come from: the file's own text, when that shows the fault without a render, or else a measured target. */
  readonly fixSource?: LocatedFinding;
  /** The findings of other fields that have the same text through an anchor. One fix mends them all. */
  readonly sharers?: readonly LocatedFinding[] | undefined;
  /** Deleting this text fixes it. */
  readonly removal?: Span | undefined;
}

/** Everything to report in one file, in the order of its text. */
export function diagnose(context: AnalysisContext, path: string): Task<readonly FixableDiagnostic[]> {
  return context.onceInSteps(diagnoseFile, path);
}

/** What some rules find in a file, even where they are turned off, suppressed or excused. */
export function* diagnoseRegardless(
  context: AnalysisContext,
  path: string,
  rules: readonly string[],
): Task<FixableDiagnostic[]> {
  const source = context.workspace.files.get(path)?.source;
  const found = source ? (yield* findingsLocatedIn(context, source)).filter(({ rule }) => rules.includes(rule.id)) : [];
  return [...groupBy(found, placeKeyOf).values()].flatMap((here) => describe(context, here, 'hint'));
}

/** Equal for two diagnostics that say the same of the same text, whatever their targets are called. */
export function substanceOf({ span, rule, severity, message, located }: FixableDiagnostic): string {
  return [span.start, rule.id, severity, located?.finding.message ?? message].join('\0');
}

export function levelOf({ projects, inputs }: Workspace, path: string, rule: Rule): Level {
  const { rules, severities } = projects.configOf(path);
  const usual = rules?.[rule.id] ?? inputs.preferences.rules?.[rule.id] ?? rule.severity;
  return rule.isMandatory ? usual : levelInPath(severities, path, rule, usual);
}

function* diagnoseFile(context: AnalysisContext, path: string): Task<FixableDiagnostic[]> {
  const { workspace, services } = context;
  const file = workspace.files.get(path);
  if (!file || workspace.projects.isIgnored(path) || isFetchedPath(workspace.inputs.cache, path)) return [];
  const { source } = file;
  const suppressions = new Suppressions(source, services.rules);
  const levels = new Map<Rule, Level>();
  const levelFor = (rule: Rule): Level => getOrCreate(levels, rule, () => levelOf(workspace, path, rule));

  const findings = (yield* listUnsuppressedFindings(context, source, suppressions)).filter(
    ({ rule, finding }) => !finding.latent && levelFor(rule) !== 'off',
  );
  const notices = noticesIn(context, file).filter(
    ({ rule, span }) => rule.isMandatory === true || !suppressions.silences(rule, span),
  );
  // Only now is it known which suppressions have silenced nothing.
  notices.push(...(yield* unusedIn(context, source, suppressions)));
  return [
    ...[...groupBy(findings, placeKeyOf).values()].flatMap((here) =>
      describe(context, here, levelFor(here[0].rule) as Severity),
    ),
    ...notices.flatMap((notice) => describeNotice(source, notice, levelFor(notice.rule))),
  ].sort(
    (left, right) =>
      left.span.start - right.span.start ||
      compareText(right.rule.id, left.rule.id) ||
      compareText(left.message, right.message),
  );
}

function* listUnsuppressedFindings(
  context: AnalysisContext,
  source: SourceFile,
  suppressions: Suppressions,
): Task<readonly LocatedFinding[]> {
  // A snapshot describes a cluster, and is not the user's to edit. Only a fault that makes it unreadable is shown.
  const isSnapshot = isSnapshotFile(source.path);
  if (isSnapshot && !source.manifests.some(({ manifest }) => manifest.fault)) return [];
  const all = (yield* findingsLocatedIn(context, source)).filter(({ manifest }) => !isSnapshot || manifest.fault);
  const unsuppressed = all.filter(
    (one) => !suppressions.silences(one.rule, fieldSpanOf(one), annotationsSilencing(one, context.services.rules)),
  );
  return withoutSuppressedInAllRenders(unsuppressed, all);
}

function describeNotice({ path, lines }: SourceFile, notice: Notice, severity: Level): FixableDiagnostic[] {
  if (severity === 'off') return [];
  const { rule, span, removal, remotes } = notice;
  const [range, message] = [lines.rangeOf(span), clipped(notice.message)];
  return [{ file: path, span, range, rule, severity, message, related: [], rendered: false, removal, remotes }];
}

function placeKeyOf({ rule, location }: LocatedFinding): string {
  return `${location.span.start} ${rule.id}`;
}

/** A finding in a source is silenced when it is in every render that has it, as by an overlay's annotation. */
function withoutSuppressedInAllRenders(
  heard: readonly LocatedFinding[],
  all: readonly LocatedFinding[],
): readonly LocatedFinding[] {
  if (heard.length === all.length) return heard;
  const [had, kept] = [all, heard].map((list) => new Set(list.filter(({ rendered }) => rendered).map(placeKeyOf)));
  return heard.filter((one) => kept?.has(placeKeyOf(one)) === had?.has(placeKeyOf(one)));
}

/** The findings of one rule in one place. A render's verdict replaces the guess that was made from the source. */
function describe(context: AnalysisContext, here: readonly LocatedFinding[], level: Severity): FixableDiagnostic[] {
  const inText = here.findLast(({ rendered, subject }) => !rendered && !subject);
  const kept = here.some(({ rendered }) => rendered) ? here.filter(({ rendered }) => rendered) : here;
  // A thousand rendered objects may share one line, so each is compared with its own findings only.
  const bySubject = groupBy(here, ({ subject }) => subject);
  return groupByWording(kept).map((alike) => {
    const located = alike.find(({ uncertain }) => !uncertain) ?? alike[0];
    const measured = alike.find((one) => one.subject && isMeasured(context, one.subject));
    const fixSource = (located.rendered && !located.subject ? inText : undefined) ?? measured ?? located;
    const sharers = bySubject
      .get(fixSource.subject)
      ?.filter((other) => other !== fixSource && other.manifest === fixSource.manifest);
    const { source, span } = located.location;
    return {
      file: source.path,
      span,
      range: source.lines.rangeOf(span),
      rule: located.rule,
      severity: severityOf(located, level),
      message: clipped(sentenceOf(located)) + targetSuffixOf(located, alike),
      related: locateRelated(context, located),
      rendered: located.rendered,
      renders: alike.flatMap(({ manifest }) => manifest.render ?? []),
      located,
      alike,
      fixSource,
      sharers,
    };
  });
}

/** Groups the findings that would read the same. Each group is shown once, with the names of all its targets. */
function groupByWording(findings: readonly LocatedFinding[]): (readonly [LocatedFinding, ...LocatedFinding[]])[] {
  if (findings.length <= 1) return findings.map((found) => [found]);
  // An assumption that is only about how one environment is deployed does not set a finding apart.
  const isAboutDeployment = ({ finding, rendered, subject }: LocatedFinding): boolean =>
    finding.doubt === subject?.targetObject.binding.doubt || (rendered && !subject);
  return [...groupBy(findings, (found) => sentenceOf(found, isAboutDeployment(found))).values()];
}

function locateRelated(context: AnalysisContext, { finding }: LocatedFinding): Diagnostic['related'] {
  return (finding.related ?? []).flatMap((information) => {
    const location = locationOf(context, information);
    return location ? [{ ...location, message: clipped(information.message) }] : [];
  });
}

export function severityOf({ rule, finding, uncertain }: LocatedFinding, level: Severity): Severity {
  if (finding.isAdvice && level !== 'hint') return 'information';
  return uncertain && level === 'error' && rule.severity === 'error' ? 'warning' : level;
}

function* unusedIn(
  context: AnalysisContext,
  { path, manifests }: SourceFile,
  suppressions: Suppressions,
): Task<Notice[]> {
  const active = activeRendersOf(context.workspace, path);
  const isPartlySeen =
    !areAllActive(context.workspace, rendersLeadingTo(context, path)) ||
    manifests.some(({ manifest }) => manifest.fault);
  if (isPartlySeen || manifests.length === 0) return [];
  const inRenders = yield* flatMapTask(active, (render) => rulesAnnotatedIn(context, render));
  return [...suppressions.findUnused(inRenders)];
}
