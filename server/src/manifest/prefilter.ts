// Decides from a scan of the top level which documents need no parsing. If the scan is unsure, the document is parsed.
import { splitDocuments } from '../syntax/scan/split';
import { scanTopLevel, type TopLevel } from '../syntax/scan/top-level';
import { isCrd, isForeignApi } from './classify';
import { expectsObjects, type DeployerTypes, type FileRole } from './manifest';

/** Any text up to this size is cheap to parse and to keep. */
export const SMALL_TEXT = 256 * 2 ** 10;

const HEADER_KEYS = ['apiVersion', 'kind'];
const API_VERSION_PATTERN = /^(?:[\w.-]+\/)?v\d/;
/** Matches the start of nearly every manifest, which then needs no scan. */
const USUAL_HEADER = /^(?:---\n)?apiVersion: (?:apps\/|batch\/)?v1\nkind: (?!Custom)\w+\n/;
const ONE_WORD = /^["']?[\w./-]+["']?\s*$/;
const RESOURCES_KEY = /[rR]esources["']?:/;
const WRITTEN_QUANTITY = /\b(?:cpu|memory|storage)["']?:[ \t]*["']?[\d.]/;
const EMPTY_BLOCK = /^ *resources: \{\}/m;
const PATCH_OR_KUSTOMIZATION = /\/resources\/(?:requests|limits)\b|^resources:\s*[-[#]/m;

export function isWorthParsing(document: string, role: FileRole): boolean {
  if (USUAL_HEADER.test(document)) return true;
  const mayBeFragment = !expectsObjects(role) && (document.length <= SMALL_TEXT || mayHoldResources(document));
  if (!mayBeFragment && !mentionsHeader(document)) return false;
  const topLevel = scanTopLevel(document, HEADER_KEYS);
  if (isCrd(topLevel.values.get('kind')?.word)) return false;
  return mayBeFragment || !topLevel.isComplete || hasHeader(topLevel);
}

/** Whether a document that does not parse was meant for Kubernetes. */
export function looksLikeObject(document: string): boolean {
  const topLevel = scanTopLevel(document, HEADER_KEYS);
  // In a flow map, one stray bracket or quote hides all the keys after it.
  const isCutShort = topLevel.isFlow && !topLevel.isComplete;
  return hasHeader(topLevel) || (isCutShort && API_VERSION_PATTERN.test(topLevel.values.get('apiVersion')?.word ?? ''));
}

/** Whether a document's own header names a deployer, such as an Argo CD Application. False if the scan is unsure. */
export function hasDeployerHeader(document: string, deployers: DeployerTypes | undefined): boolean {
  const mentioned = deployers?.types.filter(({ group }) => document.includes(group)) ?? [];
  // The scan does not split lines at a lone CR, so another document could be hidden after one.
  if (mentioned.length === 0 || /\r(?!\n)/.test(document)) return false;
  const { values, isComplete } = scanTopLevel(document, HEADER_KEYS);
  const [apiVersion = '', writtenKind] = HEADER_KEYS.map((key) => {
    const value = values.get(key);
    return value && ONE_WORD.test(document.slice(value.start, value.end)) ? value.word : undefined;
  });
  return isComplete && mentioned.some(({ group, kind }) => kind === writtenKind && apiVersion.startsWith(`${group}/`));
}

/** Whether a file is large and holds nothing to check. */
export function isBulkData(text: string, role: FileRole): boolean {
  if (text.length <= SMALL_TEXT || (!expectsObjects(role) && mayHoldResources(text))) return false;
  if (!mentionsHeader(text)) return true;
  for (const { start, end } of splitDocuments(text))
    if (isWorthParsing(text.slice(start, end), 'manifest')) return false;
  return true;
}

/** Whether a file that is too large to read looks like a manifest, judging by its first and last parts. */
export function endsLookLikeManifest(head: string, tail: string): boolean {
  const scans = [head, `cut off:\n${tail.slice(tail.indexOf('\n') + 1 || tail.length)}`].map((part) =>
    [...splitDocuments(part)].map(({ start, end }) => scanTopLevel(part.slice(start, end), HEADER_KEYS)),
  );
  const [first = [], last = []] = scans;
  // A document's header may be split between the parts, as in a List, whose `items` come before its `kind`.
  const joined = [first.at(-1), last[0], scanClosingEntries(tail)].flatMap((top) => [...(top?.values ?? [])]);
  return [...first, ...last, { values: new Map(joined) }].some(hasHeader);
}

/** Scans the last entries of a JSON object. They are top-level if a single brace closes both them and the text. */
function scanClosingEntries(tail: string): TopLevel | undefined {
  for (const { index } of tail.matchAll(/"(?:apiVersion|kind)"\s*:/g)) {
    const topLevel = scanTopLevel(`{${tail.slice(index)}`, HEADER_KEYS);
    if (topLevel.isComplete) return topLevel;
  }
  return undefined;
}

function mentionsHeader(text: string): boolean {
  return text.includes('apiVersion') && text.includes('kind');
}

function hasHeader({ values }: Pick<TopLevel, 'values'>): boolean {
  const [apiVersion, kind] = [values.get('apiVersion'), values.get('kind')];
  return apiVersion !== undefined && kind !== undefined && !isForeignApi(apiVersion.word, kind.word);
}

function mayHoldResources(text: string): boolean {
  const hasBlock = EMPTY_BLOCK.test(text) || (RESOURCES_KEY.test(text) && WRITTEN_QUANTITY.test(text));
  return hasBlock || PATCH_OR_KUSTOMIZATION.test(text);
}
