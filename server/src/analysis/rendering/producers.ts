// A render that makes deployers may lead to a file, and nothing says so until it is made.
import { nameOf } from '../../base/paths';
import type { Renderable } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { savedFilesOf } from './file-view';
import { inputPathsOf } from './jobs';
import { prospectsOf } from './prospects';
import { environmentOf, rendersLeadingTo } from './wanted';

/** For more files than this, every producer is taken to matter. */
const FEW_FILES = 12;

/** Something says that it is deployed. */
export function isWritten({ deployment, configured }: Renderable): boolean {
  return configured !== undefined || deployment?.by !== undefined;
}

/**
 * The producers that may lead to some files, in the order in which to try them: those that are deployed, those of an
 * environment that a path names, those that may deploy the rest, and the rest.
 */
export function producersFor(context: AnalysisContext, paths: readonly string[]): Renderable[][] {
  const { files, layout } = context.workspace;
  const relevant = paths.filter((path) => files.get(path)?.source.manifests.length ?? layout.withInput(path).length);
  const all = relevant.length > 0 ? [...layout.renderables.values()].filter((one) => isProducer(context, one)) : [];
  if (all.length === 0) return [];
  const isFew = relevant.length <= FEW_FILES;
  const tests = isFew ? relevant.map((path) => mayLeadTo(context, path)) : [() => true];
  const producers = all.filter((one) => tests.some((test) => test(one)));
  const named = producers.filter(
    (one) => isFew && relevant.some((path) => isNamedIn(context, path, environmentOf(one))),
  );
  return [producers.filter(isWritten), named, producers.filter((one) => prospectsOf(context, one).roots), producers];
}

function isProducer(context: AnalysisContext, renderable: Renderable): boolean {
  return prospectsOf(context, renderable).deployers || maySupplyValues(context, renderable);
}

function maySupplyValues({ workspace: { layout } }: AnalysisContext, { deployment }: Renderable): boolean {
  return deployment?.by?.kind === 'Kustomization' && layout.plan.lackingStores.includes(deployment.environment);
}

function mayLeadTo(context: AnalysisContext, path: string): (producer: Renderable) => boolean {
  const { workspace } = context;
  const { layout, files, projects } = workspace;
  const leading = rendersLeadingTo(workspace, path);
  // A file that is named for an environment, and is deployed there, is taken to be for that one alone.
  const isForOne = [
    ...layout.placementsOf(path).map(({ environment }) => environment),
    ...leading.filter((one) => isWritten(one) || isProducer(context, one)).map(environmentOf),
  ].some((environment) => isNamedIn(context, path, environment));
  // A build of mere releases matters to a chart that it names, to a chart's policy, and to a quota that governs them.
  const charts = layout.catalog.charts.renderables
    .filter(
      (chart) =>
        chart.sources.folders.some((folder) => path.startsWith(`${folder}/`)) || prospectsOf(context, chart).policy,
    )
    .map(({ folder }) => folder);
  const names = [...charts.map(nameOf), ...(layout.roleOf(path) === 'values' ? [nameOf(path)] : [])];
  const concernsAll =
    files.get(path)?.source.text.includes('ResourceQuota') === true ||
    projects.projectOf(path).grouping.sources.some(({ folder }) => charts.some((chart) => chart.startsWith(folder)));
  const { textOf } = savedFilesOf(context).view;
  const namesAny = (producer: Renderable): boolean =>
    inputPathsOf(context, producer).some((input) => names.some((name) => textOf(input)?.includes(name)));
  return (producer) => {
    if (leading.includes(producer)) return true;
    const environment = environmentOf(producer);
    if (isForOne && environment !== undefined && !isNamedIn(context, path, environment)) return false;
    return (
      concernsAll || prospectsOf(context, producer).roots || maySupplyValues(context, producer) || namesAny(producer)
    );
  };
}

/** As a folder, or as the end of the file's name. */
function isNamedIn(
  { workspace: { projects } }: AnalysisContext,
  path: string,
  environment: string | undefined,
): boolean {
  const inProject = path.slice(projects.projectOf(path).root.length);
  return (
    environment !== undefined &&
    ['/', '-', '.'].some((before) => ['/', '.y'].some((after) => inProject.includes(before + environment + after)))
  );
}
