const DESCRIPTIONS: Readonly<Record<string, string>> = {
  E2BIG: 'the argument list is too long',
  EACCES: 'permission denied',
  EAI_AGAIN: 'the host name could not be resolved',
  EBUSY: 'the file is in use',
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was closed',
  EHOSTUNREACH: 'the host is unreachable',
  EISDIR: 'the path is a folder',
  ELOOP: 'too many levels of symbolic links',
  EMFILE: 'too many open files',
  ENETUNREACH: 'the network is unreachable',
  ENOENT: 'no such file or folder',
  ENOSPC: 'no space left on the device',
  ENOTDIR: 'part of the path is not a folder',
  ENOTFOUND: 'the host name was not found',
  EPERM: 'operation not permitted',
  EPIPE: 'the connection was closed',
  EROFS: 'the file system is read-only',
  ERR_SSL_WRONG_VERSION_NUMBER: 'the server does not use TLS on this port',
  ETIMEDOUT: 'the connection timed out',
  UND_ERR_BODY_TIMEOUT: 'the response timed out',
  UND_ERR_CONNECT_TIMEOUT: 'the connection timed out',
  UND_ERR_HEADERS_TIMEOUT: 'the response timed out',
  UND_ERR_SOCKET: 'the connection was closed',
};

/** Translates a Node.js error code into plain words. An unknown code is returned unchanged. */
export function describeErrorCode(code: string | undefined): string | undefined {
  return code ? (DESCRIPTIONS[code] ?? code) : undefined;
}
