// Whether two URLs lead to one git repository. Servers often use another port, host or path for SSH than for HTTPS.
import { canonicalUrl, urlOf, type Remote } from './remotes';

/** `likely` is a guess: the paths agree, and the hosts could be two names of one server. */
export type UrlMatch = 'same' | 'likely' | 'different';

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
