// Helm downloads or opens whatever a values.schema.json refers to, so it is given a copy without such references.
import { isMap } from '../../render/data';

const DRAFT = String.raw`https?://json-schema\.org/(?:draft-0[467]/|draft/(?:2019-09|2020-12)/)?schema#?`;
const KNOWN_DRAFT = new RegExp(`^${DRAFT}$`);
const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef'];
/** A `\u` escape in a key could spell either keyword. */
const EXTERNAL = new RegExp(
  String.raw`"\$(?:ref|dynamicRef|recursiveRef)"\s*:\s*"(?!#)|"\$schema"\s*:\s*"(?!${DRAFT}")|"[$\w]{0,12}\\u00[2-7][$\w\\]{1,80}"\s*:`,
);

const DATA_KEYWORDS = ['const', 'default', 'enum', 'examples'];
const MAPS_OF_SCHEMAS = ['$defs', 'definitions', 'dependencies', 'dependentSchemas', 'patternProperties', 'properties'];
/** What a schema keeps beside a removed reference. Drafts before 2019 ignore its other keywords. */
const KEPT_BESIDE_REFERENCE = ['$defs', 'definitions', '$id', 'id', '$anchor', '$schema'];

/** Whether a text has a JSON Schema that refers to another document. */
export function hasExternalReference(text: string): boolean {
  return EXTERNAL.test(text);
}

/** Returns a schema that refers to no other document, and that accepts at least all values that the original does. */
export function removeExternalReferences(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(removeExternalReferences);
  if (!isMap(schema)) return schema;
  const isExternal = REFERENCES.some((key) => typeof schema[key] === 'string' && !schema[key].startsWith('#'));
  const entries = Object.entries(schema).flatMap(([key, value]): [string, unknown][] => {
    if (isExternal && !KEPT_BESIDE_REFERENCE.includes(key)) return [];
    if (key === '$schema') return KNOWN_DRAFT.test(String(value)) ? [[key, value]] : [];
    if (DATA_KEYWORDS.includes(key)) return [[key, value]];
    if (MAPS_OF_SCHEMAS.includes(key) && isMap(value))
      return [
        [
          key,
          Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, removeExternalReferences(inner)])),
        ],
      ];
    // A schema that accepts more would make these keywords reject more.
    if (key.startsWith('unevaluated') || key === 'maxContains') return [];
    if (!['not', 'if', 'oneOf'].includes(key) || !mayReachReference(value))
      return [[key, removeExternalReferences(value)]];
    return key === 'oneOf' && !('anyOf' in schema) ? [['anyOf', removeExternalReferences(value)]] : [];
  });
  return Object.fromEntries(entries);
}

/** A local reference counts, because its target may have an external one. */
function mayReachReference(schema: unknown): boolean {
  const text = JSON.stringify(schema);
  return REFERENCES.some((key) => text.includes(`"${key}"`));
}
