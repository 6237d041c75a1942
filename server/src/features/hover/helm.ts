import type { Analysis } from '../../analysis/analysis';
import { isInside, relativeTo } from '../../base/paths';
import type { ResolvedReference } from '../../render/renderer';
import type { TreeNode } from '../../syntax/tree';
import type { Cursor } from '../cursor';
import { code, line, link, type Block } from '../markup';
import type { Described } from './described';

const ABOUT_RESOURCES = /resource|^(?:requests|limits|cpu|memory|storage|size|replicas|replicaCount)$/i;
const MOST_ENTRIES = 12;

/** The values behind a `.Values.resources` in a template, for each set of values that the chart is rendered with. */
export function describeHelmReference(analysis: Analysis, cursor: Cursor): Described | undefined {
  const span = referenceUnder(analysis, cursor);
  if (!span) return undefined;
  const { folder: chart, definitions } = span;
  const name = cursor.manifest.text.slice(span.start, span.end);
  const blocks = definitions.flatMap(({ origin, node }): Block[] => {
    const base = isInside(origin.document.file, chart) ? chart : analysis.projectRootOf(`${chart}/`);
    const file = link(relativeTo(base, origin.document.file), analysis.locationOf({ origin, onKey: true }));
    if (node.kind === 'scalar')
      return [line`${code(name)} is ${node.text === '' ? 'empty' : code(node.text)} in ${file}.`];
    const list = leavesOf(node, []).map(([path, text]) => line`${path}: ${code(text)}`);
    return list.length > 0
      ? [line`${code(name)} in ${file}:`, { list: list.slice(0, MOST_ENTRIES) }]
      : [line`${code(name)} is empty in ${file}.`];
  });
  return { span, blocks: blocks.length > 0 ? blocks : [line`${code(name)} is not set in the chart's values.`] };
}

export function referenceUnder(analysis: Analysis, { manifest, offset }: Cursor): ResolvedReference | undefined {
  const reference = analysis.referenceAt(manifest, offset);
  return reference?.path.some((key) => ABOUT_RESOURCES.test(String(key))) ? reference : undefined;
}

function leavesOf(node: TreeNode, path: readonly string[]): [string, string][] {
  if (node.kind === 'scalar') return [[path.join('.'), node.text]];
  return path.length > 3
    ? []
    : [...node.entries].slice(0, MOST_ENTRIES).flatMap(([key, { value }]) => leavesOf(value, [...path, String(key)]));
}
