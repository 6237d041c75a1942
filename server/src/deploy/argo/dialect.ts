// The Go templates of an ApplicationSet have Sprig's functions, and a few of Argo CD's own.
import type { Data } from '../../render/data';
import type { TemplateDialect } from '../../render/templates/dialect';

const MAX_NAME_LENGTH = 253;

/** Helm has `toYaml`, `fromYaml` and `fromYamlArray` too. */
const FUNCTIONS = {
  normalize: `{{ regexReplaceAll "[^-a-z0-9.]" (first . | lower) "-" | trunc ${MAX_NAME_LENGTH} | trimAll "-." }}`,
  // The name comes last. A length, and then whether to keep words whole, may precede it.
  slugify: `{{ $length := ternary (first .) 50 (gt (len .) 1) }}{{ $keepsWords := or (lt (len .) 3) (index . 1) }}
{{- include "slug" (list (include "normalize" (list (last .))) $length $keepsWords) }}`,
};

export function readDialect(spec: Data): TemplateDialect {
  const missingKey = spec.strings('goTemplateOptions').findLast((option) => option.startsWith('missingkey='));
  return {
    delimiters: ['{{', '}}'],
    // Helm's `fromJson` reads only maps.
    aliases: { fromJson: 'mustFromJson' },
    functions: FUNCTIONS,
    missingKey: missingKey === 'missingkey=error' ? 'error' : missingKey === 'missingkey=zero' ? 'zero' : 'invalid',
  };
}

/** Turns a text into a valid name for a Kubernetes object. */
export function normalizeName(name: string): string {
  const dashed = name.toLowerCase().replace(/[^a-z0-9.-]/gu, '-');
  return dashed.slice(0, MAX_NAME_LENGTH).replace(/^[-.]+|[-.]+$/g, '');
}
