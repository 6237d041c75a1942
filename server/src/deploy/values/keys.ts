// Reads the keys of values files and of charts, and scores how well a file's keys fit a chart.
import { getOrCreate } from '../../base/collections';
import { getBaseName } from '../../base/paths';
import type { FieldPath } from '../../kubernetes/objects/origin';
import { SMALL_TEXT } from '../../manifest/prefilter';
import { findSizeFilter } from '../../manifest/sizes/formats';
import { mayHoldSizes } from '../../manifest/sizes/written-sizes';
import { findClosestSpelling } from '../../manifest/spelling';
import { listReferences } from '../../render/helm/references';
import { DEFAULTS_FILE } from '../../render/helm/release';
import { findSizeFields } from '../../render/markers';
import type { ChartPart } from '../../render/release-values';
import { parse } from '../../syntax/parse/parse';
import { isNull } from '../../syntax/parse/scalars';
import { splitDocuments } from '../../syntax/scan/split';
import { scanTopLevel } from '../../syntax/scan/top-level';
import type { TreeNode } from '../../syntax/tree';
import type { WorkspaceFiles } from '../sources';

/** The keys of a map, each with the keys below it. A scalar or a list is null, and a YAML null is an empty map. */
export type KeyTree = readonly (readonly [key: string, below: KeyTree | null])[];

/** All that matching needs of a values file, as plain data. */
export interface Outline {
  readonly keys: KeyTree;
  readonly hasSizes: boolean;
}

/** The values that a chart knows at one path. */
export interface ChartKeys {
  readonly below: Map<string, ChartKeys>;
  /** A template takes the value as a whole, so it may have keys that values.yaml lacks. */
  isOpen: boolean;
}

