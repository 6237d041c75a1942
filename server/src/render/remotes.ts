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

/** `likely` is a guess: the paths agree, and the hosts could be two names of one server. */
type UrlMatch = 'same' | 'likely' | 'different';

interface GitAddress {
  readonly isHttp: boolean;
  readonly host: string;
  readonly port: string;
  readonly path: string;
}

/** Rewrites of `host/path` that give each service's addresses one form. */
const SERVICE_FORMS: readonly (readonly [RegExp, string])[] = [
  // Azure DevOps
  [/^(?:ssh\.dev\.azure\.com|vs-ssh\.visualstudio\.com)\/v3\/([^/]+\/[^/]+)\//, 'dev.azure.com/$1/_git/'],
  [/^([^./]+)\.visualstudio\.com\/(?:defaultcollection\/)?/, 'dev.azure.com/$1/'],
  [/^(dev\.azure\.com\/[^/]+)\/_git\/([^/]+)$/, '$1/$2/_git/$2'],
  // A separate host for SSH, as GitHub, GitLab and Bitbucket have for port 443
  [/^(?:(?:alt)?ssh[.-]|www\.)(?=[^/]*\.)/, ''],
  [/^([^./]+)-ssh\./, '$1.'],
];
/** What only the HTTP path has: Bitbucket Server's `scm`, Gerrit's `a`, or the folder that a server is installed in. */
const HTTP_PATH_PREFIX = /^(?:(?:[^/]+\/)?scm|a|git|gitlab|gitea|forgejo)\//;

/** Finds the local copy that the config gives for a remote. A repository of charts has each in a folder of its name. */
export function findLocalCopy(remote: Remote, copies: readonly { url: string; folder: string }[]): string | undefined {
  const findFolder = (url: string): string | undefined =>
    copies.find((copy) =>
      remote.type === 'git' ? compareGitUrls(copy.url, url) === 'same' : canonicalUrl(copy.url) === canonicalUrl(url),
    )?.folder;
  return (
    findFolder(urlOf(remote)) ??
    (remote.type === 'chart' ? findFolder(remote.url)?.concat('/', remote.name) : undefined)
  );
}

export function compareGitUrls(leftUrl: string, rightUrl: string): UrlMatch {
  if (canonicalUrl(leftUrl) === canonicalUrl(rightUrl)) return 'same';
  const [left, right] = [parseGitAddress(leftUrl), parseGitAddress(rightUrl)];
  if (left.isHttp && right.isHttp)
    return left.host === right.host && left.port === right.port && left.path === right.path ? 'same' : 'different';
  const [ssh, other] = left.isHttp ? [right, left] : [left, right];
  const paths = other.isHttp ? [other.path, other.path.replace(HTTP_PATH_PREFIX, '')] : [other.path];
  if (ssh.path === '' || !paths.includes(ssh.path)) return 'different';
  if (ssh.host === other.host) return 'same';
  const isAlias = [ssh, other].some(({ isHttp, host }) => !isHttp && isSshAlias(host));
  return isAlias || getDomain(ssh.host) === getDomain(other.host) ? 'likely' : 'different';
}

function parseGitAddress(url: string): GitAddress {
  const [, host = '', port = '', path = ''] = /^([^/]*?)(?::(\d+))?(?:\/(.*))?$/.exec(canonicalUrl(url)) ?? [];
  const address = SERVICE_FORMS.reduce((text, [form, common]) => text.replace(form, common), `${host}/${path}`);
  const [commonHost = '', ...steps] = address.split('/');
  const isHttp = /^(?:git::)?https?:/i.test(url.trim());
  return { isHttp, host: commonHost, port, path: steps.join('/') };
}

/** A name from the user's SSH config, such as `work` or `github.com-work`. */
function isSshAlias(host: string): boolean {
  return /^[\w-]+$|\.[a-z]+-[\w-]+$/.test(host);
}

function getDomain(host: string): string {
  return /^[\d.]+$/.test(host) ? host : host.split('.').slice(-2).join('.');
}
