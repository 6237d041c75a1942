// A fast path for JSON, which kubectl prints by the megabyte. It is several times faster than the YAML parser.
import { findQuotedEnd, skip } from '../scan/offsets';
import type { CollectionNode, Entry, Key, ScalarNode, TreeNode } from '../tree';
import { MAX_DEPTH, MAX_TOKENS } from './limits';
import { hasPlaceholder } from './placeholders';

const WHITESPACE = /[ \t\r\n]*/y;
const LITERAL = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
/** A backslash or a control character. */
const NEEDS_DECODING = /[^ -[\]-\uFFFF]/;

/** Returns the tree that the YAML parser would build for a JSON object, or undefined for other text or near a limit. */
export function parseJson(text: string): TreeNode | undefined {
  if (!text.startsWith('{') || text.length > MAX_TOKENS) return undefined;
  const reader = new JsonReader(text);
  const root = reader.readValue(0);
  return reader.peek() === '' ? root : undefined;
}

class JsonReader {
  private at = 0;

  constructor(private readonly text: string) {}

  /** Skips white space and returns the next character. */
  peek(): string {
    if (this.text.charAt(this.at) <= ' ') this.at = skip(WHITESPACE, this.text, this.at);
    return this.text.charAt(this.at);
  }

  readValue(depth: number): TreeNode | undefined {
    if (depth >= MAX_DEPTH) return undefined;
    const first = this.peek();
    if (first === '{') return this.readCollection('map', '}', depth);
    if (first === '[') return this.readCollection('list', ']', depth);
    return first === '"' ? this.readString() : this.readLiteral();
  }

  private readCollection(kind: CollectionNode['kind'], closer: string, depth: number): CollectionNode | undefined {
    const start = this.at++;
    const entries = new Map<Key, Entry>();
    let last: Entry | undefined;
    while (!this.consume(closer)) {
      if (last && !this.consume(',')) return undefined;
      const name = kind === 'map' && this.peek() === '"' ? this.readString() : undefined;
      const value = kind === 'list' || (name && this.consume(':')) ? this.readValue(depth + 1) : undefined;
      if (!value) return undefined;
      const key = name?.text ?? entries.size;
      const { start: keyStart, end } = name ?? { start: value.start, end: value.start };
      last = { key, start: keyStart, end, value, alias: undefined, merged: false, overrides: entries.get(key) };
      entries.set(key, last);
    }
    return { kind, flow: true, start, end: this.at, entries, last };
  }

  private readString(): ScalarNode | undefined {
    const end = findQuotedEnd(this.text, this.at);
    const written = this.text.slice(this.at + 1, end - 1);
    const text = NEEDS_DECODING.test(written) ? decodeString(written) : written;
    return text === undefined || end === this.at + 1 ? undefined : this.finishScalar(end, text, 'double');
  }

  private readLiteral(): ScalarNode | undefined {
    const end = skip(LITERAL, this.text, this.at);
    return end > this.at ? this.finishScalar(end, this.text.slice(this.at, end), 'plain') : undefined;
  }

  private finishScalar(end: number, text: string, style: ScalarNode['style']): ScalarNode {
    const start = this.at;
    this.at = end;
    return { kind: 'scalar', start, end, text, style, tag: undefined, placeholder: hasPlaceholder(text) };
  }

  private consume(character: string): boolean {
    const isNext = this.peek() === character;
    if (isNext) this.at++;
    return isNext;
  }
}

function decodeString(written: string): string | undefined {
  try {
    return JSON.parse(`"${written}"`) as string;
  } catch {
    return undefined;
  }
}
