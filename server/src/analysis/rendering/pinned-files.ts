// Finds the environments that deploy a file from a tag or a commit, and so do not get an edit to the working tree.
import { compareText, groupBy, uniqueBy } from '../../base/collections';
import { isInside } from '../../base/paths';
import { isNextRevision } from '../../deploy/pinned-deployments';
import type { Deployment } from '../../render/deployment';
import { bindDeployed } from '../../targets/bindings';
import { toCurrentRevision, toWorkingTree, type Pin } from '../../targets/pins';
import type { AnalysisContext } from '../context';
import type { PinnedEnvironment } from '../results';
import { listAffectedRenders } from './planned-renders';

/** Returns the environments that deploy a pinned version of a file, sorted by name. */
export function listPinnedEnvironments(context: AnalysisContext, path: string): PinnedEnvironment[] {
  if (context.workspace.layout.plan.revisionQueries.length === 0) return [];
  const inCommits = context
    .once(listCommitFolders, undefined)
    .filter((folder) => isInside(path, toWorkingTree(folder)))
    .flatMap((folder) => listReaders(context, folder + path.slice(toWorkingTree(folder).length)));
  // A file that is new since the pin, or whose pin is not at hand, is read only by the next revision.
  const readers = [...inCommits, ...listReaders(context, path).filter(isNextRevision)];
  // An edit to the file that holds a deployer or its pin does reach that deployer.
  const reached = new Set(
    listAffectedRenders(context, path).flatMap(({ deployment }) =>
      deployment && !isNextRevision(deployment) ? toDeployerKey(deployment) : [],
    ),
  );
  const pinned = readers.filter((deployment) => deployment.pins?.length && !reached.has(toDeployerKey(deployment)));
  return [...groupBy(pinned, (deployment) => getPinnedEnvironmentName(context, deployment))]
    .map(([name, deployments]) => ({ name, pins: uniqueBy(deployments.flatMap(getPins), (pin) => pin.name) }))
    .sort((left, right) => compareText(left.name, right.name));
}

/** Lists every deployment of a plan, including those that could not be followed. */
export function listDeployments({ workspace: { layout } }: AnalysisContext): Deployment[] {
  const { renderables, placements, gaps } = layout.plan;
  return [
    ...[...renderables, ...gaps].flatMap(({ deployment }) => deployment ?? []),
    ...new Set([...placements.values()].flat()),
  ];
}

/** Returns the name that a deployment's environment has in the report. The config may have changed it. */
export function getPinnedEnvironmentName({ workspace }: AnalysisContext, deployment: Deployment): string {
  const { home, environment } = deployment;
  const [binding] = bindDeployed(home, '', deployment, workspace.projects.getProject(home));
  return toCurrentRevision(binding?.target.name ?? environment);
}

function listCommitFolders(context: AnalysisContext): string[] {
  const pins = listDeployments(context).flatMap(getPins);
  return [...new Set(pins.flatMap(({ commit, folder }) => (commit && folder) ?? []))];
}

function listReaders({ workspace: { layout } }: AnalysisContext, path: string): Deployment[] {
  const renders = layout
    .listRendersWithInput(path)
    .filter((render) => !render.renderer.matchIgnoredFiles?.(render)(path));
  return [
    ...[...renders, ...layout.listRendersDeclaredIn(path)].flatMap(({ deployment }) => deployment ?? []),
    ...layout.getPlacements(path),
  ];
}

function getPins({ pins = [] }: Deployment): readonly Pin[] {
  return pins;
}

function toDeployerKey({ environment, by }: Deployment): string {
  return [toCurrentRevision(environment), by?.kind, by?.name].join('\0');
}
