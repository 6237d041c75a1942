// A deployer such as a FluxInstance names the folder from which its whole cluster is synced. That folder represents the
// cluster, even if the deployer is written elsewhere, or is itself deployed from there.
import { groupBy } from '../base/collections';
import type { DeployRoot } from './deploy-root';
import type { Expansion } from './expansion';

/** Returns the cluster folder of each root that leads to one other than its own folder. */
export function findClusterFolders(roots: readonly DeployRoot[], expansion: Expansion): Map<DeployRoot, string> {
  const syncs = roots.flatMap((root) => {
    const found = root.declarations.flatMap(({ address }) => expansion.clusterFolders.get(address) ?? []);
    const own = found.filter(({ environment }) => environment === root.environment).map(({ folder }) => folder);
    const [folder, second] = new Set(own);
    return folder === undefined || second !== undefined || folder === root.folder ? [] : { root, folder };
  });
  const byFolder = groupBy(syncs, ({ folder }) => folder);
  // Several clusters may sync one shared folder, which then represents none of them.
  const representsCluster = ({ root, folder }: (typeof syncs)[number]): boolean =>
    expansion.rootDeployers.has(root.path) || !byFolder.get(folder)?.some((other) => other.root.folder !== root.folder);
  return new Map(syncs.filter(representsCluster).map(({ root, folder }) => [root, folder]));
}
