// Answers questions about the renders in the plan: which of them a file affects, and which are still to come.
import type { Manifest } from '../../manifest/manifest';
import { getHomeFile, type Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { listManifests, type Render } from '../workspace/workspace';

/** Returns the renders that read a file, and those of the deployers (HelmReleases, say) that it holds or configures. */
export function listAffectedRenders(context: AnalysisContext, path: string): readonly Renderable[] {
  return context.once(findAffectedRenders, path);
}

function findAffectedRenders({ workspace: { layout, files } }: AnalysisContext, path: string): Renderable[] {
  const readers = layout.listRendersWithSource(path);
  const manifests = listManifests(files.get(path));
  const deployed = readers.flatMap((reader) => {
    const children = layout.listRendersDeclaredIn(reader.id);
    if (children.length === 0 || reader.renderer.mayAffectAnyObject?.(reader, path)) return children;
    return children.filter((child) => mayConfigure(manifests, child));
  });
  return [...new Set([...readers, ...layout.listRendersDeclaredIn(path), ...deployed])];
}

/** Whether a file may configure the deployer of a render, where one parent render produces many deployers. */
function mayConfigure(manifests: readonly Manifest[], { deployment }: Renderable): boolean {
  const objects = manifests.flatMap((manifest) => [...manifest.objects, ...manifest.parts]);
  if (objects.length === 0 || manifests.some(({ directives }) => directives.length > 0)) return true;
  const { by, takesFrom = [] } = deployment ?? {};
  return objects.some(({ kind, name = '' }) =>
    kind === 'ConfigMap' || kind === 'Secret'
      ? takesFrom.length > 0
      : // Kustomize may add a prefix or a suffix to a name, and Flux may substitute a variable in it.
        name.includes('$') || by?.name.includes(name) === true,
  );
}

export function getRenderEnvironment({ deployment, configured }: Renderable): string | undefined {
  return configured?.environment ?? deployment?.environment;
}

/** Whether indexing or a first render is unfinished, so that more deployers and users of a file may turn up. */
export function isPlanPending(context: AnalysisContext): boolean {
  return context.once(hasPendingRender, undefined);
}

function hasPendingRender(context: AnalysisContext): boolean {
  const { inputs, layout } = context.workspace;
  if (inputs.rendering !== 'on') return false;
  return inputs.isPartlyRead || layout.plan.renderables.some((renderable) => awaitsFirstRender(context, renderable));
}

/** Whether a render's sources have been edited since it ran, or the templates that produce its values have been. */
export function isOutdated(context: AnalysisContext, { renderable, isStale }: Render): boolean {
  return isStale || context.once(listHomesOfStaleEvaluations, undefined).has(getHomeFile(renderable));
}

function listHomesOfStaleEvaluations({ workspace: { layout, renders } }: AnalysisContext): Set<string> {
  const stale = layout.plan.renderables.filter(({ id, feedsPlan }) => feedsPlan && renders.get(id)?.isStale);
  return new Set(stale.map(getHomeFile));
}

/** Whether a render has no result yet and will get one. Nothing is rendered from a file that has never been saved. */
export function awaitsFirstRender({ workspace: { inputs } }: AnalysisContext, renderable: Renderable): boolean {
  return !inputs.renders.get(renderable.id) && inputs.disk.get(getHomeFile(renderable)) !== undefined;
}
