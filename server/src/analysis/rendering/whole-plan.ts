import { homeOf, type Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';

/**
 * Whether the workspace is still being indexed, or some target is still waiting for its first render. Any render may
 * produce a deployer, so until then it is not known which environments use a file.
 */
export function isPlanPending(context: AnalysisContext): boolean {
  return context.once(hasPendingRender, undefined);
}

function hasPendingRender(context: AnalysisContext): boolean {
  const { inputs, layout } = context.workspace;
  if (inputs.rendering !== 'on') return false;
  return inputs.isPartlyRead || layout.plan.renderables.some((renderable) => awaitsFirstRender(context, renderable));
}

/** Whether a render has no result yet and will get one. Nothing is rendered from a file that has never been saved. */
export function awaitsFirstRender({ workspace: { inputs } }: AnalysisContext, renderable: Renderable): boolean {
  return !inputs.renders.get(renderable.id) && inputs.disk.get(homeOf(renderable)) !== undefined;
}
