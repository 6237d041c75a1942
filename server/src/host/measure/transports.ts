// The two ways to reach Prometheus: at a URL that the user gave, or through the API server's proxy to a Service.
import { listSecretsInHeader, listSecretsInUrl, redactSecrets } from '../../base/redact';
import { Data } from '../../render/data';
import { ClusterError, type Kubectl } from '../cluster/kubectl';
import { describeErrorCode } from '../error-codes';
import { PrometheusError, type Transport } from './prometheus-client';

const HEADER = /^([\w-]+): *([\x20-\x7E]+)$/;
const BETWEEN_HEADERS = /\r?\n|; *(?=[\w-]+: )/;
/** Only the start of a response is ever quoted, so the rest need not be redacted. */
const LONGEST_REDACTED_TEXT = 4000;

/** The labels that common Helm charts give a Prometheus Service, the most likely first. */
const KNOWN_SERVICES: readonly Readonly<Record<string, string>>[] = [
  { app: 'kube-prometheus-stack-prometheus' },
  { app: 'prometheus', component: 'server' },
  { 'app.kubernetes.io/name': 'prometheus', 'app.kubernetes.io/component': 'server' },
  { 'app.kubernetes.io/name': 'prometheus', 'app.kubernetes.io/component': 'prometheus' },
  ...['prometheus-server', 'prometheus-operator-prometheus', 'rancher-monitoring-prometheus'].map((app) => ({ app })),
  ...['prometheus-prometheus', 'stack-prometheus'].map((app) => ({ app })),
  { 'operated-prometheus': 'true' },
  { 'app.kubernetes.io/name': 'thanos-query' },
  { 'app.kubernetes.io/name': 'thanos', 'app.kubernetes.io/component': 'query' },
  { 'app.kubernetes.io/name': 'vmsingle' },
  { 'app.kubernetes.io/name': 'victoria-metrics-single' },
];

/** The query is an argument of kubectl, and Windows limits a whole command line to 32,767 characters. */
const LONGEST_PATH = 30_000;

/** kubectl does not print the status or the body of a failed response, so the status is inferred from its message. */
const STATUSES: readonly (readonly [RegExp, number])[] = [
  [/\(Forbidden\)|\(Unauthorized\)|must be logged in/, 403],
  [/request is invalid|\(Invalid\)|\(RequestEntityTooLarge\)|status code (?:414|431)/, 422],
  [/\(Timeout\)|\(ServiceUnavailable\): the server is currently unable/, 504],
];

export interface UrlOptions {
  /** A bearer token, or headers, each on a line of its own or after a semicolon. */
  readonly credentials: string;
  readonly timeoutSeconds: number;
  readonly signal?: AbortSignal | undefined;
}

/** Returns the URL without its query string, which may contain an API key. */
export function describeUrl(text: string): string {
  const { origin, pathname } = parseUrl(text);
  return origin + pathname.replace(/\/+$/, '');
}

/** Only the given URL gets the credentials, so no redirect is followed. */
export function createUrlTransport(text: string, { credentials, timeoutSeconds, signal }: UrlOptions): Transport {
  const [name, urlParameters, headers] = [describeUrl(text), parseUrl(text).searchParams, parseHeaders(credentials)];
  const secrets = [...[...headers.values()].flatMap(listSecretsInHeader), ...listSecretsInUrl(text)];
  // With this variable set, Node would accept any certificate.
  delete process.env.NODE_TLS_REJECT_UNAUTHORIZED;
  return {
    name,
    withoutSecrets: (responseText) => redactSecrets(responseText.slice(0, LONGEST_REDACTED_TEXT), secrets),
    async send(path, parameters) {
      const isPost = !path.includes('/label/');
      const query = new URLSearchParams([...urlParameters, ...(isPost ? [] : parameters)]);
      const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
      try {
        const response = await fetch(`${name}/${path}${query.size > 0 ? '?' : ''}${query.toString()}`, {
          ...(isPost && { method: 'POST', body: parameters }),
          headers,
          redirect: 'manual',
          signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
        });
        return { status: response.status, body: await response.text() };
      } catch (error) {
        const message = timeout.aborted
          ? `The request to ${name} timed out after ${timeoutSeconds} s.`
          : describeFetchError(name, error);
        throw new PrometheusError('connection', message);
      }
    },
  };
}

function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new ClusterError('The Prometheus URL must start with http:// or https://.');
  if (url.username || url.password)
    throw new ClusterError(
      'The Prometheus URL must not contain a user name or password. Provide the credentials in an Authorization header instead.',
    );
  return url;
}

/** A token that contains a space already names its scheme, such as Basic. */
export function toAuthorizationHeader(token: string): string {
  return `Authorization: ${token.includes(' ') ? '' : 'Bearer '}${token}`;
}

/** The error does not quote the credentials. */
function parseHeaders(credentials: string): Headers {
  const lines = credentials.split(BETWEEN_HEADERS).flatMap((line) => line.trim() || []);
  const fields = lines.map((line): [string, string] => {
    const isHeader = /^[\w-]+:/.test(line);
    const [, name, value] = HEADER.exec(isHeader ? line : toAuthorizationHeader(line)) ?? [];
    if (name && value) return [name, value];
    throw new ClusterError(
      'The token or header for Prometheus is empty, or contains a character that HTTP does not allow.',
    );
  });
  return new Headers(fields);
}

function describeFetchError(name: string, error: unknown): string {
  const { code = '', message = '' } = ((error as Error).cause ?? error) as Partial<NodeJS.ErrnoException>;
  if (/CERT|SELF_SIGNED|VERIFY/.test(code))
    return `The TLS certificate of ${name} could not be verified (${message || code}). To trust your own certificate authority, set NODE_EXTRA_CA_CERTS to the path of its certificate file.`;
  return `Could not reach ${name}: ${describeErrorCode(code) ?? message}.`;
}

/** Returns a transport for each Service that looks like Prometheus. These need only kubectl's login. */
export function findServiceTransports(services: readonly unknown[], kubectl: Kubectl, context: string): Transport[] {
  const candidates = services.map((service) => new Data(service));
  const found = KNOWN_SERVICES.flatMap((labels) =>
    candidates.filter((service) =>
      Object.entries(labels).every(([key, value]) => service.get('metadata', 'labels', key).value === value),
    ),
  );
  return [...new Set(found)].map((service) => createProxyTransport(kubectl, context, service));
}

function createProxyTransport(kubectl: Kubectl, context: string, service: Data): Transport {
  const [namespace = '', serviceName = ''] = service.get('metadata').stringsAt('namespace', 'name');
  const ports = service.get('spec', 'ports').items();
  const port =
    ports.find((candidate) => /^(?:http-)?web$|^http$/.test(candidate.get('name').string() ?? '')) ?? ports[0];
  const root = `/api/v1/namespaces/${namespace}/services/${serviceName}:${port?.get('port').string() ?? ''}/proxy`;
  const name = `Service ${serviceName} in namespace ${namespace}`;
  return {
    name,
    async send(path, parameters) {
      const fullPath = `${root}/${path}?${parameters.toString()}`;
      if (fullPath.length > LONGEST_PATH)
        throw new PrometheusError('size', `A query for ${name} is too long for kubectl.`);
      const answer = await kubectl.getRaw(context, fullPath);
      if ('body' in answer) return { status: 200, body: answer.body };
      const [, status] = STATUSES.find(([words]) => words.test(answer.refusal)) ?? [];
      if (status) return { status, body: answer.refusal };
      throw new PrometheusError('connection', `Could not reach ${name}. ${answer.refusal}`);
    },
  };
}
