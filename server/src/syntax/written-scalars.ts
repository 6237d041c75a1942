// Parses YAML 1.2 with merge keys, as Helmfile does. A Go program reads a scalar as it is written if its field is a string.
import { isCollection, isScalar, parseDocument, visit } from 'yaml';
import { splitDocuments } from './scan/split';

interface DocumentWithTexts {
  readonly offset: number;
  readonly value: unknown;
  /** `value` with each scalar as it is written. */
  readonly texts: unknown;
}

const MAX_ALIASES = 50_000;

/** Returns undefined for invalid YAML, and for a map as a key, which is what an unquoted `{{ name }}` is. */
export function parseWithWrittenScalars(text: string): DocumentWithTexts[] | undefined {
  try {
    return [...splitDocuments(text)].map(({ start, end }) => {
      const document = parseDocument(text.slice(start, end), { merge: true, uniqueKeys: false, logLevel: 'silent' });
      if (document.errors.length > 0) throw new SyntaxError();
      const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES });
      visit(document, (key, node) => {
        if (key === 'key' && isCollection(node)) throw new SyntaxError();
        if (key !== 'key' && isScalar(node) && node.value !== null) node.value = node.source;
      });
      return { offset: start, value, texts: document.toJS({ maxAliasCount: MAX_ALIASES }) as unknown };
    });
  } catch {
    return undefined;
  }
}
