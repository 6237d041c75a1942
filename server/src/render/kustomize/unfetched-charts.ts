// Finds the values that a build gives to the charts that it would inflate, but that are not fetched.
import { isDeepEqual } from '../../base/collections';
import { resolveFrom } from '../../base/paths';
import { getRootField, type Field } from '../../manifest/field';
import type { Manifest } from '../../manifest/manifest';
import { toYaml } from '../../syntax/plain-data';
import { Data } from '../data';
import type { ValuesSource, UnfetchedValues } from '../release-values';
import type { FileView, Renderable } from '../renderer';
import type { Build } from './build';
import type { Kustomization } from './kustomization';
import { getField, OLD_CHART_KEYS, readChartReference } from './references';
import { isOnDisk } from './rewrite';

export function listUnfetchedCharts({ settings: { closure } }: Renderable<Build>, files: FileView): UnfetchedValues[] {
  return closure.flatMap((kustomization) => {
    const missing = kustomization.imports.filter((chart) => chart.home !== undefined && !isOnDisk(chart, files));
    const sources = missing.length > 0 ? [kustomization.file, ...kustomization.inputs] : [];
    return sources
      .flatMap((path) => files.getFile(path)?.manifests ?? [])
      .flatMap(({ manifest, index }) =>
        listChartFields(getRootField(manifest)).flatMap(({ chart, keys }) => {
          const { remote, valuesFiles } = readChartReference(chart, undefined, keys);
          if (!missing.some((imported) => isDeepEqual(imported.remote, remote))) return [];
          const namespace = closure[0]?.namespace ?? kustomization.namespace ?? getField(chart, 'namespace').string();
          return { values: listValues(chart, index, valuesFiles, kustomization), parameters: [], namespace };
        }),
      );
  });
}

function listChartFields(root: Field): { chart: Field; keys?: typeof OLD_CHART_KEYS }[] {
  if (root.get('kind').string() === 'HelmChartInflationGenerator') return [{ chart: root }];
  const listItems = (key: string): Field[] => getField(root, key).items();
  return [
    ...listItems('helmCharts').map((chart) => ({ chart })),
    ...listItems('helmChartInflationGenerator').map((chart) => ({ chart, keys: OLD_CHART_KEYS })),
  ];
}

/** `valuesMerge` ranks `valuesInline` against `valuesFile`, and `additionalValuesFiles` override both. */
function listValues(chart: Field, index: number, names: readonly string[], { folder }: Kustomization): ValuesSource[] {
  const files = names.map((name) => ({ file: resolveFrom(folder, name) }));
  const main = files.splice(0, files.length - getField(chart, 'additionalValuesFiles').strings().length);
  const written = ['valuesInline', 'valuesLocal'].map((key) => getField(chart, key)).find(({ isMap }) => isMap);
  if (!written) return [...main, ...files];
  const { file, text } = chart.origin.document as Manifest;
  const { path } = written;
  const inline = { text: toYaml(Data.parse(text).get(...path).value ?? {}), address: { file, index, path } };
  const mode = getField(chart, 'valuesMerge').string();
  return [...(mode === 'merge' ? [inline, ...main] : mode === 'replace' ? [inline] : [...main, inline]), ...files];
}
