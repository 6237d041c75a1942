// Divides the labels of each guessed release into the name of its environment and the name of its application.
import { groupBy } from '../../base/collections';
import { getBaseName, getFolder, relativeTo } from '../../base/paths';
import { hasStage, type Label } from './labels';
import type { LayeredRelease } from './layers';

export interface NamedRelease extends LayeredRelease {
  readonly environment: string;
  /** Tells the release from the chart's other releases in the environment. */
  readonly application: string | undefined;
}

export function nameReleases(releases: readonly LayeredRelease[], root: string): NamedRelease[] {
  const named = releases.map((release) => nameRelease(release, root));
  // A folder that is one environment for one chart is that for the other charts with files in it too.
  const namedByFolder = named.filter(({ main }) => main.labels.length > 0 && !main.labels.some(isInFileName));
  const byFolder = new Map(
    [...groupBy(namedByFolder, ({ main }) => main.chart).values()]
      .flatMap((ofChart) => (ofChart.length > 1 ? ofChart : []))
      .map((release) => [getFolder(release.main.path), release]),
  );
  return named.map((release) => {
    const { path, chart, labels } = release.main;
    const neighbour = byFolder.get(getFolder(path));
    return neighbour && neighbour.main.chart !== chart && neighbour.application === undefined
      ? { ...release, environment: neighbour.environment, application: join(labels.filter(isInFileName), '-') }
      : release;
  });
}

/** If no label is recognised as an environment, all of them name it, so that no alternatives are added up. */
function nameRelease(release: LayeredRelease, root: string): NamedRelease {
  const { labels, path } = release.main;
  const recognised = labels.filter(({ isEnvironment }) => isEnvironment);
  const naming = recognised.length > 0 ? recognised : labels;
  const folder = getFolder(path);
  const folderName = hasStage(getBaseName(folder)) && folder !== root ? getBaseName(folder) : relativeTo(root, folder);
  const others = labels.filter((label) => !naming.includes(label));
  return { ...release, environment: join(naming, '/') ?? folderName, application: join(others, '-') };
}

function isInFileName(label: Label): boolean {
  return label.isInFileName;
}

function join(labels: readonly Label[], separator: string): string | undefined {
  return labels.map(({ text }) => text).join(separator) || undefined;
}
