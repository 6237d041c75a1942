// What an Argo CD Application deploys.
import { relativeTo, resolveFrom } from '../../base/paths';
import { removeLogin } from '../../base/redact';
import type { Data } from '../../render/data';
import { broken, isGap, unsupported, type Gap } from '../../render/gap';
import { helm } from '../../render/helm/renderer';
import type { BuildOptions } from '../../render/kustomize/build';
import { kustomize } from '../../render/kustomize/renderer';
import { splitOciUrl } from '../../render/remotes';
import { compileDirectoryPattern } from '../globs';
import { toReleaseSource } from '../releases';
import type { Checkout, SourceResolver, WorkspaceFiles } from '../sources';
import type { DeploySource, DeploySpec } from '../tool';
import { readReleaseOptions, readSourceSettings, type Application, type SourceSettings } from './helm-source';

const IN_CLUSTER = /^(?:in-cluster|kubernetes\.default(?:\.svc(?:\.cluster\.local)?)?(?::443)?)$/;
/** Anything else is a digest, or a range such as `1.x` or `^1.2`. */
const OCI_TAG = /^(?!(?:.*\.)?[xX](?:\.|$))\w[\w.+-]*$/;
const MANIFEST_FILE = /\.(?:ya?ml|json|jsonnet)$/;
/** The options that a kustomization has under the same name. */
const KUSTOMIZE_FIELDS = ['namespace', 'namePrefix', 'nameSuffix', 'commonLabels', 'commonAnnotations', 'patches'];

export function planApplication(application: Application, sources: SourceResolver): DeploySpec[] {
  const spec = application.data.get('spec');
  const several = spec.get('sources').items();
  const all =
    several.length > 0
      ? several
      : [spec.get('sourceHydrator', 'drySource'), spec.get('source')].filter(({ present }) => present).slice(0, 1);
  return all.filter(deploysSomething).map((source, position) => ({
    by: application.by,
    skipsNonSyncHooks: true,
    rank: all.length > 1 ? position : undefined,
    ...readDestination(spec),
    managedMetadata: readManagedMetadata(spec.get('syncPolicy')),
    ...resolveSource(application, source, all, sources),
  }));
}

/** A source may only lend its files by `ref`, and one that names no place at all is part of a patch. */
function deploysSomething(source: Data): boolean {
  const has = (key: string): boolean => source.get(key).string() !== undefined;
  return has('path') || has('chart') || (has('repoURL') && !has('ref'));
}

export function readDestination(spec: Data): Pick<DeploySpec, 'cluster' | 'namespace'> {
  const server = spec.get('destination', 'server').string();
  const address = server && removeLogin(server).replace(/\?.*/, '');
  // One host may serve several clusters, each on its own port or path.
  const cluster =
    spec.get('destination', 'name').string() ?? address?.replace(/^\w+:\/\/|:(?:443|6443)(?=\/|$)|\/+$/g, '');
  return {
    cluster: cluster === undefined || IN_CLUSTER.test(cluster) ? undefined : cluster,
    namespace: spec.get('destination', 'namespace').string(),
  };
}

/** Argo CD labels only a namespace that it is told to create. */
function readManagedMetadata(syncPolicy: Data): DeploySpec['managedMetadata'] {
  const metadata = syncPolicy.get('managedNamespaceMetadata');
  if (!metadata.present || !syncPolicy.get('syncOptions').strings().includes('CreateNamespace=true')) return undefined;
  const textsOf = (key: string): [string, string][] =>
    metadata
      .get(key)
      .entries()
      .map(([name, value]) => [name, value.string() ?? '']);
  return { labels: textsOf('labels'), annotations: textsOf('annotations') };
}

