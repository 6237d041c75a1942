import { parseAllDocuments, parseDocument, type Tags } from 'yaml';

/** The library stops at 100, which a long list of services that share an anchor passes. This still stops a bomb. */
const MOST_ALIASES = 5000;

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

/** One document of the user's as plain data, with its template syntax left in its strings. Undefined if it is not valid YAML. */
export function plainDataIn(text: string): unknown {
  if (text === '') return null;
  const document = parseDocument(text, {
    version: '1.1',
    uniqueKeys: false,
    logLevel: 'silent',
    customTags: selectKubernetesTags,
  });
  try {
    return document.errors.length > 0 ? undefined : document.toJS({ maxAliasCount: MOST_ALIASES });
  } catch {
    return undefined;
  }
}

/** Kubernetes reads neither dates nor numbers such as 1:30. A number needs a digit before any exponent, so `.` and `e1` are text. */
function selectKubernetesTags(tags: Tags): Tags {
  return tags.flatMap((tag): Tags => {
    if (typeof tag === 'string') return [tag];
    if (tag.format === 'TIME' || tag.tag.endsWith('timestamp')) return [];
    if (!tag.tag.endsWith('float') || !('test' in tag) || !tag.test) return [tag];
    return [{ ...tag, test: new RegExp(`(?=^[-+]?(?:\\.?\\d|\\.[iInN]))${tag.test.source}`) }];
  });
}
