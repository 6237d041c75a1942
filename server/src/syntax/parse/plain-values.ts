import { parseAllDocuments } from 'yaml';

/** The documents of a file that the product wrote, as plain data. Undefined if it is not valid YAML. */
export function plainValuesIn(text: string): unknown[] | undefined {
  const documents = parseAllDocuments(text, { version: '1.1' });
  if (documents.some(({ errors }) => errors.length > 0)) return undefined;
  try {
    return documents.map((document) => document.toJS() as unknown).filter((value) => value !== null);
  } catch {
    // An alias has no anchor.
    return undefined;
  }
}
