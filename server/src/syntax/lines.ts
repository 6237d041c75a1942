import { countLeading } from '../base/collections';
import type { Span } from './tree';

export interface Position {
  readonly line: number;
  readonly character: number;
}

export interface Range {
  readonly start: Position;
  readonly end: Position;
}

/** Converts between offsets and zero-based positions. */
export class Lines {
  private readonly starts = [0];

  constructor(private readonly text: string) {
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) this.starts.push(at + 1);
  }

  positionAt(offset: number): Position {
    const line = Math.max(0, countLeading(this.starts, (start) => start <= offset) - 1);
    return { line, character: offset - (this.starts[line] ?? 0) };
  }

  offsetAt({ line, character }: Position): number {
    const start = this.starts[line];
    return start === undefined ? this.text.length : Math.min(start + Math.max(0, character), lineEnd(this.text, start));
  }

  toRange({ start, end }: Span): Range {
    return { start: this.positionAt(start), end: this.positionAt(end) };
  }

  lineText(line: number): string {
    const start = this.starts[line] ?? this.text.length;
    return this.text.slice(start, lineEnd(this.text, start));
  }
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

/** Returns the offset just before the line's LF or CRLF. */
export function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  if (end < 0) return text.length;
  return end > offset && text[end - 1] === '\r' ? end - 1 : end;
}

export function getColumn(text: string, offset: number): number {
  return offset - lineStart(text, offset);
}

/** Returns LF or CRLF, whichever ends the line at `offset`. The last line uses the break of the line above it. */
export function detectLineBreak(text: string, offset = 0): string {
  const end = text.indexOf('\n', offset);
  return text[(end < 0 ? text.lastIndexOf('\n') : end) - 1] === '\r' ? '\r\n' : '\n';
}
