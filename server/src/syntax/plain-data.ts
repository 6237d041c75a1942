import { Document, isMap, parseAllDocuments, parseDocument, visit, type Tags } from 'yaml';

/** The library's default of 100 is too low for many services that share an anchor. This still stops an alias bomb. */
const MAX_ALIASES = 5000;

/** Parses a file that the product wrote into plain data, one value per document. Returns undefined for invalid YAML. */
export function parsePlainDocuments(text: string): unknown[] | undefined {
  const documents = parseAllDocuments(text, { version: '1.1' });
  if (documents.some(({ errors }) => errors.length > 0)) return undefined;
  try {
    return documents.map((document) => document.toJS() as unknown).filter((value) => value !== null);
  } catch {
    // An alias has no anchor.
    return undefined;
  }
}

/** Parses a user's document into plain data, keeping template syntax in strings. Invalid YAML gives undefined. */
export function parsePlainData(text: string): unknown {
  if (text === '') return null;
  const document = parseDocument(text, {
    version: '1.1',
    uniqueKeys: false,
    logLevel: 'silent',
    customTags: selectKubernetesTags,
  });
  try {
    return document.errors.length > 0 ? undefined : document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch {
    return undefined;
  }
}

/** Removes the types that Kubernetes reads as strings: dates, numbers such as 1:30, and digitless floats such as `e1`. */
function selectKubernetesTags(tags: Tags): Tags {
  return tags.flatMap((tag): Tags => {
    if (typeof tag === 'string') return [tag];
    if (tag.format === 'TIME' || tag.tag.endsWith('timestamp')) return [];
    if (!tag.tag.endsWith('float') || !('test' in tag) || !tag.test) return [tag];
    return [{ ...tag, test: new RegExp(`(?=^[-+]?(?:\\.?\\d|\\.[iInN]))${tag.test.source}`) }];
  });
}

/** Serialises data with the order and the indentation that sigs.k8s.io/yaml gives it. */
export function toGoYaml(value: unknown): string {
  const document = new Document(value, { version: '1.1', aliasDuplicateObjects: false, sortMapEntries: true });
  return document.toString({ lineWidth: 0, indentSeq: false, singleQuote: true });
}

/**
 * Serialises data for a file that the product writes whole. Strings that kubectl would read as another type are quoted.
 * A map nested in `flowDepth` other maps is written on one line.
 */
export function toYaml(value: unknown, flowDepth = Infinity): string {
  const document = new Document(value, { version: '1.1', aliasDuplicateObjects: false });
  visit(document, {
    Map(_, map, ancestors) {
      if (ancestors.filter(isMap).length >= flowDepth) map.flow = true;
    },
  });
  return document.toString({ lineWidth: 0 });
}
