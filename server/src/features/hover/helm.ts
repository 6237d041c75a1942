import { locationOf } from '../../analysis/diagnostics/locations';
import type { Engine } from '../../analysis/engine';
import { folderOf, isInside, relativeTo } from '../../base/paths';
import { isSameOrigin, type Origin } from '../../kubernetes/objects/origin';
import { referencesIn } from '../../render/helm/references';
import { layersOf, lookUp, type ValuesLayer } from '../../render/helm/values';
import { contains, type TreeNode } from '../../syntax/tree';
import type { Cursor } from '../cursor';
import { code, line, link, type Block } from '../markup';
import type { Described } from './hover';

const ABOUT_RESOURCES = /resource|^(?:requests|limits|cpu|memory|storage|size|replicas|replicaCount)$/i;
const MOST_ENTRIES = 12;

/** The values behind a `.Values.resources` in a template, for each set of values that the chart is rendered with. */
export function describeHelmReference(engine: Engine, cursor: Cursor): Described | undefined {
  const found = definitionsOfReference(engine, cursor);
  if (!found) return undefined;
  const { span, chart, definitions, name } = found;
  const blocks = definitions.flatMap(({ origin, node }): Block[] => {
    const base = isInside(origin.document.file, chart) ? chart : engine.workspace.structure.projectOf(`${chart}/`).root;
    const file = link(relativeTo(base, origin.document.file), locationOf(engine.workspace, { origin, onKey: true }));
    if (node.kind === 'scalar')
      return [line`${code(name)} is ${node.text === '' ? 'empty' : code(node.text)} in ${file}.`];
    const list = leavesOf(node, []).map(([path, text]) => line`${path}: ${code(text)}`);
    return list.length > 0
      ? [line`${code(name)} in ${file}:`, { list: list.slice(0, MOST_ENTRIES) }]
      : [line`${code(name)} is empty in ${file}.`];
  });
  return { span, blocks: blocks.length > 0 ? blocks : [line`${code(name)} is not set in the chart's values.`] };
}

export function definitionsOfReference(
  { workspace }: Engine,
  { manifest, offset }: Cursor,
):
  | { span: Described['span']; name: string; chart: string; definitions: { origin: Origin; node: TreeNode }[] }
  | undefined {
  const { file, text } = manifest;
  const chart = workspace.structure.layout.chartOf(folderOf(file));
  const span = chart === undefined ? undefined : referencesIn(text).find((reference) => contains(reference, offset));
  if (chart === undefined || !span?.path.some((key) => ABOUT_RESOURCES.test(String(key)))) return undefined;
  const sets = workspace.renders.holding(file).filter(({ tool }) => tool === 'helm');
  const layers = (sets.length > 0 ? sets : [{ folder: chart, sources: new Set<string>() }]).flatMap(
    (set): ValuesLayer[] => layersOf(set, file, (path) => workspace.sourceAt(path)),
  );
  const all = layers.flatMap((layer) => lookUp([layer], span.path) ?? []);
  const definitions = all.filter(
    ({ origin }, index) => all.findIndex((other) => isSameOrigin(other.origin, origin)) === index,
  );
  return { span, name: text.slice(span.start, span.end), chart, definitions };
}

function leavesOf(node: TreeNode, path: readonly string[]): [string, string][] {
  if (node.kind === 'scalar') return [[path.join('.'), node.text]];
  return path.length > 3
    ? []
    : [...node.entries].slice(0, MOST_ENTRIES).flatMap(([key, { value }]) => leavesOf(value, [...path, String(key)]));
}
