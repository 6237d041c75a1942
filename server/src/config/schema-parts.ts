import { VERSION_PATTERN } from '../kubernetes/version';

/** The part of JSON Schema that the config needs. */
export interface Schema {
  readonly type: 'object' | 'array' | 'string' | 'integer' | 'boolean' | readonly ('string' | 'number' | 'boolean')[];
  readonly description?: string;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: false | Schema;
  readonly required?: readonly string[];
  readonly items?: Schema;
  readonly enum?: readonly string[];
  readonly pattern?: string;
  /** The message that editors show in place of the pattern. */
  readonly patternErrorMessage?: string;
  readonly minimum?: number;
}

export const QUANTITY: Schema = {
  type: ['string', 'number'],
  pattern: '^\\d{1,18}(\\.\\d{1,9})?([KMGTPE]i|[mkMGTPE])?$',
  patternErrorMessage: 'a quantity such as 250m or 512Mi',
};

export function text(description: string): Schema {
  return { type: 'string', description };
}

export function flag(description: string): Schema {
  return { type: 'boolean', description };
}

export function list(description: string, items: Schema): Schema {
  return { type: 'array', description, items };
}

export function mapOf(description: string, values: Schema): Schema {
  return { type: 'object', description, additionalProperties: values };
}

export function record(properties: Record<string, Schema>, required: readonly string[] = []): Schema {
  return { type: 'object', properties, additionalProperties: false, required };
}

export function kubernetesVersion(description: string): Schema {
  return {
    type: ['string', 'number'],
    description,
    pattern: VERSION_PATTERN.source,
    patternErrorMessage: 'a version such as "1.33"',
  };
}

/** Returns the schema of a map with the layout of a `resources` block. */
export function resourcesBlock(description: string, value: Schema): Schema {
  return {
    ...record({
      requests: mapOf('The requests, keyed by resource name.', value),
      limits: mapOf('The limits, keyed by resource name.', value),
    }),
    description,
  };
}

export const PATTERN: Schema = {
  type: ['string', 'number', 'boolean'],
  description:
    'A pattern: a|b matches a or b, and a trailing * matches any suffix. A leading ! negates the pattern, so that it also matches a missing value.',
};

export const ROLE: Schema = {
  ...text('The type of container. A sidecar is an init container that keeps running. The default is regular.'),
  enum: ['regular', 'init', 'sidecar'],
};
