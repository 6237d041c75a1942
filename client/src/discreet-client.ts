import type * as vscode from 'vscode';
import { LanguageClient } from 'vscode-languageclient/node';

const CREDENTIALS = /("credentials": ?)"(?:[^"\\]|\\.)*"/g;

/** The trace of the traffic goes to a log file, which must not get a token. */
export class DiscreetClient extends LanguageClient {
  override get traceOutputChannel(): vscode.LogOutputChannel {
    const channel = super.traceOutputChannel;
    const trace = (message: string): void => {
      channel.trace(message.replace(CREDENTIALS, '$1"…"'));
    };
    return Object.create(channel, { trace: { value: trace } }) as vscode.LogOutputChannel;
  }
}
