import { folderOf, nameOf, resolveFrom } from '../../base/paths';
import { rootFieldOf } from '../../manifest/field';
import type { SourceFile } from '../../manifest/source-file';
import type { Remote } from '../remotes';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

const REMOTE = /^(?:[\w+.-]+:\/\/|git::)|\?(?:ref|version)=/i;
/** A repository without a scheme, which may as well be a folder here. */
const LIKE_REPOSITORY = /^(?:[\w.-]+@[\w.-]+|github\.com|gitlab\.com|bitbucket\.org)[:/]/i;
const PLUGIN_FIELDS = ['transformers', 'generators', 'validators'];
const REWRITING_FIELDS = [
  'patches',
  'patchesStrategicMerge',
  'patchesJson6902',
  'components',
  'replacements',
  'replicas',
  'transformers',
  'vars',
];

/** A base, a file or a chart that a kustomization takes from elsewhere. */
export interface Import {
  /** As it is written, or for a chart its position in `helmCharts`. */
  readonly entry: string | number;
  readonly remote: Remote | undefined;
  /** Where kustomize looks for a chart. */
  readonly home?: string;
  /** Where it is on disk, and the copy that this is part of. Known once it has been looked for. */
  readonly path?: string;
  readonly copy?: string;
}

export interface Kustomization {
  readonly file: string;
  readonly folder: string;
  readonly component: boolean;
  readonly namespace: string | undefined;
  /** Files, and folders with a kustomization of their own. */
  readonly resources: readonly string[];
  readonly patches: readonly string[];
  /** The patches that have a `target`, and so apply to objects that they do not name. */
  readonly targetedPatches: readonly string[];
  /** It may copy a field from any object to any other. */
  readonly copiesFields: boolean;
  /** Other YAML that steers the build. */
  readonly inputs: readonly string[];
  /** Files that it reads and that are no manifests: what generators take in, and schemas. */
  readonly dataFiles: readonly string[];
  /** It configures transformers or generators, which may name any file in its folder. */
  readonly hasPlugins: boolean;
  /** It may change the values of what it lists. */
  readonly rewrites: boolean;
  /** Entries that are remote, unless they lead to something here. */
  readonly remotes: readonly string[];
  readonly imports: readonly Import[];
  /** Helm values: those of its charts, and those that it puts into a ConfigMap or a Secret. */
  readonly valuesFiles: readonly string[];
}

export function isKustomizationFile(path: string): boolean {
  return KUSTOMIZATION_NAMES.includes(nameOf(path));
}

export function readKustomization({ path, manifests }: SourceFile): Kustomization | undefined {
  const manifest = manifests.find((placed) => placed.manifest.root?.kind === 'map')?.manifest;
  if (!manifest) return undefined;
  const root = rootFieldOf(manifest);
  // Flux has a kind of the same name, which people save under the same file name.
  if (root.get('apiVersion').string()?.includes('fluxcd.io')) return undefined;

  const listed = (...keys: string[]): string[] => keys.flatMap((key) => root.get(key).strings());
  const pathsIn = (...keys: string[]): string[] =>
    keys.flatMap((key) =>
      root
        .get(key)
        .items()
        .flatMap((item) => item.get('path').string() ?? []),
    );
  const resources = listed('resources', 'bases', 'components');
  const patches = [...listed('patchesStrategicMerge', 'patches'), ...pathsIn('patches', 'patchesJson6902')];
  const targetedPatches = ['patches', 'patchesJson6902']
    .flatMap((key) => root.get(key).items())
    .flatMap((item) => (item.get('target').node ? (item.get('path').string() ?? []) : []));
  const inputs = [...listed(...PLUGIN_FIELDS, 'configurations', 'crds'), ...pathsIn('replacements')];
  const generated = ['configMapGenerator', 'secretGenerator'].flatMap((key) =>
    root
      .get(key)
      .items()
      .flatMap((item) => [
        ...item.get('files').strings(),
        ...item.get('envs').strings(),
        item.get('env').string() ?? '',
      ]),
  );
  const dataFiles = [...generated.map(withoutKey), root.at(['openapi', 'path']).string() ?? ''].filter(Boolean);
  // Only a folder can be a repository.
  const remotes = [
    ...[...resources, ...patches, ...inputs, ...dataFiles].filter((entry) => isPath(entry) && REMOTE.test(entry)),
    ...[...resources, ...inputs].filter((entry) => isPath(entry) && LIKE_REPOSITORY.test(entry) && mayBeFolder(entry)),
  ];

  const folder = folderOf(path);
  const local = (entries: string[]): string[] =>
    entries.filter((entry) => isPath(entry) && !REMOTE.test(entry)).map((entry) => resolveFrom(folder, entry));

  const charts = root.get('helmCharts').items();
  const chartHome = resolveFrom(folder, root.at(['helmGlobals', 'chartHome']).string() ?? 'charts');
  const imports = charts.map((chart, entry): Import => {
    const [name = '', url, version = ''] = ['name', 'repo', 'version'].map((key) => chart.get(key).string());
    const home = resolveFrom(chartHome, url && version ? `${name}-${version}/${name}` : name);
    return { entry, home, remote: url === undefined ? undefined : { type: 'chart', url, name, version } };
  });
  const valuesFiles = [
    ...generated.filter((entry) => /^[\w.-]*values[\w.-]*\.ya?ml=|values[^/=]*\.ya?ml$/.test(entry)).map(withoutKey),
    ...charts.flatMap((chart) =>
      [chart.get('valuesFile').string() ?? [], chart.get('additionalValuesFiles').strings()].flat(),
    ),
  ];

  return {
    file: path,
    folder,
    component: root.get('kind').string() === 'Component',
    namespace: root.get('namespace').string(),
    resources: local(resources),
    patches: local(patches),
    targetedPatches: local(targetedPatches),
    copiesFields: ['replacements', 'vars', 'transformers'].some((key) => root.get(key).items().length > 0),
    inputs: local(inputs),
    dataFiles: local(dataFiles),
    hasPlugins: listed(...PLUGIN_FIELDS).length > 0,
    rewrites: REWRITING_FIELDS.some((key) => root.get(key).items().length > 0),
    remotes,
    imports,
    valuesFiles: local(valuesFiles),
  };
}

export function mayBeFolder(path: string): boolean {
  return !/\.(?:ya?ml|json)$/i.test(path) && !isKustomizationFile(path);
}

/** The same lists also take inline YAML. */
function isPath(entry: string): boolean {
  return !entry.includes('\n');
}

/** A generator's file may be written `key=path`. */
function withoutKey(entry: string): string {
  return entry.replace(/^[\w.-]+=/, '');
}
