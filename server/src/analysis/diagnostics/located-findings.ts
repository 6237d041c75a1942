// Which findings belong in a file: its own, and those of the renders that it feeds.
import { groupBy } from '../../base/collections';
import { folderOf } from '../../base/paths';
import type { Task } from '../../base/task';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { locate } from '../../manifest/locate';
import type { SourceFile } from '../../manifest/source-file';
import { objectAt } from '../../render/trace';
import type { Finding } from '../../rules/rule';
import { nodeAt, type Span } from '../../syntax/tree';
import { targetName } from '../../targets/target-names';
import type { TargetBinding } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { afterForeignAnnotations, annotationsSilencing } from '../suppressions/directives';
import { activeRendersOf, areAllActive, manifestsOf, type Render } from '../workspace/workspace';
import { findingsIn, findingsInText, type RuleFinding } from './checker';
import { faultInValues, idleFindingsIn } from './idle-findings';
import { sourceLocationOf, type SourceLocation } from './locations';
import { allowingFor, getsUnitFromTemplate, removeReplacedValues } from './post-render-changes';

export interface LocatedFinding extends RuleFinding {
  readonly location: SourceLocation;
  readonly uncertain: boolean;
  readonly rendered: boolean;
  /** The rendered object, where the place does not show which it is. */
  readonly about?: KubernetesObject | undefined;
  /** The name of the target that it holds in; undefined for plain files. */
  readonly target?: string | undefined;
  readonly beforeOverlays: boolean;
}

/** What a comment must stand beside or above to silence a finding. There is no room for one inside a long value. */
export function fieldSpanOf({ finding, location: { source, manifest, origin, span } }: LocatedFinding): Span {
  if (finding.word === undefined) return span;
  const start = (source.manifestOf(manifest)?.offset ?? 0) + locate(manifest, origin.path).start;
  return { start, end: span.end };
}

interface TracedFindings {
  readonly byFile: ReadonlyMap<string, readonly LocatedFinding[]>;
  /** The rules that annotations silence anywhere in the output. */
  readonly annotated: ReadonlySet<string>;
}

export function* findingsLocatedIn(context: AnalysisContext, source: SourceFile): Task<LocatedFinding[]> {
  const { layout } = context.workspace;
  const { memo } = context.services;
  const { path, options } = source;
  const located: LocatedFinding[] = [];
  for (const render of activeRendersOf(context.workspace, path))
    for (const one of (yield* tracedFindingsOf(context, render)).byFile.get(path) ?? []) located.push(one);
  const isListed = layout.listersOf(path).length > 0;
  const readers = layout.withSource(path);
  const isSuperseded = isListed && readers.length > 0 && areAllActive(context.workspace, readers);
  const idle = idleFindingsIn(context, source);
  const surroundings = {
    isListed,
    isBase: options.role === 'base',
    rewriteNotice: layout.placementsOf(path).length === 0 ? layout.findRewriteNotice(folderOf(path)) : undefined,
  };
  for (const placed of source.manifests) {
    const findings = isSuperseded
      ? removeReplacedValues(context, findingsInText(context, placed.manifest))
      : yield* findingsIn(context, placed.manifest);
    const { manifest, offset } = placed;
    const written = findings.length > 0 ? memo.get(manifest, locateInDocument, { findings, ...surroundings }) : [];
    for (const { found, span, ...details } of written) {
      if (getsUnitFromTemplate(context, found)) continue;
      const inFile = { start: span.start + offset, end: span.end + offset };
      const location = { source, manifest, origin: found.finding.origin, exact: true, layer: 0, span: inFile };
      located.push({ ...attachLocation(found, location), ...details });
    }
    const faults = faultInValues(context, placed.manifest);
    for (const found of faults.length > 0 ? faults : idle.filter(({ manifest }) => manifest === placed.manifest)) {
      const location = sourceLocationOf(context, found.finding);
      if (location) located.push({ ...attachLocation(found, location), rendered: !found.finding.span });
    }
  }
  return located;
}

