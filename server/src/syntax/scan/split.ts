import type { Span } from '../tree';

// kubectl ends a document at any line that starts with three dashes, and reads JSON objects one after another.
const YAML_BOUNDARY = /\n---/g;
const JSON_BOUNDARY = /\n(?=---)|\n(?=\{)(?<=\}\s+)/g;

const STARTS_AS_JSON = /^\uFEFF?\{\s*"/;

/**
 * Yields the span of each document, lazily because a data file may have millions. A span begins at the start of a line
 * and includes the document's own `---`.
 */
export function* splitDocuments(text: string): Generator<Span> {
  let start = text.startsWith('\uFEFF') ? 1 : 0;
  for (const { index } of text.matchAll(STARTS_AS_JSON.test(text) ? JSON_BOUNDARY : YAML_BOUNDARY)) {
    yield { start, end: index + 1 };
    start = index + 1;
  }
  yield { start, end: text.length };
}

/** Copies a substring. V8's own substrings keep the whole original text in memory. */
export function detach(text: string): string {
  return structuredClone(text);
}
