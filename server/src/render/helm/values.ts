import { relativeTo } from '../../base/paths';
import type { FieldPath, Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { nodeAt, type TreeNode } from '../../syntax/tree';
import type { Renderable } from '../renderer';
import type { FileLookup } from '../trace';

/** A values file, and the key under which it holds the values of the chart in question. */
export interface ValuesLayer {
  readonly manifest: Manifest;
  readonly prefix: FieldPath;
}

/** The values that a template sees, the file that wins first. */
export function layersOf(
  chart: Pick<Renderable, 'folder' | 'sources'>,
  template: string,
  fileAt: FileLookup,
): ValuesLayer[] {
  const subcharts = (/^(?:charts\/[^/]+\/)*/.exec(relativeTo(chart.folder, template))?.[0] ?? '')
    .split('/')
    .filter((_, index) => index % 2 === 1);
  const defaults = [0, ...subcharts.map((_, index) => index + 1)].map((depth) => ({
    path: [chart.folder, ...subcharts.slice(0, depth).map((name) => `charts/${name}`), 'values.yaml'].join('/'),
    prefix: subcharts.slice(depth),
  }));
  const extra = chart.sources.files.toReversed().map((path) => ({ path, prefix: subcharts }));
  return [...extra, ...defaults].flatMap(({ path, prefix }) => {
    const manifest = fileAt(path)?.manifests.find((placed) => placed.manifest.root?.kind === 'map')?.manifest;
    return manifest ? [{ manifest, prefix }] : [];
  });
}

export function lookUp(
  layers: readonly ValuesLayer[],
  path: FieldPath,
): { origin: Origin; node: TreeNode } | undefined {
  for (const { manifest, prefix } of layers) {
    const node = nodeAt(manifest.root, [...prefix, ...path]);
    if (node) return { origin: { document: manifest, path: [...prefix, ...path] }, node };
  }
  return undefined;
}
