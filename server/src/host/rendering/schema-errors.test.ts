import { expect, test } from 'vitest';
import { parseSchemaErrors } from './schema-errors';

const HEADING = "Error: values don't meet the specifications of the schema(s) in the following chart(s):\n";

// Both are the output of Helm for the same chart and values.
const HELM_4 = `web:
- at '': missing properties 'x', 'y'
- at '/t': got string, want null or integer
- at '/big': maximum: got 2×10⁰⁷, want 1×10⁰⁷
- at '/res': validation failed
  - at '/res': additional properties 'z' not allowed
- at '/e': value must be one of 'a', 'b'
- at '/p': 'hun\\nter' does not match pattern '^a$'
- at '/f': 'hunter' is not valid ipv4: expected four decimals
- at '/l': validation failed
  - at '/l/1': 'anyOf' failed
    - at '/l/1': got string, want integer
    - at '/l/1': got string, want object
  - at '/l': maxItems: got 2, want 1
- at '/nt': 'not' failed
db:
- at '/n': minimum: got 1, want 2,000
`;
const HELM_3 = `web:
- (root): x is required
- (root): y is required
- (root): Must validate "then" as "if" was valid
- t: Invalid type. Expected: [integer,null], given: string
- big: Must be less than or equal to 1e+07
- res: Additional property z is not allowed
- e: e must be one of the following: "a", "b"
- p: Does not match pattern '^a$'
- f: Does not match format 'ipv4'
- l.1: Must validate at least one schema (anyOf)
- l.1: Invalid type. Expected: integer, given: string
- l: Array must have at most 1 items
- nt: Must not validate the schema (not)
db:
- n: Must be greater than or equal to 2000
`;

test.each([
  ['4', HELM_4],
  ['3.15', HELM_3],
])('the wording of Helm %s', (_, text) => {
  expect(
    parseSchemaErrors(HEADING + text).map(
      ({ chart, path, kind, requirement }) => `${chart} ${path.join('.')} ${requirement ?? kind}`,
    ),
  ).toEqual([
    'web x missing',
    'web y missing',
    'web t be a whole number or null',
    'web big be at most 10000000',
    'web res.z unknown',
    "web e be one of 'a', 'b'",
    'web p match ^a$',
    'web f have the format ipv4',
    'web l.1 match one of the allowed alternatives',
    'web l have 1 or fewer entries',
    'web nt have a different value',
    'db n be at least 2000',
  ]);
});

test('a schema that Helm cannot use gives no violation, and another failure gives no verdict', () => {
  const invalid = `web:\n"file:///values.schema.json#" is not valid against metaschema: jsonschema validation failed with 'https://json-schema.org/draft/2020-12/schema#'\n- at '': 'allOf' failed\n  - at '/type': got number, want array\n`;
  expect(parseSchemaErrors(HEADING + invalid)).toEqual([]);
  expect(parseSchemaErrors('Error: parse error at (web/templates/a.yaml:1): unclosed action')).toBeUndefined();
});
