// Works out what an Argo CD Application deploys.
import { relativeTo, resolveFrom } from '../../base/paths';
import type { Data } from '../../render/data';
import { failedGap, isGap, unsupportedGap, type Gap } from '../../render/gap';
import { helm } from '../../render/helm/renderer';
import type { BuildOptions } from '../../render/kustomize/build';
import { kustomize } from '../../render/kustomize/renderer';
import { splitOciUrl } from '../../render/remotes';
import type { Checkout } from '../checkout';
import { compileDirectoryPattern } from '../globs';
import { toReleaseSource } from '../releases';
import type { SourceResolver, WorkspaceFiles } from '../sources';
import type { DeployerObject, DeploySource, DeploySpec } from '../tool';
import { resolveCluster, type Cluster } from './clusters';
import {
  listSources,
  readReleaseOptions,
  readRevision,
  readSourceSettings,
  readUnfetchedValues,
  type SourceSettings,
} from './helm-source';

/** Matches a `targetRevision` that is a tag, rather than a digest or a range such as `1.x` or `^1.2`. */
const OCI_TAG = /^(?!(?:.*\.)?[xX](?:\.|$))\w[\w.+-]*$/;
const MANIFEST_FILE = /\.(?:ya?ml|json|jsonnet)$/;
/** The options of `source.kustomize` that a kustomization has under the same name. */
const KUSTOMIZE_FIELDS = ['namespace', 'namePrefix', 'nameSuffix', 'commonLabels', 'commonAnnotations', 'patches'];

type ResolvedSource = Pick<DeploySpec, 'source' | 'assumption' | 'takesFrom' | 'unfetchedValues'>;

/** `selected` is the cluster that a generator has chosen for the Application. */
export function planApplication(
  application: DeployerObject,
  clusters: readonly Cluster[],
  selected?: Cluster,
): DeploySpec[] {
  const spec = application.data.get('spec');
  const sources = listSources(application.data);
  return sources.filter(deploysSomething).map((source, position) => {
    const [resolved, writtenPins] = application.sources.pins.collect(() => resolveSource(application, source));
    return {
      by: application.by,
      skipsNonSyncHooks: true,
      rank: sources.length > 1 ? position : undefined,
      ...resolveCluster(spec.get('destination'), application, clusters, selected),
      namespace: spec.string('destination', 'namespace'),
      managedMetadata: readManagedMetadata(spec.get('syncPolicy')),
      ...resolved,
      writtenPins,
    };
  });
}

/** A source with only a `ref` supplies files to other sources, and a source without any location is part of a patch. */
function deploysSomething(source: Data): boolean {
  const has = (key: string): boolean => source.string(key) !== undefined;
  return has('path') || has('chart') || (has('repoURL') && !has('ref'));
}

/** Argo CD labels only a namespace that it is told to create. */
function readManagedMetadata(syncPolicy: Data): DeploySpec['managedMetadata'] {
  const metadata = syncPolicy.get('managedNamespaceMetadata');
  if (!metadata.present || !syncPolicy.strings('syncOptions').includes('CreateNamespace=true')) return undefined;
  const readMap = (key: string): [string, string][] =>
    metadata.entries(key).map(([name, value]) => [name, value.string() ?? '']);
  return { labels: readMap('labels'), annotations: readMap('annotations') };
}

function resolveSource(application: DeployerObject, source: Data): ResolvedSource {
  const { sources } = application;
  const path = source.string('path') ?? '.';
  const checkout = findCheckout(application, source);
  if (isGap(checkout)) {
    const unfetchedValues = checkout.cause === 'unfetched' ? readUnfetchedValues(application, source) : undefined;
    return { source: { gap: checkout }, unfetchedValues };
  }
  // The URL of an OCI source names the artifact itself, and Argo CD then ignores `chart`.
  const isChart = source.string('chart') !== undefined && !splitOciUrl(source.string('repoURL') ?? '');
  const folder = sources.resolveFolder(checkout, isChart ? '.' : path);
  if (typeof folder !== 'string') return { source: { gap: folder } };
  const settings = readSourceSettings(application, source, folder);
  const common = { assumption: checkout.assumption, takesFrom: settings.takesFrom };
  const fail = (gap: Gap, claimedFolder?: string): ResolvedSource => ({ ...common, source: { gap, claimedFolder } });
  const [charts, builds] = [sources.workspace.catalog.get(helm), sources.workspace.catalog.get(kustomize)];

  if (settings.data.get('plugin').present) return fail(unsupportedGap('it is rendered by an Argo CD plugin'));
  // Explicit options decide the type of the source. Without any, the files in its folder do.
  const type =
    ['helm', 'kustomize', 'directory'].find((key) => hasOptions(settings.data.get(key))) ??
    (charts.has(folder) ? 'helm' : builds.has(folder) ? 'kustomize' : 'directory');
  if (type === 'directory')
    return { ...common, source: resolveDirectory(settings.data.get('directory'), folder, path, sources.workspace) };
  if (type === 'kustomize') {
    if (!builds.has(folder)) return fail(failedGap(`its path ${path} contains no kustomization`));
    const installed = application.settings.find(({ declaration }) => declaration.buildOptions)?.declaration
      .buildOptions;
    const options = { ...installed, ...readBuildOptions(settings, folder, sources) };
    return { ...common, source: { renderable: builds.build(folder, options) } };
  }
  if (!charts.has(folder)) return fail(failedGap(`its path ${path} contains no chart`));
  const release = readReleaseOptions(application, { settings, folder, checkout });
  if (isGap(release)) return fail(release, folder);
  const assumption = release.assumption ?? checkout.assumption;
  return { ...common, source: toReleaseSource(folder, release.options, sources.workspace), assumption };
}

