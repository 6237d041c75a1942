import type { Analysis } from '../analysis/analysis';
import { formatWithNoun } from '../kubernetes/formatting';
import { SIDES } from '../kubernetes/objects/amount';
import { BOUNDS } from '../kubernetes/objects/objects';
import { CONTAINER_RESOURCES, isMeasuredInBytes } from '../kubernetes/objects/resource-names';
import { MEBI, tryParseQuantity } from '../kubernetes/quantity';
import { getQuotaKeyResource, STANDARD_QUOTA_NAMES } from '../kubernetes/quota/keys';
import { findRendererByEntryFile } from '../render/renderers';
import type { StartingValues } from '../rules/fix';
import { lineEnd, type Position, type Range } from '../syntax/lines';
import { detectIndentWidth, listEnclosingKeys, listSiblingKeys } from '../syntax/scan/outline';
import type { Span } from '../syntax/tree';
import { createCursor } from './cursor';

export interface Completion {
  readonly label: string;
  readonly detail?: string;
  readonly kind: 'key' | 'value' | 'snippet';
  readonly range: Range;
  /** In a snippet, `${1:text}` marks a tab stop, and indentation is relative to the first line. */
  readonly text: string;
  /** The text that the client compares with the typed word, if that is not the label. */
  readonly filterText?: string;
}

type Suggestion = Omit<Completion, 'range'>;

const RESOURCE_NAMES = [...CONTAINER_RESOURCES, 'hugepages-2Mi', 'hugepages-1Gi', 'nvidia.com/gpu'];
const CONTAINER_LISTS = ['containers', 'initContainers'];

export interface Completions {
  readonly items: readonly Completion[];
  /** True if the cursor is in a quantity, where the list must be recomputed after each typed character. */
  readonly isQuantity: boolean;
}

const NO_COMPLETIONS: Completions = { items: [], isQuantity: false };

