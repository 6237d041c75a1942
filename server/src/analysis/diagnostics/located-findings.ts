// Collects the findings that are shown in a file: those in its own documents, and those traced to it from renders.
import { groupBy } from '../../base/collections';
import { getFolder } from '../../base/paths';
import type { Task } from '../../base/task';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { locate } from '../../manifest/locate';
import type { SourceFile } from '../../manifest/source-file';
import { findObjectAt } from '../../render/trace';
import type { Finding } from '../../rules/rule';
import { getNode, type Span } from '../../syntax/tree';
import { describeTarget, type NotDeployedReason, type TargetBinding } from '../../targets/target-object';
import type { AnalysisContext } from '../context';
import { applyLinterExemptions, findSuppressingAnnotations } from '../suppressions/directives';
import { areAllActive, listActiveRenders, listManifests, type Render } from '../workspace/workspace';
import { checkDocumentText, checkManifest } from './checker';
import { findPin, findSourceLocation, type SourceLocation } from './locations';
import { applyAssumption, getsUnitFromTemplate, removeReplacedValues } from './post-render-changes';
import type { RuleFinding } from './rule-finding';
import { listSchemaFindings } from './schema-findings';
import { findUnusedValuesInFile, findValuesSyntaxError } from './unused-value-findings';

export interface LocatedFinding extends RuleFinding {
  readonly location: SourceLocation;
  readonly uncertain: boolean;
  readonly rendered: boolean;
  /** The rendered object, if the location does not show which object is meant. */
  readonly about?: KubernetesObject | undefined;
  /** The name of the target in which the finding applies. Undefined for plain files. */
  readonly target?: string | undefined;
  /** The tags and commits from which that target deploys the object. */
  readonly pins?: TargetBinding['pins'];
  /** Why that target is no environment, if it is none. */
  readonly notDeployed: NotDeployedReason | undefined;
  /** The finding is in the unrendered text of a file that a kustomization lists, so an overlay may change the value. */
  readonly beforeOverlays: boolean;
}

/** Returns the span that a suppression comment must be beside or above. No comment fits inside a long value. */
export function getFieldSpan({ finding, location: { source, manifest, origin, span } }: LocatedFinding): Span {
  if (finding.word === undefined) return span;
  const start = (source.findManifest(manifest)?.offset ?? 0) + locate(manifest, origin.path).start;
  return { start, end: span.end };
}

interface TracedFindings {
  readonly byFile: ReadonlyMap<string, readonly LocatedFinding[]>;
  /** The rules that annotations silence anywhere in the output. */
  readonly annotated: ReadonlySet<string>;
}

