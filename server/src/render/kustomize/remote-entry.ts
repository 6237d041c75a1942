import type { Remote } from '../remotes';

/** An entry of a kustomization that is in another repository, as kustomize reads it. */
export function remoteOfEntry(entry: string, mustBeFile = false): { remote: Remote; path: string } {
  const [address = '', query = ''] = entry.replace(/^git::/i, '').split('?');
  const looksLikeFile =
    /^https?:\/\/(?!.*\/\/).*\.(?:ya?ml|json)$/i.test(address) && !/[?&](?:ref|version)=/.test(entry);
  if (looksLikeFile || (mustBeFile && /^https?:/i.test(entry)))
    return { remote: { type: 'file', url: entry, version: '' }, path: '' };
  const [, host = '', rest = ''] = /^([\w+.-]+:\/\/[^/]*\/|[^/:]+[:/])(.*)$/.exec(address) ?? [];
  // The repository ends at a double slash or at .git, and otherwise after its owner and its name.
  const [, repository = rest, path = ''] =
    [/^(.*?_git\/[^/]+)\/*(.*)$/, /^(.*?)\/\/(.*)$/, /^(.*?\.git)(?:\/(.*))?$/, /^([^/]+\/[^/]+)\/(.*)$/]
      .map((pattern) => pattern.exec(rest))
      .find(Boolean) ?? [];
  const url = /:\/\/|@/.test(host) ? host + repository : `https://${host.slice(0, -1)}/${repository}`;
  const version = /(?:^|&)(?:ref|version)=([^&]*)/.exec(query)?.[1]?.replace(/%2f/gi, '/') ?? '';
  return { remote: { type: 'git', url, version }, path };
}
