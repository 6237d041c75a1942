// What lives in other repositories, and where a fetched copy of it is kept.
import { isInside } from '../base/paths';
import { redact, removeLogin } from '../base/redact';

export type Remote =
  | { readonly type: 'chart'; readonly url: string; readonly name: string; readonly version: string }
  | { readonly type: 'git'; readonly url: string; readonly version: string }
  | { readonly type: 'file'; readonly url: string; readonly version: '' };

/** A fetch writes this file into the copy's folder, so a copy is known to be whole. */
export const FETCHED_MARK = '.fetched';
/** The name that a fetched file has in its folder. */
export const FETCHED_FILE = 'fetched.yaml';

const FETCHED_FOLDER = 'sources';

/** Equal for all spellings of one repository: with any scheme or user, in scp's form, and with or without `.git`. */
export function canonicalUrl(url: string): string {
  return url
    .trim()
    .replace(/^(?:[\w.-]+@)?([\w.-]+):(?!\/\/|\d+(?:\/|$))\/?/, '$1/')
    .replace(/^(?:git::)?(?:[\w+.-]+:\/\/)?(?:[^/]*@)?/, '')
    .replace(/^([^/]+):(?:22|80|443)\//, '$1/')
    .replace(/(?:\.git)?\/*$/, '')
    .toLowerCase();
}

/** A chart's address is that of its repository, and then its name. */
export function urlOf(remote: Remote): string {
  return remote.type === 'chart' ? `${remote.url.replace(/\/+$/, '')}/${remote.name}` : remote.url;
}

/** For messages, and so without credentials. */
export function describeRemote(remote: Remote): string {
  const version = remote.version && ` at ${remote.version}`;
  return `${redact(removeLogin(urlOf(remote)))}${version}`;
}

/** No two remotes share a folder, so one repository cannot plant a copy for another. */
export function fetchedFolderOf(cache: string, remote: Remote): string {
  const escaped = (text: string): string =>
    text.replace(/[^\w.-]|^\.|\.$/g, (character) => `%${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
  const url = remote.type === 'file' ? remote.url.replace(/^\w+:\/\/(?:[^/]*@)?/, '') : canonicalUrl(urlOf(remote));
  const steps = url.split('/').filter(Boolean).map(escaped);
  return [cache, FETCHED_FOLDER, remote.type, ...steps, `version=${escaped(remote.version)}`].join('/');
}

export function isFetchedPath(cache: string, path: string): boolean {
  return isInside(path, `${cache}/${FETCHED_FOLDER}`);
}

/** The folder that holds a remote, for a file that names it: the one that the config gives, or else the cache's. */
export type RemoteLocator = (
  remote: Remote,
  namedIn: string,
) => { readonly folder: string; readonly isMapped: boolean };
