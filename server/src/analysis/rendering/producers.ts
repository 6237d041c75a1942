// The order in which a plan is rendered. Names and text decide only what comes first, and never what is left out.
import { nameOf } from '../../base/paths';
import type { Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { prospectsOf } from './prospects';
import { environmentOf, rendersLeadingTo } from './wanted';

/**
 * The renders that the open files feed. A chart or an overlay that nothing is known to deploy waits for the renders
 * that are likely to produce deployers, because one of those may deploy it with other values.
 */
export function listUrgentRenders(context: AnalysisContext, open: readonly string[]): Renderable[] {
  const { workspace } = context;
  const isRendered = ({ id }: Renderable): boolean => workspace.inputs.renders.get(id) !== undefined;
  const isKnown = (one: Renderable): boolean => isWritten(one) || isRendered(one);
  const leading = open.flatMap((path) => rendersLeadingTo(workspace, path));
  if (leading.every(isKnown) || listLikelyProducers(context).every(isRendered)) return leading;
  return leading.filter((one) => isKnown(one) || prospectsOf(context, one).deployers);
}

/** The groups of renders that come next, each of which should finish before the following one starts. */
export function* groupByPriority(context: AnalysisContext, open: readonly string[]): Generator<readonly Renderable[]> {
  const { projects } = context.workspace;
  const producers = listLikelyProducers(context);
  const roots = producers.filter((one) => prospectsOf(context, one).roots);
  const words = new Set(open.flatMap((path) => listWords(path.slice(projects.projectOf(path).root.length))));
  yield roots.filter(isWritten);
  yield roots.filter((one) => words.has(environmentOf(one) ?? nameOf(one.folder)));
  yield roots;
  yield producers;
  yield listNeighbours(context, open).filter((one) => prospectsOf(context, one).policy);
}

/** The renders in the environments that the open files are deployed to. */
export function listNeighbours({ workspace }: AnalysisContext, open: readonly string[]): Renderable[] {
  const { layout } = workspace;
  const environments = new Set(
    open.flatMap((path) => [
      ...layout.placementsOf(path).map(({ environment }) => environment),
      ...rendersLeadingTo(workspace, path).flatMap((one) => environmentOf(one) ?? []),
    ]),
  );
  return layout.plan.renderables.filter((one) => environments.has(environmentOf(one) ?? ''));
}

/** The config or a deployer says that the render is deployed. */
export function isWritten({ deployment, configured }: Renderable): boolean {
  return configured !== undefined || deployment?.by !== undefined;
}

/** The renders that are likely to change the plan: with a deployer, or with values that a HelmRelease lacks. */
function listLikelyProducers(context: AnalysisContext): Renderable[] {
  const { renderables, lackingStores } = context.workspace.layout.plan;
  return renderables.filter(
    (one) =>
      prospectsOf(context, one).deployers ||
      (one.deployment?.by?.kind === 'Kustomization' && lackingStores.includes(one.deployment.environment)),
  );
}

/** The parts of a path that may be the name of an environment: its folders, and the end of `values-prod.yaml`. */
function listWords(path: string): string[] {
  return path.split('/').flatMap((part) => [part, part.replace(/^values[-.]|\.ya?ml$/g, '')]);
}
