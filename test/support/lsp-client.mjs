import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from 'vscode-languageserver/node';

export const OUR_SERVER = [resolve('dist/cli.js'), 'lsp', '--stdio'];

export const RICH_CLIENT = {
  workspace: {
    configuration: true,
    workspaceFolders: true,
    applyEdit: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
    inlayHint: { refreshSupport: true },
  },
  window: { workDoneProgress: true },
  textDocument: {
    hover: { contentFormat: ['markdown'] },
    publishDiagnostics: { relatedInformation: true },
    completion: { completionItem: { snippetSupport: true } },
    codeAction: {
      codeActionLiteralSupport: { codeActionKind: { valueSet: [] } },
      dataSupport: true,
      resolveSupport: { properties: ['edit'] },
    },
  },
};

export const uriOf = (path) => pathToFileURL(path).href;

/** Drives a language server over stdio, and keeps what it says. */
export class LspClient extends EventEmitter {
  diagnostics = new Map();
  /** Every request and notification from the server, as [method, params]. */
  received = [];
  versions = new Map();

  static async start({ root, capabilities = RICH_CLIENT, initializationOptions, ...options } = {}) {
    const client = new LspClient(options);
    const workspaceFolders = root ? [{ uri: uriOf(root), name: 'root' }] : null;
    await client.request('initialize', {
      processId: process.pid,
      rootUri: root ? uriOf(root) : null,
      workspaceFolders,
      capabilities,
      initializationOptions,
    });
    await client.notify('initialized', {});
    return client;
  }

  constructor({ command = OUR_SERVER, settings = {}, env, keepsHistory = true }) {
    super();
    this.settings = settings;
    this.child = spawn(process.execPath, command, {
      env: { ...process.env, ...env },
      stdio: ['pipe', 'pipe', 'inherit', 'ipc'],
    });
    this.exited = once(this.child, 'exit');
    this.connection = createMessageConnection(
      new StreamMessageReader(this.child.stdout),
      new StreamMessageWriter(this.child.stdin),
    );
    this.connection.onRequest((method, params) => {
      this.received.push([method, params]);
      if (method === 'workspace/configuration')
        return Promise.all(params.items.map(({ section }) => this.settings[section] ?? {}));
      return method === 'workspace/applyEdit' ? { applied: true } : null;
    });
    this.connection.onUnhandledProgress((params) => this.received.push(['$/progress', params]));
    this.connection.onNotification((method, params) => {
      if (keepsHistory) this.received.push([method, params]);
      if (method === 'textDocument/publishDiagnostics') this.diagnostics.set(params.uri, params.diagnostics);
      this.emit(method, params);
    });
    this.connection.listen();
  }

  request(method, params, ...token) {
    return this.connection.sendRequest(method, params, ...token);
  }

  notify(method, params) {
    return this.connection.sendNotification(method, params);
  }

  ask(feature, uri, line, character) {
    return this.request(`textDocument/${feature}`, { textDocument: { uri }, position: { line, character } });
  }

  open(uri, text, languageId = 'yaml') {
    this.versions.set(uri, 1);
    return this.notify('textDocument/didOpen', { textDocument: { uri, languageId, version: 1, text } });
  }

  /** Without a range, the whole text is replaced. */
  change(uri, text, range) {
    const version = this.versions.get(uri) + 1;
    this.versions.set(uri, version);
    return this.notify('textDocument/didChange', {
      textDocument: { uri, version },
      contentChanges: [range ? { range, text } : { text }],
    });
  }

  close(uri) {
    return this.notify('textDocument/didClose', { textDocument: { uri } });
  }

  nextDiagnostics(uri, isAwaited = () => true) {
    return new Promise((settle) => {
      const listener = (params) => {
        if (params.uri !== uri || !isAwaited(params.diagnostics)) return;
        this.off('textDocument/publishDiagnostics', listener);
        settle(params.diagnostics);
      };
      this.on('textDocument/publishDiagnostics', listener);
    });
  }

  sent(method) {
    return this.received.filter(([name]) => name === method).map(([, params]) => params);
  }

  async stop() {
    if (this.child.exitCode === null && this.child.signalCode === null) {
      await this.connection.sendRequest('shutdown');
      await this.connection.sendNotification('exit');
    }
    await this.exited;
    this.connection.dispose();
  }
}
