import { groupBy } from '../base/collections';
import { nameOf } from '../base/paths';
import { PersistentMap } from '../base/persistent-map';
import type { Project } from '../targets/project';
import type { ChartFile } from './helm/chart';
import { Charts } from './helm/charts';
import { helm } from './helm/renderer';
import { Builds } from './kustomize/builds';
import type { Kustomization } from './kustomize/kustomization';
import type { PluginConfig } from './kustomize/plugin-configs';
import { kustomize } from './kustomize/renderer';
import type { RemoteLocator } from './remotes';
import type { Renderer } from './renderer';

const RENDERERS: readonly Renderer[] = [kustomize, helm];

/** All the kustomizations and charts that are in view. */
export interface Catalog {
  readonly builds: Builds;
  readonly charts: Charts;
  /** The configurations of Kustomize's built-in plugins, by path. */
  readonly plugins: PersistentMap<readonly PluginConfig[]>;
}

export function rendererOfEntry(path: string): Renderer | undefined {
  const name = nameOf(path);
  return RENDERERS.find(({ entryNames }) => entryNames.includes(name));
}

/** `summaries` are by path, in order. */
export function catalogOf(
  summaries: readonly (readonly [path: string, summary: unknown])[],
  projects: readonly Project[],
  locate: RemoteLocator,
  plugins: Catalog['plugins'] = PersistentMap.empty(),
  links: PersistentMap<string> = PersistentMap.empty(),
): Catalog {
  const byRenderer = groupBy(summaries, ([path]) => rendererOfEntry(path));
  const of = <Summary>(renderer: Renderer): Map<string, Summary> =>
    new Map(byRenderer.get(renderer)) as Map<string, Summary>;
  return {
    builds: new Builds([...of<Kustomization>(kustomize).values()], plugins, links, locate),
    charts: new Charts(of<ChartFile>(helm), projects, locate),
    plugins,
  };
}
