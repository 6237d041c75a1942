// Decides the order in which a plan is rendered. The order never decides what is left out.
import { isInside } from '../../base/paths';
import type { Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { prospectsOf } from './prospects';
import { environmentOf, rendersLeadingTo } from './wanted';
import { awaitsFirstRender } from './whole-plan';

/** Whether the config or a deployer says that the render is deployed. */
export function isWritten({ deployment, configured }: Renderable): boolean {
  return configured !== undefined || deployment?.by !== undefined;
}

/**
 * Whether a render should wait for the renders that may produce deployers. That is the case for a chart or an overlay
 * that nothing is known to deploy, because one of those deployers may deploy it with other values.
 */
export function awaitsDeployers(context: AnalysisContext, renderable: Renderable): boolean {
  const isPending = (other: Renderable): boolean => awaitsFirstRender(context, other);
  if (isWritten(renderable) || !isPending(renderable) || prospectsOf(context, renderable).deployers) return false;
  return listPlanChangers(context).some(isPending);
}

/** Yields the groups of renders that follow those of the open files. Each group should start before the next. */
export function* groupByUrgency(context: AnalysisContext, open: readonly string[]): Generator<readonly Renderable[]> {
  const changers = listPlanChangers(context);
  yield changers.filter(({ folder }) => open.some((path) => isInside(path, folder)));
  yield changers.filter(isWritten);
  yield changers;
  yield listPolicyRenders(context, open);
}

/** Returns the renders that may produce a deployer, and so change the plan. */
export function listPlanChangers(context: AnalysisContext): Renderable[] {
  return context.once(findPlanChangers, undefined);
}

function findPlanChangers(context: AnalysisContext): Renderable[] {
  return context.workspace.layout.plan.renderables.filter((renderable) => prospectsOf(context, renderable).deployers);
}

/** Returns the renders that may produce a LimitRange or a quota in the environments of some files. */
export function listPolicyRenders(context: AnalysisContext, paths: readonly string[]): Renderable[] {
  return listRendersInEnvironments(context, paths).filter((renderable) => prospectsOf(context, renderable).policy);
}

/** Returns the renders in the environments that some files are deployed to. */
export function listRendersInEnvironments(context: AnalysisContext, paths: readonly string[]): Renderable[] {
  const { layout } = context.workspace;
  const environments = new Set(
    paths.flatMap((path) => [
      ...layout.placementsOf(path).map(({ environment }) => environment),
      ...rendersLeadingTo(context, path).flatMap((renderable) => environmentOf(renderable) ?? []),
    ]),
  );
  return layout.plan.renderables.filter((renderable) => environments.has(environmentOf(renderable) ?? ''));
}
