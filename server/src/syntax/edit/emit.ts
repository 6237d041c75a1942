import { stringify } from 'yaml';

/** For files that the product writes whole. Strings that kubectl would read as something else are quoted. */
export function toYaml(value: unknown): string {
  return stringify(value, { version: '1.1', lineWidth: 0, aliasDuplicateObjects: false });
}
