import type { Origin } from '../kubernetes/objects/origin';

/** One reason why Helm rejects a release's values. It quotes the schema but no value, and so may be cached. */
export interface SchemaViolation {
  /** The name or the alias of the chart whose schema it is. */
  readonly chart: string;
  /** The keys and list indexes from the top of that chart's values. Helm 3 also splits a key at its dots. */
  readonly path: readonly string[];
  /** `missing`: a required key is absent. `unknown`: the key is not allowed. */
  readonly kind: 'missing' | 'unknown' | 'invalid';
  /** What an invalid value must do, as words to follow "requires it to": "be at most 10". */
  readonly requirement?: string;
}

/** A violation with the places where it can be corrected. */
export interface RejectedValue extends Omit<SchemaViolation, 'path'> {
  /** The dotted path in the release's values. */
  readonly name: string;
  /** The value, if it is a number or a quantity. Any other may be confidential. */
  readonly size: string | undefined;
  /** The most specific comes first. Any of them may be in a fetched chart. */
  readonly places: readonly Origin[];
  /** The value is absent or empty, as in a chart that expects it from its user. */
  readonly isBlank: boolean;
  /** The release's values have a variable or an encrypted value, which Helm has seen as plain text. */
  readonly hasUnknownValues: boolean;
}
