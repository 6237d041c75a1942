// Every message of the language server, its log included, is serialized here.
import { AbstractMessageWriter, type Message, type MessageWriter } from 'vscode-languageserver';
import { redact, redactTokens } from '../base/redact';

/** The client writes these fields into files, or sends them back as identifiers, so they must stay exact. */
const EXACT_FIELDS = new Set([
  ...['edit', 'textEdit', 'newText', 'insertText', 'arguments', 'data'],
  ...['uri', 'targetUri', 'file', 'url', 'id', 'token', 'context', 'contexts', 'current'],
]);
const LOGIN_PROMPT = 'kubeHeadroom/importPrompt';

/** Returns the message as JSON, without credentials in any text that the client shows or logs. */
export function serializeRedacted(message: Message): string {
  const json = JSON.stringify(message);
  // A login prompt must keep its URL and its code, so only tokens are removed from it.
  const redactText = 'method' in message && message.method === LOGIN_PROMPT ? redactTokens : redact;
  return redactText(json) === json ? json : JSON.stringify(redactStrings(JSON.parse(json), redactText));
}

function redactStrings(value: unknown, redactText: (text: string) => string): unknown {
  if (typeof value === 'string') return redactText(value);
  if (Array.isArray(value)) return value.map((item) => redactStrings(item, redactText));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [
      key,
      EXACT_FIELDS.has(key) ? member : redactStrings(member, redactText),
    ]),
  );
}

/** Writes each message at once. The library's writer takes several event loop turns, which background work delays. */
export class RedactingWriter extends AbstractMessageWriter implements MessageWriter {
  constructor(private readonly output: NodeJS.WritableStream) {
    super();
  }

  write(message: Message): Promise<void> {
    const body = Buffer.from(serializeRedacted(message));
    this.output.write(Buffer.concat([Buffer.from(`Content-Length: ${body.length}\r\n\r\n`), body]));
    return Promise.resolve();
  }

  end(): void {
    this.output.end();
  }
}
