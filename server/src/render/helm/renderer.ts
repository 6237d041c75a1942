import { compareText, groupBy } from '../../base/collections';
import { ancestorsOf, folderOf, isInside, nameOf, relativeTo } from '../../base/paths';
import { isSameOrigin } from '../../kubernetes/objects/origin';
import { rootFieldOf } from '../../manifest/field';
import type { FileRole } from '../../manifest/manifest';
import { contains } from '../../syntax/tree';
import type { NamedTarget, Project } from '../../targets/project';
import { NO_PATHS, renderIdOf, type Discovery, type Renderable, type Renderer } from '../renderer';
import { addsUnitTo, referencesIn } from './references';
import { helmTracer } from './trace';
import { layersOf, lookUp } from './values';

export const CHART_FILE = 'Chart.yaml';

const KUBERNETES_VERSION = '1.34.0';
const VALUES_NAME = /^(?:values.*|.*[-._]values)\.ya?ml$/;

interface Chart {
  /** A library chart only lends its templates to others. */
  readonly isLibrary: boolean;
}

export const helm: Renderer<Chart> = {
  name: 'helm',
  pluralName: 'Charts',
  entryNames: [CHART_FILE],
  summarise: ({ manifests }) => ({
    isLibrary: manifests.some(({ manifest }) => rootFieldOf(manifest).get('type').string() === 'library'),
  }),
  discover,
  commandsFor({ folder, sources }, namespace = 'default') {
    // Helm reads this flag as CSV. Without --namespace, it would take that of the user's current context.
    const values = sources.files.map(
      (path) => `--values=${/[,"]/.test(path) ? `"${path.replaceAll('"', '""')}"` : path}`,
    );
    const flags = ['--skip-tests', `--kube-version=${KUBERNETES_VERSION}`, `--namespace=${namespace}`];
    return [{ program: 'helm', args: ['template', folder, ...flags, ...values] }];
  },
  tracerOf: helmTracer,
  addsUnit: addsUnitTo,
};

function discover(summaries: ReadonlyMap<string, Chart>, projects: readonly Project[]): Discovery {
  const charts = new Map([...summaries].map(([file, chart]) => [folderOf(file), chart]));
  const chartAround = (folder: string): string | undefined =>
    charts.size > 0 ? [...ancestorsOf(folder)].find((one) => charts.has(one)) : undefined;
  const configured = groupBy(
    projects.flatMap(({ grouping }) => grouping.targets),
    ({ chart }) => chart,
  );
  const renderables = [...charts]
    .sort(([left], [right]) => compareText(left, right))
    .flatMap(([folder, { isLibrary }]) => {
      const parent = chartAround(folderOf(folder));
      const isSubchart = parent !== undefined && isInside(folder, `${parent}/charts`);
      const releases = isLibrary ? [] : (configured.get(folder) ?? (isSubchart ? [] : [undefined]));
      return releases.map((target) => releaseOf(folder, target));
    });
  const byFolder = groupBy(renderables, ({ folder }) => folder);
  const valuesFiles = new Set(renderables.flatMap(({ sources }) => sources.files));
  return {
    renderables,
    roleOf: (path) => (valuesFiles.has(path) ? 'fragment' : roleIn(chartAround(folderOf(path)), path)),
    namedBy(file) {
      const releases = byFolder.get(folderOf(file));
      const files = releases?.flatMap(({ sources }) => sources.files);
      return files && { sources: { files, folders: [folderOf(file)] }, data: NO_PATHS };
    },
    referenceAt({ file, text }, offset, fileAt) {
      const folder = chartAround(folderOf(file));
      const reference = folder === undefined ? undefined : referencesIn(text).find((one) => contains(one, offset));
      if (folder === undefined || !reference) return undefined;
      const releases = [...ancestorsOf(folder)].flatMap((one) => byFolder.get(one) ?? []);
      const layers = (releases.length > 0 ? releases : [releaseOf(folder, undefined)]).flatMap((release) =>
        layersOf(release, file, fileAt),
      );
      const all = layers.flatMap((layer) => lookUp([layer], reference.path) ?? []);
      const definitions = all.filter(
        ({ origin }, index) => all.findIndex((other) => isSameOrigin(other.origin, origin)) === index,
      );
      return { ...reference, folder, definitions };
    },
  };
}

/** A chart with its default values, or with one set from the config. */
function releaseOf(folder: string, configured: NamedTarget | undefined): Renderable {
  const ownFiles = [...new Set(configured?.valuesFiles)];
  return {
    id: renderIdOf(folder, `helm ${configured?.name ?? ''}`),
    renderer: helm,
    folder,
    file: `${folder}/${CHART_FILE}`,
    sources: { files: ownFiles, folders: [folder] },
    ownFiles,
    data: NO_PATHS,
    configured,
    targetNamespace: undefined,
    keepsNamespaces: true,
    obstacle: undefined,
  };
}

function roleIn(chart: string | undefined, path: string): FileRole | undefined {
  const isValues = VALUES_NAME.test(nameOf(path));
  if (chart === undefined) return isValues ? 'values' : undefined;
  const inChart = relativeTo(chart, path);
  if (inChart.startsWith('templates/') || inChart === CHART_FILE || (isValues && !inChart.includes('/')))
    return 'fragment';
  return isValues || /^(?:ci\/)?[^/]+\.ya?ml$/.test(inChart) ? 'values' : 'manifest';
}