export function* listLocatedFindings(context: AnalysisContext, source: SourceFile): Task<LocatedFinding[]> {
  const { layout } = context.workspace;
  const { memo } = context.services;
  const { path, options } = source;
  const located = [...((yield* context.onceInSteps(locatePinnedFindings, undefined)).get(path) ?? [])];
  for (const found of listSchemaFindings(context, path))
    located.push(attachLocation(found, found.location, { rendered: true, target: found.target }));
  for (const render of listActiveRenders(context.workspace, path))
    for (const found of (yield* getTracedFindings(context, render)).byFile.get(path) ?? []) located.push(found);
  const isListed = layout.findIncluders(path).length > 0;
  const readers = layout.listRendersWithSource(path);
  // Once every render that lists the file has output, its objects are checked there instead.
  const isSuperseded = isListed && readers.length > 0 && areAllActive(context.workspace, readers);
  const unusedValues = findUnusedValuesInFile(context, source);
  const fileFacts = {
    isListed,
    isBase: options.role === 'base',
    rewriteNotice: layout.getPlacements(path).length === 0 ? layout.findRewriteNotice(getFolder(path)) : undefined,
  };
  for (const placed of source.manifests) {
    const findings = isSuperseded
      ? removeReplacedValues(context, checkDocumentText(context, placed.manifest))
      : yield* checkManifest(context, placed.manifest);
    const { manifest, offset } = placed;
    const inDocument = findings.length > 0 ? memo.get(manifest, locateInDocument, { findings, ...fileFacts }) : [];
    for (const { found, span, uncertain, target, beforeOverlays } of inDocument) {
      if (getsUnitFromTemplate(context, found)) continue;
      const spanInFile = { start: span.start + offset, end: span.end + offset };
      const location = { source, manifest, origin: found.finding.origin, exact: true, layer: 0, span: spanInFile };
      located.push(attachLocation(found, location, { uncertain, target, beforeOverlays }));
    }
    const errors = findValuesSyntaxError(context, placed.manifest);
    for (const found of errors.length > 0
      ? errors
      : unusedValues.filter(({ manifest }) => manifest === placed.manifest)) {
      const location = findSourceLocation(context, found.finding);
      if (location) located.push(attachLocation(found, location, { rendered: !found.finding.span }));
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

/** Each field is copied by name. This runs for every finding after each edit, and V8 is slow to extend a spread object. */
function attachLocation(
  found: RuleFinding,
  location: SourceLocation,
  details: Partial<LocatedFinding>,
): LocatedFinding {
  const { rule, finding, manifest, subject, isAboutValue, isAboutUnusedValue } = found;
  const { uncertain = finding.uncertain === true, rendered = false, beforeOverlays = false, about, target } = details;
  return {
    rule,
    finding,
    manifest,
    subject,
    isAboutValue,
    isAboutUnusedValue,
    location,
    uncertain,
    rendered,
    beforeOverlays,
    about,
    target,
    pins: details.pins,
    notDeployed: details.notDeployed ?? subject?.targetObject.binding.target.notDeployed,
  };
}

/** Locates findings relative to their document, so that the result survives edits to other documents of the file. */
function locateInDocument({ findings, isListed, isBase, rewriteNotice }: WrittenInputs): InDocument[] {
  return findings.map((raw) => {
    const found = applyUncertainty(applyAssumption(rewriteNotice, raw), raw.subject?.targetObject.binding);
    const { finding, manifest, subject } = found;
    // No overlay can fix a syntax error.
    const beforeOverlays = isListed && !manifest.syntaxError;
    return {
      found,
      span: finding.span ?? locate(manifest, finding.origin.path, finding),
      uncertain: finding.uncertain === true || (beforeOverlays && isBase),
      target: subject && describeTarget(subject.targetObject.binding.target),
      beforeOverlays,
    };
  });
}

function applyUncertainty(found: RuleFinding, binding: TargetBinding | undefined): RuleFinding {
  return applyLinterExemptions(applyAssumption(binding?.assumption, found));
}

export function getTracedFindings(context: AnalysisContext, render: Render): Task<TracedFindings> {
  return context.onceInSteps(traceFindings, render);
}

export function* listAnnotatedRules(context: AnalysisContext, render: Render): Task<string[]> {
  return [...(yield* getTracedFindings(context, render)).annotated];
}

function* traceFindings(context: AnalysisContext, { renderable, output }: Render): Task<TracedFindings> {
  const located: LocatedFinding[] = [];
  // The inline values of a deployer, such as a HelmRelease, are checked in the output of its own render, if it has any.
  const indexesCheckedInChild = new Set(
    context.workspace.layout
      .listRendersDeclaredIn(renderable.id)
      .filter((child) => areAllActive(context.workspace, [child]))
      .flatMap((child) => child.renderer.findValuesSources?.(child).documents ?? [])
      .flatMap(({ render, index }) => (render === renderable.id ? index : [])),
  );
  for (const [index, manifest] of output?.bindings.length ? listManifests(output).entries() : []) {
    for (const raw of yield* checkManifest(context, manifest)) {
      if (!raw.subject && indexesCheckedInChild.has(index)) continue;
      const binding = raw.subject?.targetObject.binding ?? output?.bindings[0];
      const found = applyUncertainty(raw, binding);
      const location = locateCause(context, found.finding);
      if (!location) continue;
      const about = location.exact ? undefined : findObjectAt(manifest, found.finding.origin.path);
      const target = binding && describeTarget(binding.target);
      const [pins, notDeployed] = [binding?.pins, binding?.target.notDeployed];
      located.push(attachLocation(found, location, { rendered: true, about, target, pins, notDeployed }));
    }
  }
  return {
    byFile: groupBy(located, ({ location }) => location.source.path),
    annotated: new Set(
      located
        .filter((found) => findSuppressingAnnotations(found, context.services.rules).length > 0)
        .map(({ rule }) => rule.id),
    ),
  };
}

/** Returns the findings in the plain files of pinned commits, by the file that holds their pin. */
function* locatePinnedFindings(context: AnalysisContext): Task<Map<string, LocatedFinding[]>> {
  const { layout, files } = context.workspace;
  const located: LocatedFinding[] = [];
  for (const [path, deployments] of layout.plan.revisionQueries.length > 0 ? layout.plan.placements : []) {
    const file = files.get(path);
    for (const [index, binding] of file?.bindings.entries() ?? []) {
      const pin = binding.pins?.length ? findPin(context, path, deployments[index]) : undefined;
      const location = pin && findSourceLocation(context, { origin: pin });
      if (!location) continue;
      for (const manifest of listManifests(file))
        for (const found of yield* checkManifest(context, manifest)) {
          if (found.subject && found.subject.targetObject.binding !== binding) continue;
          const about = findObjectAt(manifest, found.finding.origin.path);
          const details = { rendered: true, about, target: describeTarget(binding.target), pins: binding.pins };
          located.push(
            attachLocation(
              applyUncertainty(found, binding),
              { ...location, exact: false, pinned: found.finding.origin },
              details,
            ),
          );
        }
    }
  }
  return groupBy(located, ({ location }) => location.source.path);
}

/** Locates a finding at whichever of its causes is in the most specific file, preferring the first on a tie. */
export function locateCause(context: AnalysisContext, finding: Finding): SourceLocation | undefined {
  const directLocation = findSourceLocation(context, finding);
  return (finding.causes ?? []).reduce((best, cause) => {
    const candidate = findSourceLocation(context, cause);
    const isWritten = candidate?.exact && (cause.onKey ?? getNode(candidate.manifest.root, candidate.origin.path));
    return isWritten && candidate.source !== best?.source && candidate.layer < (best?.layer ?? Infinity)
      ? candidate
      : best;
  }, directLocation);
}
