// A store at a URL that the user gave. That URL alone gets the credentials: no redirect is followed.
import { listSecretsInHeader, listSecretsInUrl, redactSecrets } from '../../base/redact';
import { ClusterError } from '../cluster/kubectl';
import { StoreError, type Transport } from './store';

const HEADER = /^([\w-]+): *([\x20-\x7E]+)$/;
const BETWEEN_HEADERS = /\r?\n|; *(?=[\w-]+: )/;
/** Only the start of an answer is ever quoted. */
const LONGEST_REDACTED_TEXT = 4000;

export interface UrlOptions {
  /** A bearer token, or headers, each on a line of its own or after a semicolon. */
  readonly credentials: string;
  readonly timeoutSeconds: number;
  readonly signal?: AbortSignal | undefined;
}

/** Without its query, which may hold a key. */
export function nameOfUrl(text: string): string {
  const { origin, pathname } = parsed(text);
  return origin + pathname.replace(/\/+$/, '');
}

export function transportTo(text: string, { credentials, timeoutSeconds, signal }: UrlOptions): Transport {
  const [name, own, headers] = [nameOfUrl(text), parsed(text).searchParams, headersIn(credentials)];
  const secrets = [...[...headers.values()].flatMap(listSecretsInHeader), ...listSecretsInUrl(text)];
  // With this, Node would accept any certificate.
  delete process.env.NODE_TLS_REJECT_UNAUTHORIZED;
  return {
    name,
    withoutSecrets: (said) => redactSecrets(said.slice(0, LONGEST_REDACTED_TEXT), secrets),
    async send(path, parameters) {
      const isPost = !path.includes('/label/');
      const query = new URLSearchParams([...own, ...(isPost ? [] : parameters)]);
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
        const reason = timeout.aborted ? `timed out: no answer came in ${timeoutSeconds} s.` : reasonOf(error);
        throw new StoreError('connection', `${name} ${reason}`);
      }
    },
  };
}

function parsed(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new ClusterError('The URL of Prometheus must start with http:// or https://.');
  if (url.username || url.password)
    throw new ClusterError('The URL of Prometheus has a password in it. Give that as an Authorization header instead.');
  return url;
}

/** A token with a space names its own scheme, as in Basic. */
export function headerWith(token: string): string {
  return `Authorization: ${token.includes(' ') ? '' : 'Bearer '}${token}`;
}

/** No error quotes them. */
function headersIn(credentials: string): Headers {
  const lines = credentials.split(BETWEEN_HEADERS).flatMap((line) => line.trim() || []);
  const fields = lines.map((line): [string, string] => {
    const isHeader = /^[\w-]+:/.test(line);
    const [, name, value] = HEADER.exec(isHeader ? line : headerWith(line)) ?? [];
    if (name && value) return [name, value];
    throw new ClusterError('The token or header for Prometheus is empty, or has a character that HTTP does not allow.');
  });
  return new Headers(fields);
}

function reasonOf(error: unknown): string {
  const { code = '', message = '' } = ((error as Error).cause ?? error) as Partial<NodeJS.ErrnoException>;
  if (/CERT|SELF_SIGNED|VERIFY/.test(code))
    return `has a certificate that cannot be verified (${code}). To trust your own authority, name its file in NODE_EXTRA_CA_CERTS.`;
  return `could not be reached (${code || message}).`;
}