/** Argo CD ignores the options for Helm, Kustomize or a directory if they are all empty. */
function hasOptions(options: Data): boolean {
  const isSet = (option: Data): boolean => option.string() !== undefined || option.items().length > 0;
  return options.leaves().some(([, option]) => option.value !== false && isSet(option));
}

function findCheckout({ by, home, sources }: DeployerObject, source: Data): Checkout | Gap {
  const [url = '', version = '', name, path] = source.stringsAt('repoURL', 'targetRevision', 'chart', 'path');
  const artifact = splitOciUrl(url);
  if (artifact) return sources.findChart({ type: 'chart', ...artifact, version, isTag: OCI_TAG.test(version) }, home);
  if (name === undefined) return sources.findGitRepository(url, readRevision(by, source), home, path);
  // A repository without a scheme is an OCI registry.
  return sources.findChart({ type: 'chart', url: url.includes('://') ? url : `oci://${url}`, name, version }, home);
}

function readBuildOptions(settings: SourceSettings, folder: string, sources: SourceResolver): BuildOptions {
  const options = settings.data.get('kustomize');
  const toFolder = (entry: string): string => sources.requestFolder(resolveFrom(folder, `./${entry}`));
  const exists = (entry: string): boolean => sources.workspace.catalog.get(kustomize).has(toFolder(entry));
  const ignoresMissing = options.get('ignoreMissingComponents').isTrue;
  const components = options.strings('components').filter((entry) => !ignoresMissing || exists(entry));
  const replicas = options
    .items('replicas')
    .map((item) => ({ name: item.get('name').value, count: Number(item.get('count').value) }));
  const copiedOptions = options
    .entries()
    .filter(([key, { value }]) => KUSTOMIZE_FIELDS.includes(key) && (value ?? '') !== '');
  const fields = [
    ...copiedOptions.map(([key, { value }]) => [key, value] as const),
    ...Object.entries({ components, replicas }).filter(([, list]) => list.length > 0),
  ];
  if (fields.length === 0) return {};
  // Override files may each hold some of the options. Findings are traced to the file whose options can set sizes.
  const sizesAddress = settings.findAddress(options.get(options.get('patches').present ? 'patches' : 'replicas'));
  return {
    added: { fields: Object.fromEntries(fields), address: { ...sizesAddress, path: sizesAddress.path.slice(0, -1) } },
    components: components.map(toFolder),
  };
}

function resolveDirectory(options: Data, folder: string, path: string, workspace: WorkspaceFiles): DeploySource {
  const [isIncluded, isExcluded] = options
    .stringsAt('include', 'exclude')
    .map((pattern) => (pattern === undefined ? undefined : compileDirectoryPattern(pattern)));
  const isApplied = (file: string): boolean => {
    const name = relativeTo(folder, file);
    return (
      (options.get('recurse').isTrue || !name.includes('/')) &&
      (options.get('disableExtensionFilter').isTrue || MANIFEST_FILE.test(name)) &&
      (isIncluded?.(name) ?? true) &&
      !isExcluded?.(name) &&
      !hasSkipMarker(workspace.readText(file))
    );
  };
  const files = workspace.listManifestFiles(folder);
  const hasJsonnet = workspace.listOtherFiles(folder).some((file) => isJsonnet(file) && isApplied(file));
  const partialGap = hasJsonnet ? unsupportedGap('its Jsonnet files are not evaluated') : undefined;
  if (files.length === 0) return { gap: partialGap ?? failedGap(`its path ${path} contains no YAML or JSON files`) };
  return { files: files.filter(isApplied), partialGap };
}

/** Argo CD evaluates Jsonnet files. Planning only notices that they exist. */
export function isJsonnet(path: string): boolean {
  return path.endsWith('.jsonnet');
}

/** Argo CD leaves a file out of a directory source if this marker is anywhere in its text. */
export function hasSkipMarker(text = ''): boolean {
  return text.includes('+argocd:skip-file-rendering');
}
