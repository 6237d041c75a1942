import { AbstractMessageWriter, type Message, type MessageWriter } from 'vscode-languageserver';
import { serializeRedacted } from './redaction';

/** Writes a message at once. The library's writer takes several turns, and background work gets ahead of it in each. */
export class PromptWriter extends AbstractMessageWriter implements MessageWriter {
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
