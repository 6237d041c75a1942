import * as vscode from 'vscode';
import { LanguageClient, TransportKind, type WorkspaceEdit } from 'vscode-languageclient/node';
import type { ClientRequests, InitializationOptions, Notifications, Requests } from '../../server/src/lsp/protocol';
import { showCancellableProgress } from './cancellable-progress';
import { adjustCompletions } from './completions';
import { HoverDetails, prependExplainAction, SHOW_DETAILS } from './middleware';

const YAML_LANGUAGES = ['yaml', 'helm', 'yaml.helm-values'];
/** Unless a Helmfile reads such a file, the server only marks its requests, limits and replica counts as not counted. */
const TEMPLATES_AND_CODE = '**/*.{jsonnet,libsonnet,cue,gotmpl,j2,jinja,jinja2,tpl,tmpl}';
/** The files that may hold the parameters of an OpenShift Template. */
const PARAMETER_FILES = [
  { pattern: '**/*.{param,params,parameters,env,properties}' },
  { pattern: '**/.env.*' },
  { pattern: '**/{params,parameters}/**', language: 'plaintext' },
];
/** `git:` is left out, because the old versions in a diff editor should get no findings. */
const SCHEMES = ['file', 'untitled', 'vscode-vfs'];

/** Whether a document is a reason to start the server. All JSON is served, but only a manifest starts it. */
export function isServed(document: vscode.TextDocument): boolean {
  if (!SCHEMES.includes(document.uri.scheme)) return false;
  return (
    YAML_LANGUAGES.includes(document.languageId) ||
    // VS Code has no language for Go templates, and extensions give them different ones.
    document.uri.path.endsWith('.gotmpl') ||
    (vscode.languages.match(PARAMETER_FILES, document) > 0 &&
      /^(?:export )?\w*(?:CPU|MEMORY|REPLICA)\w*=/m.test(document.getText())) ||
    (document.languageId === 'json' && document.getText().includes('"apiVersion"'))
  );
}

/** The language server, started when it is first needed. */
export class Server {
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when results may have changed. */
  readonly onChanged = this.changed.event;
  private readonly client: LanguageClient;
  private started: Promise<void> | undefined;

  constructor(context: vscode.ExtensionContext) {
    const run = { module: context.asAbsolutePath('dist/cli.js'), args: ['lsp'], transport: TransportKind.stdio };
    const debug = { ...run, options: { execArgv: ['--inspect=6009'] } };
    const details = new HoverDetails();
    this.client = new RedactingClient(
      'kubeHeadroom',
      'Kube Headroom',
      { run, debug },
      {
        documentSelector: SCHEMES.flatMap((scheme) => [
          ...[...YAML_LANGUAGES, 'json'].map((language) => ({ language, scheme })),
          { pattern: TEMPLATES_AND_CODE, scheme },
          ...PARAMETER_FILES.map((filter) => ({ ...filter, scheme })),
        ]),
        initializationOptions: (): InitializationOptions => ({
          trusted: vscode.workspace.isTrusted,
          detailsCommand: SHOW_DETAILS,
        }),
        markdown: { isTrusted: { enabledCommands: [SHOW_DETAILS] } },
        diagnosticCollectionName: 'kube-headroom',
        middleware: {
          provideHover: async (document, position, token, next) => {
            const request = details.take(document, position);
            if (!request) return next(document, position, token);
            return this.converter.asHover(await this.request('kubeHeadroom/hoverDetails', request, token));
          },
          provideCompletionItem: async (document, position, requestContext, token, next) =>
            adjustCompletions(await next(document, position, requestContext, token), document, position),
          handleWorkDoneProgress: showCancellableProgress((token) => {
            void this.client.sendNotification('window/workDoneProgress/cancel', { token });
          }),
          provideCodeActions: async (document, range, requestContext, token, next) =>
            prependExplainAction((await next(document, range, requestContext, token)) ?? []),
        },
      },
    );
    context.subscriptions.push(
      this.changed,
      details,
      this.client.onNotification('kubeHeadroom/changed', () => {
        this.changed.fire();
      }),
    );
  }

  get isRunning(): boolean {
    return this.client.isRunning();
  }

  get converter(): LanguageClient['protocol2CodeConverter'] {
    return this.client.protocol2CodeConverter;
  }

  /** Writes some lines to the extension's output channel, and shows the channel. */
  showInOutput(lines: readonly string[]): void {
    for (const line of lines) this.client.outputChannel.appendLine(line);
    this.client.outputChannel.show(true);
  }

  /** Returns false if the edit could not be applied. */
  async applyEdit(edit: WorkspaceEdit): Promise<boolean> {
    return vscode.workspace.applyEdit(await this.converter.asWorkspaceEdit(edit));
  }

  start(): Promise<void> {
    return (this.started ??= this.client.start());
  }

  async restart(): Promise<void> {
    if (this.started) await (this.started = this.started.then(() => this.client.restart()));
  }

  async stop(): Promise<void> {
    if (this.isRunning) await this.client.stop();
  }

  onNotification<M extends keyof Notifications>(
    method: M,
    handler: (params: Notifications[M]) => void,
  ): vscode.Disposable {
    return this.client.onNotification(method, handler);
  }

  onRequest<M extends keyof ClientRequests>(
    method: M,
    handler: (params: ClientRequests[M][0]) => Promise<ClientRequests[M][1]>,
  ): vscode.Disposable {
    return this.client.onRequest<unknown, never>(method, handler);
  }

  async request<M extends keyof Requests>(
    method: M,
    params: Requests[M][0],
    token?: vscode.CancellationToken,
  ): Promise<Requests[M][1]> {
    await this.start();
    return token ? this.client.sendRequest(method, params, token) : this.client.sendRequest(method, params);
  }
}

const CREDENTIALS = /("credentials": ?)"(?:[^"\\]|\\.)*"/g;

/** Masks credentials in the trace of LSP messages, which is written to a log file. */
class RedactingClient extends LanguageClient {
  override get traceOutputChannel(): vscode.LogOutputChannel {
    const channel = super.traceOutputChannel;
    const trace = (message: string): void => {
      channel.trace(message.replace(CREDENTIALS, '$1"…"'));
    };
    return Object.create(channel, { trace: { value: trace } }) as vscode.LogOutputChannel;
  }
}
