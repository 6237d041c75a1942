import type { Task } from '../../base/task';
import type { RenderId } from '../../kubernetes/objects/origin';
import { addressesOf, type Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { levelOf } from '../diagnostics/diagnose';
import { tracedFindingsOf } from '../diagnostics/located-findings';
import { manifestsOf } from '../workspace/workspace';
import { suppliesSizes } from './feeds';
import { usageOf } from './tracing';

/** The renders that must be made once more with markers: to place the findings in some, and for the hovers of open files. */
export function* rendersToMark(
  context: AnalysisContext,
  renderables: readonly Renderable[],
  open: readonly string[],
): Task<Renderable[]> {
  const { workspace } = context;
  const toMark = new Set<Renderable>();
  const markChain = (id: RenderId | undefined, isLost: boolean): void => {
    const render = id && workspace.renders.get(id);
    if (!render?.isActive) return;
    const { renderable } = render;
    if (isLost || renderable.renderer.requiresMarkers) toMark.add(renderable);
    for (const parent of new Set(addressesOf(renderable).map((address) => address.render))) markChain(parent, isLost);
  };
  for (const { id } of renderables) {
    const render = workspace.renders.get(id);
    if (!render?.isActive) continue;
    if (usageOf(context, render).needsMarkers) markChain(id, false);
    for (const { rule, finding, location } of [...(yield* tracedFindingsOf(context, render)).byFile.values()].flat()) {
      if (finding.latent || levelOf(workspace, location.source.path, rule) === 'off') continue;
      // A render's own markers usually place the finding, which spares the marked runs of its parents.
      markChain(id, !location.exact && (render.marked !== undefined || !render.renderable.renderer.requiresMarkers));
      for (const { origin } of finding.related ?? []) markChain(origin.document.render, false);
    }
  }
  for (const path of open.filter((one) => manifestsOf(workspace.files.get(one)).some(suppliesSizes))) {
    const fed = new Set(workspace.layout.fedBy(path));
    for (const renderable of renderables.filter((one) => fed.has(one))) markChain(renderable.id, false);
  }
  return [...toMark];
}
