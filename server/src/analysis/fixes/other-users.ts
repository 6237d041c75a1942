// Finds the users of a place in a source that the rendered fields do not show.
import { startsWith } from '../../base/collections';
import type { Task } from '../../base/task';
import { isSameOrigin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import type { Deployment } from '../../render/deployment';
import type { AnalysisContext } from '../context';
import { getRenderEnvironment, isPlanPending, listAffectedRenders } from '../rendering/planned-renders';
import { listValueFlows } from '../rendering/value-flows';
import { areAllActive, findManifest } from '../workspace/workspace';
import { listLinkedCopies } from './reached-fields';
import type { EditSite } from './sharing-checks';

/** Returns whether a release or another render that reads a place has no output, or may not even be planned yet. */
export function mayHaveUnrenderedUsers(context: AnalysisContext, site: EditSite): boolean {
  const { workspace } = context;
  const isFullyRendered = ({ file }: Manifest): boolean =>
    listAffectedRenders(context, file).every((render) => render.mayFail === true || areAllActive(workspace, [render]));
  const index = findManifest(workspace, site.source)?.index;
  return (
    isPlanPending(context) ||
    !listLinkedCopies(context, site.source).every(isFullyRendered) ||
    workspace.layout.plan.gaps.some(({ deployment }) => mayTakeValue(deployment, site, index))
  );
}

/** Returns whether another environment is given the value at a place too, even if it overrides that value. */
export function* isGivenToOtherEnvironment(
  context: AnalysisContext,
  { source, origin, field }: EditSite,
): Task<boolean> {
  const environment = getRenderEnvironment(field.render.renderable);
  return (yield* listValueFlows(context, source)).some((flow) => {
    const renderable =
      flow.field.document.render && context.workspace.layout.renderables.get(flow.field.document.render);
    return isSameOrigin(flow.place, origin) && renderable && getRenderEnvironment(renderable) !== environment;
  });
}

/** `deployment` is not counted. `index` is the position of the site's document in its file. */
function mayTakeValue(deployment: Deployment, { source, origin, field }: EditSite, index: number | undefined): boolean {
  const { by, environment, takesFrom = [], unfetchedValues, namedPaths = [] } = deployment;
  const { file } = source;
  if (takesFrom.some((at) => at.file === file && !at.render && at.index === index && startsWith(origin.path, at.path)))
    return true;
  if (unfetchedValues) return unfetchedValues.values.some((values) => 'file' in values && values.file === file);
  // Only the files are known. The deployer's own file and those of this environment hold the values of many releases.
  return (
    namedPaths.includes(file) &&
    by?.address.file !== file &&
    environment !== getRenderEnvironment(field.render.renderable)
  );
}
