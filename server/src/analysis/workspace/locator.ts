import { canonicalUrl, fetchedFolderOf, urlOf, type RemoteLocator } from '../../render/remotes';
import { compareGitUrls } from '../../render/repository-identity';
import type { ProjectIndex } from './project-index';

/** The config may map a chart, or a whole repository of charts, each in a folder of its name. */
export function locatorOf(projects: ProjectIndex, cache: string): RemoteLocator {
  return (remote, namedIn) => {
    const own = projects.projectOf(namedIn);
    // A copy outside the workspace has no config of its own, and may name further remotes.
    const sources = (own.root === namedIn ? projects.configured() : [own]).flatMap(({ grouping }) => grouping.sources);
    const mappedTo = (url: string): string | undefined =>
      sources.find((one) =>
        remote.type === 'git' ? compareGitUrls(one.url, url) === 'same' : canonicalUrl(one.url) === canonicalUrl(url),
      )?.folder;
    const folder =
      mappedTo(urlOf(remote)) ?? (remote.type === 'chart' ? mappedTo(remote.url)?.concat('/', remote.name) : undefined);
    return { folder: folder ?? fetchedFolderOf(cache, remote), isMapped: folder !== undefined };
  };
}
