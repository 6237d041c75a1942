// Keeps Helm and Kustomize off the network. Known remote references are recognised before a run; these settings stop the rest.
import { devNull } from 'node:os';

/** Nothing can listen on port 0. */
const DEAD_PROXY = 'http://127.0.0.1:0';

/** Both programs use Go's HTTP client, which takes its proxy and its root certificates from the environment. */
export const OFFLINE_VARIABLES = {
  GIT_ALLOW_PROTOCOL: 'none',
  ...Object.fromEntries(['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].map((name) => [name, DEAD_PROXY])),
  NO_PROXY: '',
  no_proxy: '',
  // Go never uses a proxy for a loopback address. With a proxy and this CGI variable, it rejects every http:// URL first.
  REQUEST_METHOD: 'GET',
  // With no root certificates, a TLS handshake with a loopback address fails before any request is sent.
  SSL_CERT_FILE: devNull,
  SSL_CERT_DIR: devNull,
};

const BLOCKED =
  /refusing to use HTTP_PROXY|proxyconnect tcp|tls: failed to verify certificate|transport '\w+' not allowed/;

/** Describes a failure that OFFLINE_VARIABLES caused. Returns undefined for any other failure. */
export function describeBlockedRequest(errorText: string): string | undefined {
  if (!BLOCKED.test(errorText)) return undefined;
  const url = /\b(?:Get|Head) \\*"([^"\\\s]+)/.exec(errorText)?.[1];
  return `it tried to download ${url ?? 'a file'}, but network access is disabled during rendering`;
}