interface WrittenInputs {
  readonly findings: readonly RuleFinding[];
  readonly isListed: boolean;
  readonly isBase: boolean;
  readonly rewriteNotice: string | undefined;
}

interface InDocument extends Pick<LocatedFinding, 'uncertain' | 'target' | 'beforeOverlays'> {
  readonly found: RuleFinding;
  readonly span: Span;
}

function attachLocation(found: RuleFinding, location: SourceLocation): LocatedFinding {
  return { ...found, location, uncertain: found.finding.uncertain === true, rendered: false, beforeOverlays: false };
}

/** With spans from the start of the document, which hold while other documents of the file are edited. */
function locateInDocument({ findings, isListed, isBase, rewriteNotice }: WrittenInputs): InDocument[] {
  return findings.map((raw) => {
    const found = adjusted(allowingFor(rewriteNotice, raw), raw.subject?.targetObject.binding);
    const { finding, manifest, subject } = found;
    // No overlay can mend what does not parse.
    const beforeOverlays = isListed && !manifest.fault;
    return {
      found,
      span: finding.span ?? locate(manifest, finding.origin.path, finding),
      uncertain: finding.uncertain === true || (beforeOverlays && isBase),
      target: subject && targetName(subject.targetObject.binding.target),
      beforeOverlays,
    };
  });
}

function adjusted(found: RuleFinding, binding: TargetBinding | undefined): RuleFinding {
  return afterForeignAnnotations(allowingFor(binding?.doubt, found));
}

export function tracedFindingsOf(context: AnalysisContext, render: Render): Task<TracedFindings> {
  return context.onceInSteps(traceFindings, render);
}

export function* rulesAnnotatedIn(context: AnalysisContext, render: Render): Task<string[]> {
  return [...(yield* tracedFindingsOf(context, render)).annotated];
}

function* traceFindings(context: AnalysisContext, { renderable, output }: Render): Task<TracedFindings> {
  const located: LocatedFinding[] = [];
  // The values in a deployer are judged where they come out, once that is rendered.
  const followed = new Set(
    context.workspace.layout
      .orderedIn(renderable.id)
      .filter((child) => areAllActive(context.workspace, [child]))
      .flatMap((child) => child.renderer.findValuesSources?.(child).documents ?? [])
      .flatMap(({ render, index }) => (render === renderable.id ? index : [])),
  );
  for (const [index, manifest] of output?.bindings.length ? manifestsOf(output).entries() : []) {
    for (const raw of yield* findingsIn(context, manifest)) {
      if (!raw.subject && followed.has(index)) continue;
      const binding = raw.subject?.targetObject.binding ?? output?.bindings[0];
      const found = adjusted(raw, binding);
      const location = placeInSource(context, found.finding);
      if (!location) continue;
      const about = location.exact ? undefined : objectAt(manifest, found.finding.origin.path);
      located.push({
        ...attachLocation(found, location),
        rendered: true,
        about,
        target: binding && targetName(binding.target),
      });
    }
  }
  return {
    byFile: groupBy(located, ({ location }) => location.source.path),
    annotated: new Set(
      located.filter((one) => annotationsSilencing(one, context.services.rules).length > 0).map(({ rule }) => rule.id),
    ),
  };
}

/** Of the fields that cause a finding, that in the most specific file, and among equals the first. */
function placeInSource(context: AnalysisContext, finding: Finding): SourceLocation | undefined {
  const own = sourceLocationOf(context, finding);
  return (finding.causes ?? []).reduce((best, cause) => {
    const other = sourceLocationOf(context, cause);
    const isWritten = other?.exact && (cause.onKey ?? nodeAt(other.manifest.root, other.origin.path));
    return isWritten && other.source !== best?.source && other.layer < (best?.layer ?? Infinity) ? other : best;
  }, own);
}
