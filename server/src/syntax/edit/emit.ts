import { isSeq, parseDocument, stringify } from 'yaml';

/** For files that the product writes whole. Strings that kubectl would read as something else are quoted. */
export function toYaml(value: unknown): string {
  return stringify(value, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false });
}

/** Adds an item to a top-level list and keeps the comments. The text must be valid YAML. */
export function withListItem(text: string, key: string, item: object): string {
  const document = parseDocument(text);
  if (isSeq(document.get(key))) document.addIn([key], item);
  else document.set(key, [item]);
  return document.toString({ lineWidth: 0 });
}
