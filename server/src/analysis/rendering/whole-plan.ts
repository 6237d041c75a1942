import { homeOf } from '../../render/renderer';
import type { AnalysisContext } from '../context';

/**
 * Whether the workspace is still being indexed, or some target is still waiting for its first render. Any render may
 * produce a deployer, so until then it is not known which environments use a file.
 */
export function isPlanPending(context: AnalysisContext): boolean {
  return context.once(hasPendingRender, undefined);
}

function hasPendingRender({ workspace: { inputs, layout } }: AnalysisContext): boolean {
  if (inputs.rendering !== 'on') return false;
  return (
    inputs.isPartlyRead ||
    layout.plan.renderables.some((one) => !inputs.renders.get(one.id) && inputs.disk.get(homeOf(one)) !== undefined)
  );
}
