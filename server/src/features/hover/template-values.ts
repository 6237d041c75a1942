import type { Analysis } from '../../analysis/analysis';
import { isInside, relativeTo } from '../../base/paths';
import type { ResolvedReference } from '../../render/renderer';
import type { TreeNode } from '../../syntax/tree';
import type { Cursor } from '../cursor';
import { code, line, link, type Block } from '../markup';

const SIZE_KEY = /resource|^(?:requests|limits|cpu|memory|storage|size|replicas|replicaCount)$/i;
const MAX_ENTRIES = 12;
const MAX_FILES = 2;

/** Shows what a reference such as `.Values.resources` is set to in each values file of the chart. */
export function describeValueReference(analysis: Analysis, cursor: Cursor, reference: ResolvedReference): Block[] {
  const { folder: chart, definitions } = reference;
  const name = cursor.manifest.text.slice(reference.start, reference.end);
  const blocks = definitions.slice(0, MAX_FILES).flatMap(({ origin, node }): Block[] => {
    const base = isInside(origin.document.file, chart) ? chart : analysis.getProjectRoot(`${chart}/`);
    const file = link(relativeTo(base, origin.document.file), analysis.locate({ origin, onKey: true }));
    if (node.kind === 'scalar')
      return [line`${code(name)} is ${node.text === '' ? 'empty' : code(node.text)} in ${file}.`];
    const list = listScalars(node, []).map(([path, text]) => line`${path}: ${code(text)}`);
    return list.length > 0
      ? [line`${code(name)} in ${file}:`, { list: list.slice(0, MAX_ENTRIES) }]
      : [line`${code(name)} is empty in ${file}.`];
  });
  if (definitions.length > MAX_FILES) blocks.push(line`Go to Definition lists all ${definitions.length} files.`);
  return blocks.length > 0 ? blocks : [line`${code(name)} is not set in the chart's values.`];
}

/** Finds the template's reference to a value at the cursor, if that value is about resources, storage or replicas. */
export function findValueReference(analysis: Analysis, { manifest, offset }: Cursor): ResolvedReference | undefined {
  const reference = analysis.resolveReference(manifest, offset);
  return reference?.path.some((key) => SIZE_KEY.test(String(key))) ? reference : undefined;
}

/** Flattens a value into pairs of a dotted path and a text, down to four levels. */
function listScalars(node: TreeNode, path: readonly string[]): [string, string][] {
  if (node.kind === 'scalar') return [[path.join('.'), node.text]];
  return path.length > 3
    ? []
    : [...node.entries].slice(0, MAX_ENTRIES).flatMap(([key, { value }]) => listScalars(value, [...path, String(key)]));
}
