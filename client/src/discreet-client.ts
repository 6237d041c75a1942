import type * as vscode from 'vscode';
import { LanguageClient } from 'vscode-languageclient/node';

const CREDENTIALS = /("credentials": ?)"(?:[^"\\]|\\.)*"/g;

/** Masks credentials in the trace of LSP messages, which is written to a log file. */
export class RedactingClient extends LanguageClient {
  override get traceOutputChannel(): vscode.LogOutputChannel {
    const channel = super.traceOutputChannel;
    const trace = (message: string): void => {
      channel.trace(message.replace(CREDENTIALS, '$1"…"'));
    };
    return Object.create(channel, { trace: { value: trace } }) as vscode.LogOutputChannel;
  }
}
