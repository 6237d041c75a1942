// Decides the order in which a plan is rendered. The order never decides what is left out.
import { getOrCreate } from '../../base/collections';
import { isInside } from '../../base/paths';
import { mayChangePlan } from '../../deploy/declarations';
import type { Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { getSavedFiles, type SavedFiles } from './file-view';
import { listInputPaths } from './jobs';
import { awaitsFirstRender, getRenderEnvironment, listAffectedRenders } from './planned-renders';

/** Whether the config or a deployer, such as an Argo CD Application, says that the render is deployed. */
export function isExplicitlyDeployed({ deployment, configured }: Renderable): boolean {
  return configured !== undefined || deployment?.by !== undefined;
}

/** Whether a chart or an overlay that nothing deploys should wait, because a pending render may yet deploy it. */
export function awaitsDeployers(context: AnalysisContext, renderable: Renderable): boolean {
  const isPending = (other: Renderable): boolean => awaitsFirstRender(context, other);
  if (isExplicitlyDeployed(renderable) || !isPending(renderable) || guessExpectedKinds(context, renderable).deployers)
    return false;
  return listDeployerRenders(context).some(isPending);
}

/** Yields the groups of renders that follow those of the open files. Each group should start before the next. */
export function* groupByUrgency(context: AnalysisContext, open: readonly string[]): Generator<readonly Renderable[]> {
  const deployerRenders = listDeployerRenders(context);
  yield deployerRenders.filter(({ folder }) => open.some((path) => isInside(path, folder)));
  yield deployerRenders.filter(isExplicitlyDeployed);
  yield deployerRenders;
  yield listPolicyRenders(context, open);
}

/** Returns the renders that may produce a deployer, and so change the plan. */
export function listDeployerRenders(context: AnalysisContext): Renderable[] {
  return context.once(findDeployerRenders, undefined);
}

function findDeployerRenders(context: AnalysisContext): Renderable[] {
  return context.workspace.layout.plan.renderables.filter(
    (renderable) => guessExpectedKinds(context, renderable).deployers,
  );
}

/** Returns the renders that may produce a LimitRange or a quota in the environments of some files. */
export function listPolicyRenders(context: AnalysisContext, paths: readonly string[]): Renderable[] {
  return listRendersInEnvironments(context, paths).filter(
    (renderable) => guessExpectedKinds(context, renderable).policy,
  );
}

/** Returns the renders in the environments that some files are deployed to. */
export function listRendersInEnvironments(context: AnalysisContext, paths: readonly string[]): Renderable[] {
  const { layout } = context.workspace;
  const environments = new Set(
    paths.flatMap((path) => [
      ...layout.getPlacements(path).map(({ environment }) => environment),
      ...listAffectedRenders(context, path).flatMap((renderable) => getRenderEnvironment(renderable) ?? []),
    ]),
  );
  return layout.plan.renderables.filter((renderable) => environments.has(getRenderEnvironment(renderable) ?? ''));
}

/** Whether a render may produce deployers, and whether it may produce policy: LimitRanges or ResourceQuotas. */
type ExpectedKinds = Readonly<Record<'deployers' | 'policy', boolean>>;

const POLICY_KIND = /^[-"' ]*kind["']?:\s*["']?(?:ResourceQuota|LimitRange)\b/m;
/** A chart does not render the files in these folders. */
const UNRENDERED_FOLDER = /\/(?:crds|ci|tests)\/[^/]*$/;

/** Guesses what a render will produce from the text of its saved sources, for use while it has no output. */
export function guessExpectedKinds(context: AnalysisContext, renderable: Renderable): ExpectedKinds {
  const { memo } = context.services;
  const search = memo.once(createSearch, getSavedFiles(context));
  return memo.get(renderable, searchSources, { renderable, search, paths: listInputPaths(context, renderable) });
}

interface SearchInputs {
  readonly renderable: Renderable;
  readonly paths: readonly string[];
  readonly search: (path: string) => ExpectedKinds;
}

function searchSources({ renderable, paths, search }: SearchInputs): ExpectedKinds {
  const found = paths
    .filter((path) => !UNRENDERED_FOLDER.test(path) || renderable.sources.files.includes(path))
    .map(search);
  const deployers = renderable.feedsPlan ?? found.some((kinds) => kinds.deployers);
  return { deployers, policy: found.some(({ policy }) => policy) };
}

/** Returns a function that searches each file only once, because many releases share a chart. */
function createSearch({ view }: SavedFiles): SearchInputs['search'] {
  const byPath = new Map<string, ExpectedKinds>();
  return (path) =>
    getOrCreate(byPath, path, () => {
      const text = view.getText(path) ?? '';
      return { deployers: mayChangePlan(text), policy: POLICY_KIND.test(text) };
    });
}
