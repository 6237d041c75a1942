// Finds the values files that a change takes out of an assumed release, for example by adding keys that the chart
// lacks. Their workloads would otherwise look as if they had been removed, or had shrunk to the chart's defaults.
import { uniqueBy } from '../../base/collections';
import { relativeTo } from '../../base/paths';
import { describeUnclaimed, getSearchedText, locateInFile } from '../accounting/unclaimed';
import type { NotCompared } from '../change-model';
import { isExplicitlyDeployed } from '../rendering/order';
import type { Sides } from './moves';

export function findLostGuesses({ before, after }: Sides): NotCompared[] {
  const { layout, projects, inputs } = after.workspace;
  const { renderables, fittingCharts } = before.workspace.layout.plan;
  const lost = renderables.flatMap(({ deployment, sources, file: entryFile, folder }) => {
    if (deployment?.guessedFrom === undefined || deployment.notDeployed) return [];
    // A chart that is gone, or that a deployer has taken over, is compared like any other change of targets.
    const ofChart = layout.listRendersWithSource(entryFile).filter((reader) => reader.folder === folder);
    if (inputs.disk.get(entryFile) === undefined || ofChart.some((reader) => reader.deployment?.by)) return [];
    const isStillRead = (path: string): boolean =>
      layout
        .listRendersWithSource(path)
        .some(
          (reader) => reader.sources.files.includes(path) && (reader.folder === folder || isExplicitlyDeployed(reader)),
        );
    const paths = sources.files.filter(
      (path) => path in fittingCharts && getSearchedText(after.workspace, path) && !isStillRead(path),
    );
    return paths.map((path) => ({ path, chart: relativeTo(projects.getProject(path).root, folder) }));
  });
  return uniqueBy(lost, ({ path }) => path).map(({ path, chart }) => ({
    ...describeUnclaimed(after, locateInFile(after, path, { start: 0, end: 0 }), 'it'),
    reason: `the file was assumed to be deployed with the chart in ${chart}, but that assumption no longer applies after this change`,
    side: 'after',
    sizes: [],
    isBlocking: true,
  }));
}
