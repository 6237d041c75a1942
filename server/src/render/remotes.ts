// What lives in other repositories, and where a fetched copy of it is kept.
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { isInside } from '../base/paths';
import { MASK, redact, removeLogin } from '../base/redact';

export interface ChartRemote {
  readonly type: 'chart';
  readonly url: string;
  readonly name: string;
  /** A version, a range, or in an OCI registry also a tag or a digest. */
  readonly version: string;
  /** The version is an exact tag in an OCI registry, even if it looks like a range. */
  readonly isTag?: boolean;
  readonly allowsPlainHttp?: boolean;
}

export type Remote =
  | ChartRemote
  | { readonly type: 'git'; readonly url: string; readonly version: string }
  | { readonly type: 'file'; readonly url: string; readonly version: '' };

/** A fetch writes this file into the copy's folder, so a copy is known to be whole. */
export const FETCHED_MARK = '.fetched';
/** The name that a fetched file has in its folder. */
export const FETCHED_FILE = 'fetched.yaml';

/** Ends a version that pins an OCI artifact, alone or after a tag and `@`. */
export const DIGEST = /\bsha(?:256|384|512):[\da-f]+$/;

const FETCHED_FOLDER = 'sources';

/** Equal for all spellings of one repository: with any scheme or user, in scp's form, and with or without `.git`. */
export function canonicalUrl(url: string): string {
  return removeLogin(url.trim())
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

/** Splits the URL of an OCI artifact into the repository and the name of a chart. */
export function splitOciUrl(text: string): Pick<ChartRemote, 'url' | 'name'> | undefined {
  const [, url, name] = /^(oci:\/\/.*)\/([^/]+)\/?$/.exec(text) ?? [];
  return url === undefined || name === undefined ? undefined : { url, name };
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
  const url = remote.type === 'file' ? removeLogin(remote.url).replace(/^\w+:\/\//, '') : canonicalUrl(urlOf(remote));
  const steps = hashCredentials(url).split('/').filter(Boolean).map(escaped);
  // The tag 1.2 and the range 1.2 are different charts.
  const key = remote.type === 'chart' && remote.isTag && !/^v?\d+\.\d+\.\d/.test(remote.version) ? 'tag' : 'version';
  return [cache, FETCHED_FOLDER, remote.type, ...steps, `${key}=${escaped(remote.version)}`].join('/');
}

/** A query may hold a token, which must not become a folder's name, and may also select the file. */
function hashCredentials(address: string): string {
  const redacted = redact(`://${address}`).slice('://'.length);
  if (redacted === address) return address;
  return `${redacted.replaceAll(MASK, '')}-${bytesToHex(sha256(utf8ToBytes(address))).slice(0, 16)}`;
}

export function isFetchedPath(cache: string, path: string): boolean {
  return isInside(path, `${cache}/${FETCHED_FOLDER}`);
}

/** The folder that holds a remote, for a file that names it: the one that the config gives, or else the cache's. */
export type RemoteLocator = (
  remote: Remote,
  namedIn: string,
) => { readonly folder: string; readonly isMapped: boolean };
