// Remote charts, repositories and files: how their URLs compare, and where a fetched copy is kept.
import { isInside } from '../base/paths';
import { MASK, redact, removeLogin } from '../base/redact';
import { hashText } from '../base/sha256';
import { isPinnedPath } from '../targets/pins';

export interface ChartRemote {
  readonly type: 'chart';
  readonly url: string;
  readonly name: string;
  /** A version, a range, or in an OCI registry also a tag or a digest. */
  readonly version: string;
  /** The version is an exact tag in an OCI registry, even if it looks like a range. */
  readonly isTag?: boolean;
  /** The name is that of a packaged chart, which is downloaded without a repository's index. */
  readonly isArchive?: boolean;
  readonly allowsPlainHttp?: boolean;
}

export type Remote =
  | ChartRemote
  | { readonly type: 'git'; readonly url: string; readonly version: string }
  | { readonly type: 'file'; readonly url: string; readonly version: '' };

/** A fetch writes this file into the copy's folder, to show that the copy is complete. */
export const FETCHED_MARK = '.fetched';
/** The name that a fetched file has in its folder. */
export const FETCHED_FILE = 'fetched.yaml';

/** Matches the digest that pins an OCI artifact, either alone or after a tag and `@`. */
export const DIGEST = /\bsha(?:256|384|512):[\da-f]+$/;

const FETCHED_FOLDER = 'sources';