/** `source` is one of `allSources`, as it is written in the Application. */
function resolveSource(
  application: Application,
  source: Data,
  allSources: readonly Data[],
  sources: SourceResolver,
): Pick<DeploySpec, 'source' | 'doubt' | 'takesFrom'> {
  const { workspace } = sources;
  const path = source.get('path').string() ?? '.';
  const checkout = findCheckout(source, application.home, sources);
  if (isGap(checkout)) return { source: { gap: checkout } };
  const folder = sources.resolveFolder(checkout, source.get('chart').string() && !isOciSource(source) ? '.' : path);
  if (typeof folder !== 'string') return { source: { gap: folder } };
  const settings = readSourceSettings(application.by, source, folder, sources);
  const common = { doubt: checkout.assumption, takesFrom: settings.takesFrom };
  const fail = (gap: Gap, claimedFolder?: string): ReturnType<typeof resolveSource> => ({
    ...common,
    source: { gap, claimedFolder },
  });
  const [charts, builds] = [workspace.catalog.get(helm), workspace.catalog.get(kustomize)];

  if (settings.data.get('plugin').present) return fail(unsupported('it is rendered by a plugin of Argo CD'));
  const type =
    ['helm', 'kustomize', 'directory'].find((key) => hasOptions(settings.data.get(key))) ??
    (charts.has(folder) ? 'helm' : builds.has(folder) ? 'kustomize' : 'directory');
  if (type === 'directory')
    return { ...common, source: resolveDirectory(settings.data.get('directory'), folder, path, workspace) };
  if (type === 'kustomize') {
    if (!builds.has(folder)) return fail(broken(`its path ${path} holds no kustomization`));
    return { ...common, source: { renderable: builds.build(folder, readBuildOptions(settings, folder, sources)) } };
  }
  if (!charts.has(folder)) return fail(broken(`its path ${path} holds no chart`));
  const release = readReleaseOptions(application, { settings, allSources, folder, checkout }, sources);
  if (isGap(release)) return fail(release, folder);
  return {
    ...common,
    source: toReleaseSource(folder, release.options, workspace),
    doubt: release.assumption ?? common.doubt,
  };
}

/** Argo CD drops the options for Helm, Kustomize or a directory if all are empty, and then they do not select that type. */
function hasOptions(options: Data): boolean {
  return options
    .leaves()
    .some(([, option]) => option.value !== false && (option.string() !== undefined || option.items().length > 0));
}

function findCheckout(source: Data, home: string, sources: SourceResolver): Checkout | Gap {
  const [url = '', version = '', name, path] = source.stringsAt('repoURL', 'targetRevision', 'chart', 'path');
  const artifact = splitOciUrl(url);
  if (artifact) return sources.findChart({ type: 'chart', ...artifact, version, isTag: OCI_TAG.test(version) }, home);
  if (name === undefined) return sources.findGitRepository(url, version, home, path);
  // A repository without a scheme is an OCI registry.
  return sources.findChart({ type: 'chart', url: url.includes('://') ? url : `oci://${url}`, name, version }, home);
}

/** The URL of such a source names the artifact itself, and Argo CD ignores `chart`. */
function isOciSource(source: Data): boolean {
  return splitOciUrl(source.get('repoURL').string() ?? '') !== undefined;
}

function readBuildOptions(settings: SourceSettings, folder: string, sources: SourceResolver): BuildOptions {
  const options = settings.data.get('kustomize');
  const folderOf = (entry: string): string => sources.requestFolder(resolveFrom(folder, `./${entry}`));
  const components = options
    .get('components')
    .strings()
    .filter(
      (entry) =>
        !options.get('ignoreMissingComponents').isTrue || sources.workspace.catalog.get(kustomize).has(folderOf(entry)),
    );
  const replicas = options
    .get('replicas')
    .items()
    .map((item) => ({ name: item.get('name').value, count: Number(item.get('count').value) }));
  const fields = [
    ...options
      .entries()
      .flatMap(([key, { value, present }]) =>
        KUSTOMIZE_FIELDS.includes(key) && present && value !== '' ? [[key, value] as const] : [],
      ),
    ...Object.entries({ components, replicas }).filter(([, list]) => list.length > 0),
  ];
  if (fields.length === 0) return {};
  // The options may be divided among files, and those with sizes in them are the ones to trace to.
  const sizes = settings.findAddress(options.get(options.get('patches').present ? 'patches' : 'replicas'));
  return {
    added: { fields: Object.fromEntries(fields), address: { ...sizes, path: sizes.path.slice(0, -1) } },
    components: components.map(folderOf),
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
  const partialGap = hasJsonnet ? unsupported('its Jsonnet files are not evaluated') : undefined;
  if (files.length === 0) return { gap: partialGap ?? broken(`its path ${path} holds no YAML or JSON file`) };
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