const MAX_DEPTH = 4;
/** Bounds the outline, because aliases can make a tree exponentially large. */
const MAX_KEYS = 20_000;
/** Matches the top-level keys that by convention only hold anchors. */
const ANCHOR_HOLDER = /^(?:x-|[._])/;
/** Matches a file that must be decrypted, or expanded by another tool, before Helm can read it. */
const NEEDS_PREPROCESSING = /^(?:\{[{%]|#@|\$ANSIBLE_VAULT)|\bENC\[AES256_GCM/m;
const TOP_LEVEL_KEY = /^\uFEFF?["']?([\w.-]+)["']? *:/gm;
const TYPO_SCORE = 0.75;
/** The score of a map that a template takes whole, if it shares no key with that map's defaults. */
const UNFAMILIAR_SCORE = 0.6;

/** Returns the unindented keys of a text without parsing it, or undefined if the text cannot be Helm values. */
export function scanValuesKeys({ text }: { text: string }): { keys: string[]; mentionsSizes: boolean } | undefined {
  if (text.length > SMALL_TEXT) return undefined;
  const isObject = scanTopLevel(text, ['apiVersion', 'kind']).values.size === 2;
  if (isObject || NEEDS_PREPROCESSING.test(text) || !findSizeFilter(text)) return undefined;
  return { keys: [...text.matchAll(TOP_LEVEL_KEY)].map(([, key = '']) => key), mentionsSizes: mayHoldSizes(text) };
}

/** Returns undefined if a document of the text is not a map. */
export function readOutline({ text }: { text: string }): Outline | undefined {
  const roots = [...splitDocuments(text)]
    .flatMap(({ start, end }) => parse(text.slice(start, end)).root ?? [])
    .filter((root) => !isNull(root));
  if (roots.some(({ kind }) => kind !== 'map')) return undefined;
  let keyCount = 0;
  const listKeys = (node: TreeNode, depth: number): KeyTree | null => {
    if (node.kind !== 'map') return isNull(node) ? [] : null;
    if (depth === MAX_DEPTH || (keyCount += node.entries.size) > MAX_KEYS) return [];
    return [...node.entries.values()].map(({ key, value }) => [String(key), listKeys(value, depth + 1)]);
  };
  return {
    keys: roots.flatMap((root) => listKeys(root, 0) ?? []).filter(([key]) => !ANCHOR_HOLDER.test(key)),
    hasSizes: roots.some((root) => findSizeFields(root).some(({ kind }) => kind !== 'block')),
  };
}

/** Returns the paths of the values that a template reads. */
export function listTemplatePaths({ text }: { text: string }): FieldPath[] {
  return listReferences(text).map(({ path }) => path);
}

/** Returns the subfolders from which a template opens files with `.Files`, and the starts of other opened paths. */
export function listOpenedPaths({ text }: { text: string }): string[] {
  return [...text.matchAll(/\.Files\.\w+[ (]+(?:printf? +)?"([^"%*?[{]+)/g)].map(([, start = '']) =>
    start.replace(/(?<=\/)[^/]*$/, ''),
  );
}

/** Whether a chart's templates open a file themselves, so that it holds their data and not the chart's values. */
export function isOpenedByChart(path: string, chart: string, files: WorkspaceFiles): boolean {
  return listTemplates(chart, files).some((template) =>
    files.deriveFromText(listOpenedPaths, template)?.some((start) => path.startsWith(`${chart}/${start}`)),
  );
}

function listTemplates(chart: string, files: WorkspaceFiles): string[] {
  return [...files.listManifestFiles(`${chart}/templates`), ...files.listOtherFiles(`${chart}/templates`)];
}

/** Collects the keys of a chart and its dependencies: their defaults, their conditions, and what their templates read. */
export function readChartKeys(parts: readonly ChartPart[], files: WorkspaceFiles): ChartKeys {
  const root = createKeys();
  const descend = (from: ChartKeys, path: FieldPath): ChartKeys =>
    path.reduce((node, key) => getOrCreate(node.below, String(key), createKeys), from);
  const addTree = (node: ChartKeys, tree: KeyTree | null): void => {
    for (const [key, below] of tree ?? []) addTree(descend(node, [key]), below);
  };
  for (const { folder, keys, isPresent, conditions } of parts) {
    for (const condition of conditions) descend(root, condition.split('.'));
    if (!isPresent || folder === undefined) continue;
    addTree(descend(root, keys), files.deriveFromText(readOutline, `${folder}/${DEFAULTS_FILE}`)?.keys ?? []);
    const templates = listTemplates(folder, files);
    // The helpers of a library chart are called with the values of its parent.
    const isLibrary = templates.length > 0 && templates.every((path) => getBaseName(path).startsWith('_'));
    const scope = descend(root, isLibrary ? keys.slice(0, -1) : keys);
    for (const template of templates)
      for (const path of files.deriveFromText(listTemplatePaths, template) ?? []) descend(scope, path).isOpen = true;
  }
  // Only the name of a dependency that is not fetched is known, so any key may be below it.
  for (const { keys, isPresent } of parts) if (!isPresent) descend(root, keys).below.clear();
  if (parts.length > 1) descend(root, ['global']).below.clear();
  return root;
}

/** Returns the share of a file's top-level keys that a chart knows, from 0 to 1. A key may be known in part. */
export function scoreKeys(keys: KeyTree, chart: ChartKeys): number {
  // Helm accepts `global` for every chart, so it does not count against one.
  return scoreEntries(
    keys.filter(([key]) => key !== 'global' || chart.below.has(key)),
    chart,
  );
}

function scoreEntries(keys: KeyTree, { below: known }: ChartKeys): number {
  const scores = keys.map(([key, below]) => {
    const node = known.get(key) ?? known.get(findClosestSpelling(key, [...known.keys()]) ?? '');
    return node ? scoreValue(below, node) * (known.has(key) ? 1 : TYPO_SCORE) : 0;
  });
  return scores.reduce((sum, score) => sum + score, 0) / Math.max(1, scores.length);
}

function scoreValue(keys: KeyTree | null, chart: ChartKeys): number {
  if (chart.below.size === 0 || keys?.length === 0) return 1;
  const score = scoreEntries(keys ?? [], chart);
  if (chart.isOpen) return score > 0 ? 1 : UNFAMILIAR_SCORE;
  return score > 0 ? (1 + score) / 2 : 0;
}

function createKeys(): ChartKeys {
  return { below: new Map(), isOpen: false };
}
