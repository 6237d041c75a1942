// JSON is YAML, but is read several times faster on its own, and kubectl prints it by the megabyte.
import { quotedEnd, skip } from '../scan/steps';
import type { CollectionNode, Entry, Key, ScalarNode, TreeNode } from '../tree';
import { MAX_DEPTH, MAX_TOKENS } from './limits';
import { holdsPlaceholder } from './placeholders';

const WHITESPACE = /[ \t\r\n]*/y;
const LITERAL = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
/** A backslash or a control character. */
const NEEDS_DECODING = /[^ -[\]-\uFFFF]/;

/** The tree that the YAML parser would give for a JSON object. Undefined for any other text, and near a limit. */
export function parseJson(text: string): TreeNode | undefined {
  if (!text.startsWith('{') || text.length > MAX_TOKENS) return undefined;
  const reader = new JsonReader(text);
  const root = reader.value(0);
  return reader.peek() === '' ? root : undefined;
}

class JsonReader {
  private at = 0;

  constructor(private readonly text: string) {}

  /** The next character that is not white space. */
  peek(): string {
    if (this.text.charAt(this.at) <= ' ') this.at = skip(WHITESPACE, this.text, this.at);
    return this.text.charAt(this.at);
  }

  value(depth: number): TreeNode | undefined {
    if (depth >= MAX_DEPTH) return undefined;
    const first = this.peek();
    if (first === '{') return this.collection('map', '}', depth);
    if (first === '[') return this.collection('list', ']', depth);
    return first === '"' ? this.string() : this.literal();
  }

  private collection(kind: CollectionNode['kind'], closer: string, depth: number): CollectionNode | undefined {
    const start = this.at++;
    const entries = new Map<Key, Entry>();
    let last: Entry | undefined;
    while (!this.take(closer)) {
      if (last && !this.take(',')) return undefined;
      const name = kind === 'map' && this.peek() === '"' ? this.string() : undefined;
      const value = kind === 'list' || (name && this.take(':')) ? this.value(depth + 1) : undefined;
      if (!value) return undefined;
      const key = name?.text ?? entries.size;
      const { start: keyStart, end } = name ?? { start: value.start, end: value.start };
      last = { key, start: keyStart, end, value, alias: undefined, merged: false, overrides: entries.get(key) };
      entries.set(key, last);
    }
    return { kind, flow: true, start, end: this.at, entries, last };
  }

  private string(): ScalarNode | undefined {
    const end = quotedEnd(this.text, this.at);
    const written = this.text.slice(this.at + 1, end - 1);
    const text = NEEDS_DECODING.test(written) ? decoded(written) : written;
    return text === undefined || end === this.at + 1 ? undefined : this.scalar(end, text, 'double');
  }

  private literal(): ScalarNode | undefined {
    const end = skip(LITERAL, this.text, this.at);
    return end > this.at ? this.scalar(end, this.text.slice(this.at, end), 'plain') : undefined;
  }

  private scalar(end: number, text: string, style: ScalarNode['style']): ScalarNode {
    const start = this.at;
    this.at = end;
    return { kind: 'scalar', start, end, text, style, tag: undefined, placeholder: holdsPlaceholder(text) };
  }

  private take(character: string): boolean {
    const isNext = this.peek() === character;
    if (isNext) this.at++;
    return isNext;
  }
}

function decoded(written: string): string | undefined {
  try {
    return JSON.parse(`"${written}"`) as string;
  } catch {
    return undefined;
  }
}
