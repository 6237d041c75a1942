import { fetchedFolderOf, type RemoteLocator } from '../../render/remotes';
import { findLocalCopy } from '../../render/repository-identity';
import type { ProjectIndex } from './project-index';

/** Returns a function that finds the folder of a remote: its local copy in the config, or else its place in `cache`. */
export function locatorOf(projects: ProjectIndex, cache: string): RemoteLocator {
  return (remote, namedIn) => {
    const own = projects.projectOf(namedIn);
    // A copy outside the workspace has no config of its own, and may name further remotes.
    const sources = (own.root === namedIn ? projects.configured() : [own]).flatMap(({ grouping }) => grouping.sources);
    const folder = findLocalCopy(remote, sources);
    return { folder: folder ?? fetchedFolderOf(cache, remote), isMapped: folder !== undefined };
  };
}
