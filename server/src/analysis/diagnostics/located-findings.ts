// Which findings belong in a file: its own, and those of the renders that it feeds.
import { getOrCreate } from '../../base/collections';
import { folderOf } from '../../base/paths';
import { finish } from '../../base/task';
import { titleOf } from '../../kubernetes/objects/objects';
import type { SourceFile } from '../../manifest/source-file';
import { objectAt } from '../../render/trace';
import type { Finding } from '../../rules/rule';
import { targetName } from '../../targets/target-names';
import type { Engine } from '../engine';
import { afterForeignMarks, annotationsSilencing } from '../suppressions/ignore-annotations';
import type { Render } from '../workspace/renders';
import type { Workspace } from '../workspace/workspace';
import type { Found } from './checker';
import { siteOf, type Site } from './locations';
import { allowingForFlux, getsUnitFromChart } from './post-render-changes';

export interface Landing {
  readonly found: Found;
  readonly site: Site;
  readonly message: string;
  readonly uncertain: boolean;
  readonly rendered: boolean;
  /** The target that it holds in, or `undefined` for plain files. */
  readonly target: string | undefined;
  readonly beforeOverlays: boolean;
}

interface Traced {
  readonly revision: number;
  readonly byFile: Map<string, Landing[]>;
  /** The rules that annotations silence anywhere in the output. */
  readonly annotated: Set<string>;
}

const tracedByRender = new WeakMap<Render, Traced>();

export function landingsIn(engine: Engine, source: SourceFile): Landing[] {
  const { workspace } = engine;
  const { path, options } = source;
  const renders = workspace.renders.activeHolding(path);
  const landings = renders.flatMap((render) => finish(traceFindings(engine, render)).byFile.get(path) ?? []);
  const isListed = workspace.structure.layout.listersOf(path).length > 0;
  const isSuperseded = isListed && renders.length > 0 && renders.length === workspace.renders.holding(path).length;
  for (const { manifest } of source.manifests) {
    for (const raw of isSuperseded ? engine.checker.ofText(manifest) : engine.findingsOf(manifest)) {
      const found = afterForeignMarks(allowingForFlux(workspace, raw, folderOf(path)));
      const site = found && siteOf(workspace, found.finding);
      if (!site || getsUnitFromChart(workspace, found)) continue;
      const { finding, member } = found;
      // No overlay can mend what does not parse.
      const beforeOverlays = isListed && !manifest.fault;
      const uncertain = finding.uncertain === true || (beforeOverlays && options.role === 'base');
      landings.push({
        found,
        site,
        message: finding.message,
        uncertain,
        rendered: false,
        target: member && targetName(member),
        beforeOverlays,
      });
    }
  }
  return landings;
}

export function rulesAnnotatedIn(engine: Engine, render: Render): ReadonlySet<string> {
  return finish(traceFindings(engine, render)).annotated;
}

function siteInSource(workspace: Workspace, finding: Finding): Site | undefined {
  const site = siteOf(workspace, finding);
  const ofBlock = finding.block && siteOf(workspace, { origin: finding.block, onKey: true });
  return ofBlock?.exact && ofBlock.source !== site?.source ? ofBlock : site;
}

/** A result that an edit overtakes during a pause carries the older revision, and so is not used again. */
export function* traceFindings(engine: Engine, render: Render): Generator<void, Traced> {
  const { workspace } = engine;
  const known = tracedByRender.get(render);
  if (known?.revision === workspace.placements.revision) return known;
  const result: Traced = { revision: workspace.placements.revision, byFile: new Map(), annotated: new Set() };
  for (const manifest of workspace.renders.manifestsOf(render)) {
    for (const raw of engine.findingsOf(manifest)) {
      const found = afterForeignMarks(allowingForFlux(workspace, raw, render.renderable.folder));
      const site = found && siteInSource(workspace, found.finding);
      if (!site) continue;
      const { finding, rule } = found;
      if (annotationsSilencing(found).length > 0) result.annotated.add(rule.id);
      const member = found.member ?? engine.membersOf(manifest)[0];
      const object = site.exact ? undefined : objectAt(manifest, finding.origin.path);
      getOrCreate(result.byFile, site.source.path, (): Landing[] => []).push({
        found,
        site,
        message: object ? `${titleOf(object)}: ${finding.message}` : finding.message,
        uncertain: finding.uncertain === true,
        rendered: true,
        target: member && targetName(member),
        beforeOverlays: false,
      });
    }
    yield;
  }
  tracedByRender.set(render, result);
  return result;
}