export function listCompletions(analysis: Analysis, path: string, position: Position): Completions {
  const cursor = createCursor(analysis, path, position);
  if (!cursor) return NO_COMPLETIONS;
  const { text, parts, objects } = cursor.manifest;
  const word = readWordAt(text, cursor.offset);
  // Nothing is completed in a comment.
  if (/(?:^|\s)#[^\n]*$/.test(word.before)) return NO_COMPLETIONS;
  // The word is a value if a key and a colon precede it.
  const precedingKey = /([\w./-]+)["']?:[ \t]+["']?$/.exec(word.before);
  const parents = listEnclosingKeys(text, word.start - (precedingKey?.[0].length ?? 0));
  const kinds = [...parts, ...objects].map(({ kind }) => kind);
  const quantityKeys = listQuantityKeys(parents, kinds);
  const range = cursor.toRange(word);
  const complete = (suggestions: Suggestion[]): Completion[] => suggestions.map((item) => ({ ...item, range }));
  if (precedingKey) {
    const takesUnits = quantityKeys && parents.at(-1) !== 'maxLimitRequestRatio';
    const items = takesUnits ? complete(suggestQuantities(getQuotaKeyResource(precedingKey[1] ?? ''), word.text)) : [];
    return { items, isQuantity: quantityKeys !== undefined };
  }
  // A key can start only at the beginning of a line or a list item, or after `{` or `,`.
  if (!/(?:^|[\n{,])[ \t]*(?:- +)?["']?$/.test(word.before)) return NO_COMPLETIONS;
  // At the top of a kustomization, and in a role's rules, `resources` is a list of something else.
  const isResourcesBlock =
    parents.at(-1) === 'resources' && !parents.includes('rules') && !findRendererByEntryFile(path);
  const isJson = /^\s*\{\s*"/.test(text);
  const isAloneOnLine = /\n[ \t]*$/.test(word.before) && word.after.trim() === '';
  // The value of `requests` or `limits` starts on the next line, so a space after the colon would be left trailing.
  const separator = !quantityKeys && isAloneOnLine && !isJson ? ':' : ': ';
  const names = quantityKeys ?? (isResourcesBlock ? SIDES : []);
  const suggestions = names.map((name) => suggestKey(name, word, isJson, separator));
  // Any suggestion stops an editor from suggesting the words of the file, so the snippet must match what is typed.
  const mayBeResources = isAloneOnLine && !isJson && 'resources'.startsWith(word.text.toLowerCase());
  if (CONTAINER_LISTS.includes(parents.at(-1) ?? '') && mayBeResources)
    suggestions.push(buildResourcesSnippet(analysis.getStartingValues(path), detectIndentWidth(text, word.start)));
  const existingKeys = listSiblingKeys(text, word.start);
  return { items: complete(suggestions.filter(({ label }) => !existingKeys.includes(label))), isQuantity: false };
}

/** The word at the cursor, with some of the text before it and the rest of its line. */
type Word = Span & Record<'text' | 'before' | 'after', string>;

function readWordAt(text: string, offset: number): Word {
  const [from, to] = [Math.max(0, offset - 200), lineEnd(text, offset)];
  const start = from + text.slice(from, offset).search(/[\w./-]*$/);
  const end = offset + text.slice(offset, to).search(/[^\w./-]|$/);
  return { start, end, text: text.slice(start, end), before: text.slice(from, start), after: text.slice(end, to) };
}

function suggestKey(label: string, { before, after }: Word, isJson: boolean, separator: string): Suggestion {
  if (/["']$/.test(before)) return { label, kind: 'key', text: label };
  return { label, kind: 'key', text: (isJson ? `"${label}"` : label) + (/^\s*:/.test(after) ? '' : separator) };
}

/** Returns the keys that the map under `parents` may have, or undefined if it is not a map of quantities. */
function listQuantityKeys(parents: readonly string[], kinds: readonly string[]): readonly string[] | undefined {
  const [outer, inner = ''] = [parents.at(-2) ?? '', parents.at(-1)];
  if (/^resources$|[a-z]Resources$/.test(outer) && SIDES.some((side) => side === inner)) {
    // In a PVC, the three parents are `spec.resources.requests`.
    const isPvc =
      parents.some((key) => key.startsWith('volumeClaimTemplate')) ||
      (parents.length === 3 && kinds.includes('PersistentVolumeClaim'));
    return isPvc ? ['storage'] : RESOURCE_NAMES;
  }
  if (outer === 'spec' && inner === 'hard')
    return [...STANDARD_QUOTA_NAMES, 'requests.nvidia.com/gpu', 'count/deployments.apps'];
  return outer === 'limits' && kinds.includes('LimitRange') && BOUNDS.some((bound) => bound === inner)
    ? [...RESOURCE_NAMES, 'storage']
    : undefined;
}

function suggestQuantities(resource: string, typed: string): Suggestion[] {
  if ((resource !== 'cpu' && !isMeasuredInBytes(resource)) || isFinished(resource, typed)) return [];
  const number = /^\d+(?:\.\d+)?/.exec(typed)?.[0];
  const samples = resource === 'cpu' ? ['100m', '250m', '500m', '1', '2'] : ['128Mi', '256Mi', '512Mi', '1Gi', '2Gi'];
  const units = resource === 'cpu' ? (number?.includes('.') ? [''] : ['m', '']) : ['Mi', 'Gi', 'Ti', 'Ki'];
  const labels = number === undefined ? samples : units.map((unit) => number + unit);
  // The first letter of the unit decides, so that both `1g` and `1GB` become `1Gi`.
  const start = typed.slice(0, (number?.length ?? 0) + 1).toLowerCase();
  return labels
    .filter((label) => label.toLowerCase().startsWith(start))
    .map((label) => ({
      label,
      ...(typed.length > start.length && { filterText: typed }),
      text: label,
      kind: 'value',
      detail: formatWithNoun(tryParseQuantity(label)?.nanos ?? 0n, resource === 'cpu' ? 'core' : 'byte'),
    }));
}

/** Suggestions on a valid quantity would swallow Tab or Enter. A bare number of bytes below 1Mi lacks its unit. */
function isFinished(resource: string, typed: string): boolean {
  const nanos = /\d/.test(typed) ? tryParseQuantity(typed)?.nanos : undefined;
  return nanos !== undefined && !(isMeasuredInBytes(resource) && /^[\d.]+$/.test(typed) && nanos > 0n && nanos < MEBI);
}

function buildResourcesSnippet({ cpuRequest, memoryRequest, memoryLimit }: StartingValues, step: number): Suggestion {
  const requests = [`\t\tcpu: \${1:${cpuRequest}}`, `\t\tmemory: \${2:${memoryRequest}}`];
  const text = ['resources:', '\trequests:', ...requests, '\tlimits:', `\t\tmemory: \${3:${memoryLimit}}`].join('\n');
  return {
    label: 'resources',
    detail: 'Requests and a memory limit',
    kind: 'snippet',
    text: text.replaceAll('\t', ' '.repeat(step)),
  };
}
