// Reads the Helm settings of an Application's source, and orders its values as Argo CD does.
import picomatch from 'picomatch';
import { getFolder } from '../../base/paths';
import { redact, removeLogin } from '../../base/redact';
import { childAddress, type Address } from '../../render/address';
import { Data, mergeData } from '../../render/data';
import { failedGap, isGap, type Gap } from '../../render/gap';
import type { ReleaseOptions } from '../../render/helm/release';
import type { Parameter, ValuesSource, UnfetchedValues } from '../../render/release-values';
import { toYaml } from '../../syntax/plain-data';
import { isPinnedPath } from '../../targets/pins';
import type { Checkout } from '../checkout';
import { replaceUnknownVariables } from '../releases';
import type { Revision } from '../revisions';
import type { SourceResolver } from '../sources';
import type { DeployerObject } from '../tool';

const WILDCARD = /[*?[]/;
const COMMIT_VARIABLE = /^ARGOCD_APP_REVISION(?:_SHORT(?:_8)?)?$/;
/** Matches the start of a path in another source of the Application, such as `$values/`, which is not a variable. */
const SOURCE_REFERENCE = /^\$(?!\{|ARGOCD_)[^/]+\//;

/** The settings of one source, after the `.argocd-source` files in its folder have overridden them. */
export interface SourceSettings {
  readonly data: Data;
  /** The override files that exist. */
  readonly takesFrom: readonly Address[];
  /** Returns where a part of `data` is written, or would be written. */
  findAddress(part: Data): Address;
}

interface ChartSource {
  readonly settings: SourceSettings;
  readonly folder: string;
  readonly checkout: Checkout;
}

/** An entry of `valueFiles` or `fileParameters`, with the absolute path or pattern that it resolves to. */
interface ResolvedEntry extends Pick<Checkout, 'assumption'> {
  readonly entry: string;
  readonly file: string;
}

/** Argo CD takes `sources` if there are any, or else the hydrator's source, or else `source`. */
export function listSources(application: Data): Data[] {
  const spec = application.get('spec');
  const single = [spec.get('sourceHydrator', 'drySource'), spec.get('source')].filter(({ present }) => present);
  return spec.items('sources').length > 0 ? spec.items('sources') : single.slice(0, 1);
}

/** Reads the revision of a source or of a git generator. */
export function readRevision({ address }: DeployerObject['by'], holder: Data, key = 'targetRevision'): Revision {
  return { name: holder.string(key) ?? '', kind: 'any', address: childAddress(address, holder.get(key).path) };
}

export function readSourceSettings({ by, sources }: DeployerObject, written: Data, folder: string): SourceSettings {
  const overrides = ['', `-${by.name}`].flatMap((suffix) => {
    const file = `${folder}/.argocd-source${suffix}.yaml`;
    const data = Data.parse(sources.readValuesFile(file));
    return data.entries().length > 0 ? [{ data, address: { file, index: 0, path: [] } }] : [];
  });
  return {
    data: new Data(overrides.reduce((merged, { data }) => mergeData(merged, data.value), written.value)),
    takesFrom: overrides.map(({ address }) => address),
    findAddress({ path }) {
      const override = overrides.findLast(({ data }) => data.get(...path).present);
      return childAddress(override?.address ?? childAddress(by.address, written.path), path);
    },
  };
}

export function readReleaseOptions(
  application: DeployerObject,
  chart: ChartSource,
): { options: ReleaseOptions; assumption: string | undefined } | Gap {
  const { settings } = chart;
  const helm = settings.data.get('helm');
  const expand = createVariableExpander(application, settings.data);
  const expandPath = (entry = ''): string => {
    const reference = SOURCE_REFERENCE.exec(entry)?.[0] ?? '';
    return reference + expand(entry.slice(reference.length));
  };
  const entries = helm.strings('valueFiles').map(expandPath);
  const localEntries = entries.flatMap((entry) =>
    entry.includes('://') ? [] : resolveEntry(application, entry, chart),
  );
  const resolved = localEntries.filter((entry) => 'file' in entry);
  const files =
    localEntries.find(isGap) ??
    listValuesFiles(resolved, helm.get('ignoreMissingValueFiles').isTrue, application.sources);
  if (isGap(files)) return files;

  const parameters = helm.items('parameters').map((item) => toParameter(item, expand, settings));
  for (const item of helm.items('fileParameters')) {
    const entry = resolveEntry(application, expandPath(item.string('path')), chart);
    if (isGap(entry)) return entry;
    parameters.push({ flag: 'set-file', name: item.string('name') ?? '', value: entry.file, address: undefined });
  }
  const [name = application.by.name, namespace, kubeVersion] = helm.stringsAt(
    'releaseName',
    'namespace',
    'kubeVersion',
  );
  const values = [...files, ...readInlineValues(settings, files.length > 0 || isPinnedPath(chart.folder))];
  const apiVersions = helm.strings('apiVersions');
  const skipsSchema = helm.get('skipSchemaValidation').isTrue;
  // A values file cannot be read if it is a URL, or if its path still has a template action or a variable.
  const unreadable = entries.find((entry) => /:\/\/|\{\{|\$\{|\$ARGOCD_/.test(entry));
  return {
    options: {
      name: replaceUnknownVariables(name),
      values,
      parameters,
      namespace,
      kubeVersion,
      apiVersions,
      skipsSchema,
    },
    assumption: unreadable
      ? `Assumes that requests, limits and replica counts do not depend on ${redact(removeLogin(unreadable))}, which cannot be read.`
      : resolved.find(({ assumption }) => assumption)?.assumption,
  };
}

/** Reads the values that are at hand while a source is not fetched: the inline ones, and the files of other sources. */
export function readUnfetchedValues(application: DeployerObject, written: Data): UnfetchedValues | undefined {
  const { by, sources } = application;
  if (!written.get('helm').present) return undefined;
  const chart = { folder: '', checkout: { root: '' } };
  const findAddress = ({ path }: Data): Address => childAddress(childAddress(by.address, written.path), path);
  const withFiles = (valueFiles: string[]): ReturnType<typeof readReleaseOptions> => {
    const helm = { valueFiles, fileParameters: [], ignoreMissingValueFiles: true };
    const settings = { data: new Data(mergeData(written.value, { helm })), takesFrom: [], findAddress };
    return readReleaseOptions(application, { ...chart, settings });
  };
  const entries = written.strings('helm', 'valueFiles').filter((entry) => SOURCE_REFERENCE.test(entry));
  const release = withFiles(entries.filter((entry) => !isGap(withFiles([entry]))));
  if (isGap(release)) return undefined;
  const { values, parameters } = release.options;
  for (const source of values) if ('file' in source) sources.readValuesFile(source.file);
  return { values, parameters };
}

/** Substitutes the variables of Argo CD's build environment. A variable whose value is not known stays as it is. */
function createVariableExpander({ by, data }: DeployerObject, source: Data): (text: string) => string {
  const variables = new Map([
    ['ARGOCD_APP_NAME', by.name],
    ['ARGOCD_APP_NAMESPACE', data.string('spec', 'destination', 'namespace')],
    ['ARGOCD_APP_PROJECT_NAME', data.string('spec', 'project') ?? 'default'],
    ['ARGOCD_APP_SOURCE_TARGET_REVISION', source.string('targetRevision')],
    ['ARGOCD_APP_SOURCE_REPO_URL', source.string('repoURL')],
    ['ARGOCD_APP_SOURCE_PATH', source.string('path')],
    ['$', '$'],
  ]);
  return (text) =>
    text.replace(/\$(?:\{(\w+)\}|(\$|\d|\w+))/g, (whole, braced: string | undefined, bare: string | undefined) => {
      const name = braced ?? bare ?? '';
      // Another tool, such as Flux, may replace `${NAME}` before Argo CD would replace it with nothing.
      const isUnknown = COMMIT_VARIABLE.test(name) || (braced !== undefined && !name.startsWith('ARGOCD_'));
      return isUnknown ? whole : (variables.get(name) ?? '');
    });
}

/** An entry that starts with `$name/` is relative to the root of the source that has `ref: name`. */
function resolveEntry(application: DeployerObject, entry: string, chart: ChartSource): ResolvedEntry | Gap {
  const [, ref, path = entry] = /^\$([^/]+)\/(.*)$/.exec(entry) ?? [];
  const checkout = ref === undefined ? chart.checkout : findCheckoutByRef(application, ref, path);
  if (isGap(checkout)) return checkout;
  const file = application.sources.resolveFile(checkout, path, ref === undefined ? chart.folder : checkout.root);
  return typeof file === 'string' ? { entry, file, assumption: checkout.assumption } : file;
}

function findCheckoutByRef({ by, data, home, sources }: DeployerObject, ref: string, path: string): Checkout | Gap {
  const source = listSources(data).find((candidate) => candidate.string('ref') === ref);
  if (!source) return failedGap(`none of its sources has ref: ${ref}`);
  const url = source.string('repoURL') ?? '';
  return sources.findGitRepository(url, readRevision(by, source), home, getFolder(path.replace(/[*?[].*/, '')));
}

/** Expands the patterns. A pattern skips any file that has its own entry, or that an earlier pattern has matched. */
function listValuesFiles(entries: ResolvedEntry[], isOptional: boolean, sources: SourceResolver): ValuesSource[] | Gap {
  const listed = new Set(entries.map(({ file }) => file));
  const values: ValuesSource[] = [];
  for (const { entry, file } of entries) {
    if (!WILDCARD.test(entry)) {
      values.push({ file, isOptional });
      continue;
    }
    const matchingFiles = listMatchingFiles(file, sources);
    if (matchingFiles.length === 0 && !isOptional) return failedGap(`no values file matches ${entry}`);
    values.push(...matchingFiles.filter((match) => !listed.has(match)).map((match) => ({ file: match })));
    for (const match of matchingFiles) listed.add(match);
  }
  return values;
}

function listMatchingFiles(pattern: string, sources: SourceResolver): string[] {
  const base = sources.requestFolder(getFolder(pattern.slice(0, pattern.search(WILDCARD))));
  const matches = picomatch(pattern.slice(base.length + 1), { dot: true });
  return sources.workspace.listManifestFiles(base).filter((path) => matches(path.slice(base.length + 1)));
}

/** `valuesObject` replaces `values` entirely. A source without any values gets an empty one, as a place for fixes. */
function readInlineValues(settings: SourceSettings, needsNoPlace: boolean): ValuesSource[] {
  const [object, text] = [settings.data.get('helm', 'valuesObject'), settings.data.get('helm', 'values')];
  if (needsNoPlace && !object.present && !text.present) return [];
  const inline = !object.present && text.present ? text : object;
  const data = inline.present && inline.value !== '' ? inline.value : {};
  return [{ text: inline.string() ?? toYaml(data), address: settings.findAddress(inline) }];
}

function toParameter(item: Data, expand: (text: string) => string, settings: SourceSettings): Parameter {
  const value = expand(item.string('value') ?? '');
  return {
    flag: item.get('forceString').isTrue ? 'set-string' : 'set',
    name: item.string('name') ?? '',
    // Argo CD escapes commas, except in a value in braces, which is a list.
    value: /^\{.*\}$/.test(value) ? value : value.replace(/(?<!\\),/g, '\\,'),
    address: settings.findAddress(item.get('value')),
  };
}
