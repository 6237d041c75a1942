import { canonicalUrl, fetchedFolderOf, urlOf, type RemoteLocator } from '../../render/remotes';
import type { ProjectIndex } from './project-index';

/** The config may map a chart, or a whole repository of charts, each in a folder of its name. */
export function locatorOf(projects: ProjectIndex, cache: string): RemoteLocator {
  return (remote, namedIn) => {
    const { sources } = projects.projectOf(namedIn).grouping;
    const mappedTo = (url: string): string | undefined =>
      sources.find((one) => canonicalUrl(one.url) === canonicalUrl(url))?.folder;
    const folder =
      mappedTo(urlOf(remote)) ?? (remote.type === 'chart' ? mappedTo(remote.url)?.concat('/', remote.name) : undefined);
    return { folder: folder ?? fetchedFolderOf(cache, remote), isMapped: folder !== undefined };
  };
}
