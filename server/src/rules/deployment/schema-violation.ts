import type { RejectedValue } from '../../render/schema-violation';
import type { Rule } from '../rule';

export const schemaViolation: Rule = {
  id: 'schema-violation',
  severity: 'error',
  summary: "Helm rejects a release's values because of the values.schema.json of its chart or a subchart.",
  reason:
    'Helm cannot install or upgrade the release. The finding is a warning if the values are only assumed to be deployed, or are not all known. The parts of a schema that refer to another document are not checked.',
  awaitsIndex: true,
};

export function describeViolation({ chart, kind, name, size, requirement = '' }: RejectedValue): string {
  const schema = `values.schema.json${chart && ` of chart ${chart}`}`;
  if (kind === 'missing') return `Helm rejects the values, because ${schema} requires ${name}, which is not set.`;
  if (kind === 'unknown') return `Helm rejects ${name}, because ${schema} does not allow that key.`;
  const subject = name === '' ? 'the map of values' : size === undefined ? name : `${name}: ${size}`;
  return `Helm rejects ${subject}, because ${schema} requires it to ${requirement}.`;
}
