import { LSPErrorCodes, ResponseError, type CancellationToken, type Connection } from 'vscode-languageserver';
import { ClusterError } from '../host/cluster/kubectl';
import type { Requests } from './protocol';

type Handler<M extends keyof Requests> = (params: Requests[M][0], token: CancellationToken) => Promise<Requests[M][1]>;

/** Registers a handler under the types that the protocol gives its method. */
export function requestServerOf(
  connection: Connection,
): <M extends keyof Requests>(method: M, handler: Handler<M>) => void {
  return (method, handler) => {
    connection.onRequest(method, (params: Parameters<typeof handler>[0] | undefined, token: CancellationToken) =>
      handler(params ?? {}, token).catch((error: unknown) => {
        throw error instanceof ClusterError ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
      }),
    );
  };
}
