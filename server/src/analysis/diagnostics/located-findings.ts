// Which findings belong in a file: its own, and those of the renders that it feeds.
import { groupBy } from '../../base/collections';
import { folderOf } from '../../base/paths';
import { flatMapTask, type Task } from '../../base/task';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { SourceFile } from '../../manifest/source-file';
import { objectAt } from '../../render/trace';
import type { Finding } from '../../rules/rule';
import { targetName } from '../../targets/target-names';
import type { Context } from '../context';
import { afterForeignAnnotations, annotationsSilencing } from '../suppressions/ignore-annotations';
import { activeRendersOf, manifestsOf, type Render } from '../workspace/workspace';
import { findingsIn, findingsInText, type RuleFinding } from './checker';
import { sourceLocationOf, type SourceLocation } from './locations';
import { allowingForFlux, getsUnitFromTemplate } from './post-render-changes';

export interface LocatedFinding extends RuleFinding {
  readonly location: SourceLocation;
  readonly uncertain: boolean;
  readonly rendered: boolean;
  /** The rendered object, where the place does not show which it is. */
  readonly about: KubernetesObject | undefined;
  /** The name of the target that it holds in; undefined for plain files. */
  readonly target: string | undefined;
  readonly beforeOverlays: boolean;
}

interface TracedFindings {
  readonly byFile: ReadonlyMap<string, readonly LocatedFinding[]>;
  /** The rules that annotations silence anywhere in the output. */
  readonly annotated: ReadonlySet<string>;
}

export function* findingsLocatedIn(context: Context, source: SourceFile): Task<LocatedFinding[]> {
  const { layout } = context.workspace;
  const { path, options } = source;
  const renders = activeRendersOf(context.workspace, path);
  const located = yield* flatMapTask(renders, function* (render) {
    return (yield* context.onceInSteps(traceFindings, render)).byFile.get(path) ?? [];
  });
  const isListed = layout.listersOf(path).length > 0;
  const isSuperseded = isListed && renders.length > 0 && renders.length === layout.holding(path).length;
  for (const { manifest } of source.manifests) {
    for (const raw of isSuperseded ? findingsInText(context, manifest) : yield* findingsIn(context, manifest)) {
      const found = afterForeignAnnotations(allowingForFlux(layout, raw, folderOf(path)));
      const location = found && sourceLocationOf(context, found.finding);
      if (!location || getsUnitFromTemplate(context, found)) continue;
      const { rule, finding, subject } = found;
      // No overlay can mend what does not parse.
      const beforeOverlays = isListed && !manifest.fault;
      const uncertain = finding.uncertain === true || (beforeOverlays && options.role === 'base');
      const target = subject && targetName(subject.targetObject.binding.target);
      located.push({
        rule,
        finding,
        manifest,
        subject,
        location,
        uncertain,
        rendered: false,
        about: undefined,
        target,
        beforeOverlays,
      });
    }
  }
  return located;
}

export function* rulesAnnotatedIn(context: Context, render: Render): Task<string[]> {
  return [...(yield* context.onceInSteps(traceFindings, render)).annotated];
}

function* traceFindings(context: Context, { renderable, output }: Render): Task<TracedFindings> {
  const located: LocatedFinding[] = [];
  for (const manifest of manifestsOf(output)) {
    for (const raw of yield* findingsIn(context, manifest)) {
      const found = afterForeignAnnotations(allowingForFlux(context.workspace.layout, raw, renderable.folder));
      const location = found && placeInSource(context, found.finding);
      if (!location) continue;
      const { finding, subject } = found;
      const binding = subject?.targetObject.binding ?? output?.bindings[0];
      located.push({
        ...found,
        location,
        uncertain: finding.uncertain === true,
        rendered: true,
        about: location.exact ? undefined : objectAt(manifest, finding.origin.path),
        target: binding && targetName(binding.target),
        beforeOverlays: false,
      });
    }
  }
  return {
    byFile: groupBy(located, ({ location }) => location.source.path),
    annotated: new Set(located.filter((one) => annotationsSilencing(one).length > 0).map(({ rule }) => rule.id)),
  };
}

function placeInSource(context: Context, finding: Finding): SourceLocation | undefined {
  const location = sourceLocationOf(context, finding);
  const ofBlock = finding.block && sourceLocationOf(context, { origin: finding.block, onKey: true });
  return ofBlock?.exact && ofBlock.source !== location?.source ? ofBlock : location;
}