/** Returns the same text for every spelling of a URL: with any scheme or user, in scp form, with or without `.git`. */
export function toCanonicalUrl(url: string): string {
  // The scp form `git@host:path` becomes `host/path`.
  const withoutScpForm = removeLogin(url.trim()).replace(/^(?:[\w.-]+@)?([\w.-]+):(?!\/\/|\d+(?:\/|$))\/?/, '$1/');
  const withoutSchemeAndUser = withoutScpForm.replace(/^(?:git::)?(?:[\w+.-]+:\/\/)?(?:[^/]*@)?/, '');
  const withoutDefaultPort = withoutSchemeAndUser.replace(/^([^/]+):(?:22|80|443)(?=\/|$)/, '$1');
  return withoutDefaultPort.replace(/(?:\.git)?\/*$/, '').toLowerCase();
}

/** The URL of a chart is that of its repository, followed by the chart's name. */
export function getRemoteUrl(remote: Remote): string {
  return remote.type === 'chart' ? `${remote.url.replace(/\/+$/, '')}/${remote.name}` : remote.url;
}

/** Splits the URL of an OCI artifact into the repository and the name of a chart. */
export function splitOciUrl(text: string): Pick<ChartRemote, 'url' | 'name'> | undefined {
  const [, url, name] = /^(oci:\/\/.*)\/([^/]+)\/?$/.exec(text) ?? [];
  return url === undefined || name === undefined ? undefined : { url, name };
}

/** Returns the URL and the version for a message, with any credentials masked. */
export function describeRemote(remote: Remote): string {
  const version = remote.version && ` at ${remote.version}`;
  return `${redact(removeLogin(getRemoteUrl(remote)))}${version}`;
}

/** Returns a remote's folder in the cache. The URL is escaped, so that a fetch cannot overwrite another remote. */
export function getFetchedFolder(cache: string, remote: Remote): string {
  const escapeSegment = (text: string): string =>
    text.replace(/[^\w.-]|^\.|\.$/g, (character) => `%${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
  const url =
    remote.type === 'file' ? removeLogin(remote.url).replace(/^\w+:\/\//, '') : toCanonicalUrl(getRemoteUrl(remote));
  const segments = hashCredentials(url).split('/').filter(Boolean).map(escapeSegment);
  // The OCI tag 1.2 and the version range 1.2 can select different charts, so they need separate folders.
  const isAmbiguousTag = remote.type === 'chart' && remote.isTag && !/^v?\d+\.\d+\.\d/.test(remote.version);
  const key = isAmbiguousTag ? 'tag' : 'version';
  return [cache, FETCHED_FOLDER, remote.type, ...segments, `${key}=${escapeSegment(remote.version)}`].join('/');
}

/**
 * Removes credentials, such as a token in the query string, so that they do not appear in a folder name. A hash of the
 * original address is appended, because addresses that differ only in the removed text may serve different files.
 */
function hashCredentials(address: string): string {
  const redacted = redact(`://${address}`).slice('://'.length);
  if (redacted === address) return address;
  return `${redacted.replaceAll(MASK, '')}-${hashText(address).slice(0, 16)}`;
}

/** Whether a path is in a fetched copy or in a pinned commit. The user can edit neither. */
export function isFetchedPath(cache: string, path: string): boolean {
  return isInside(path, `${cache}/${FETCHED_FOLDER}`) || isPinnedPath(path);
}

/** Returns the folder of a remote that file `namedIn` refers to: its local copy in the config, or its cache folder. */
export type RemoteLocator = (remote: Remote, namedIn: string) => Readonly<{ folder: string; isMapped: boolean }>;

interface GitAddress {
  readonly isHttp: boolean;
  readonly host: string;
  readonly port: string;
  readonly path: string;
}

/** Rewrites of `host/path` that make a repository's SSH and HTTPS addresses equal on well-known git hosts. */
const HOSTING_REWRITES: readonly (readonly [RegExp, string])[] = [
  // Azure DevOps
  [/^(?:ssh\.dev\.azure\.com|vs-ssh\.visualstudio\.com)\/v3\/([^/]+\/[^/]+)\//, 'dev.azure.com/$1/_git/'],
  [/^([^./]+)\.visualstudio\.com\/(?:defaultcollection\/)?/, 'dev.azure.com/$1/'],
  [/^(dev\.azure\.com\/[^/]+)\/_git\/([^/]+)$/, '$1/$2/_git/$2'],
  // A separate host for SSH, as GitHub, GitLab and Bitbucket have for port 443
  [/^(?:(?:alt)?ssh[.-]|www\.)(?=[^/]*\.)/, ''],
  [/^([^./]+)-ssh\./, '$1.'],
];
/** Matches a prefix that only HTTP paths have: Bitbucket Server's `scm`, Gerrit's `a`, or a server's own folder. */
const HTTP_PATH_PREFIX = /^(?:(?:[^/]+\/)?scm|a|git|gitlab|gitea|forgejo)\//;

/** Finds a remote's local copy in the config. A copy of a whole chart repository has a subfolder for each chart. */
export function findLocalCopy(remote: Remote, copies: readonly { url: string; folder: string }[]): string | undefined {
  const findFolder = (url: string): string | undefined =>
    copies.find((copy) =>
      remote.type === 'git'
        ? compareGitUrls(copy.url, url) === 'same'
        : toCanonicalUrl(copy.url) === toCanonicalUrl(url),
    )?.folder;
  const folder = findFolder(getRemoteUrl(remote));
  return folder ?? (remote.type === 'chart' ? findFolder(remote.url)?.concat('/', remote.name) : undefined);
}

/**
 * Decides whether two URLs lead to one git repository. Servers often use another port, host or path for SSH than for
 * HTTPS. The answer is `likely` if the paths agree and the hosts could be two names of one server.
 */
export function compareGitUrls(leftUrl: string, rightUrl: string): 'same' | 'likely' | 'different' {
  if (toCanonicalUrl(leftUrl) === toCanonicalUrl(rightUrl)) return 'same';
  const [left, right] = [parseGitAddress(leftUrl), parseGitAddress(rightUrl)];
  if (left.isHttp && right.isHttp)
    return left.host === right.host && left.port === right.port && left.path === right.path ? 'same' : 'different';
  // At least one URL is not HTTP, and is treated as SSH. The other may use either protocol.
  const [ssh, counterpart] = left.isHttp ? [right, left] : [left, right];
  const paths = [counterpart.path, ...(counterpart.isHttp ? [counterpart.path.replace(HTTP_PATH_PREFIX, '')] : [])];
  if (ssh.path === '' || !paths.includes(ssh.path)) return 'different';
  if (ssh.host === counterpart.host) return 'same';
  const isAlias = [ssh, counterpart].some(({ isHttp, host }) => !isHttp && isSshAlias(host));
  return isAlias || getDomain(ssh.host) === getDomain(counterpart.host) ? 'likely' : 'different';
}

function parseGitAddress(url: string): GitAddress {
  const [, host = '', port = '', path = ''] = /^([^/]*?)(?::(\d+))?(?:\/(.*))?$/.exec(toCanonicalUrl(url)) ?? [];
  const address = HOSTING_REWRITES.reduce(
    (text, [pattern, replacement]) => text.replace(pattern, replacement),
    `${host}/${path}`,
  );
  const [commonHost = '', ...segments] = address.split('/');
  const isHttp = /^(?:git::)?https?:/i.test(url.trim());
  return { isHttp, host: commonHost, port, path: segments.join('/') };
}

/** Whether a host looks like an alias from the user's SSH config, such as `work` or `github.com-work`. */
function isSshAlias(host: string): boolean {
  return /^[\w-]+$|\.[a-z]+-[\w-]+$/.test(host);
}

function getDomain(host: string): string {
  return /^[\d.]+$/.test(host) ? host : host.split('.').slice(-2).join('.');
}
