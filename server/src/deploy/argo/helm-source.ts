// The values that Argo CD gives a chart, in its order of precedence.
import picomatch from 'picomatch';
import { folderOf } from '../../base/paths';
import { redact, removeLogin } from '../../base/redact';
import { below, type Address } from '../../render/address';
import { Data, mergedData } from '../../render/data';
import type { Deployer } from '../../render/deployment';
import { broken, isGap, type Gap } from '../../render/gap';
import type { Parameter, ReleaseOptions, ValuesSource } from '../../render/helm/release';
import { toYaml } from '../../syntax/edit/emit';
import { plainDataIn } from '../../syntax/parse/plain-values';
import { replaceUnknownVariables } from '../releases';
import type { Checkout, SourceResolver } from '../sources';
import type { DeployerObject } from '../tool';

const WILDCARD = /[*?[]/;
const COMMIT_VARIABLE = /^ARGOCD_APP_REVISION(?:_SHORT(?:_8)?)?$/;
/** Starts a path in another source of the Application. It is not a variable. */
const SOURCE_REFERENCE = /^\$(?!\{|ARGOCD_)[^/]+\//;

/** An Application, as it is written or as an ApplicationSet generates it. */
export type Application = Pick<DeployerObject, 'by' | 'data' | 'home'>;

interface ChartSource {
  readonly settings: SourceSettings;
  /** Of the Application, for `$ref`. */
  readonly allSources: readonly Data[];
  readonly folder: string;
  readonly checkout: Checkout;
}

/** Where an entry of `valueFiles` or `fileParameters` leads. */
interface NamedFile {
  readonly entry: string;
  readonly file: string;
  readonly assumption: string | undefined;
}

export function readReleaseOptions(
  application: Application,
  chart: ChartSource,
  sources: SourceResolver,
): { options: ReleaseOptions; assumption: string | undefined } | Gap {
  const { settings } = chart;
  const helm = settings.data.get('helm');
  const expanded = createVariableExpander(application, settings.data);
  const expandPath = (entry: string): string => {
    const reference = SOURCE_REFERENCE.exec(entry)?.[0] ?? '';
    return reference + expanded(entry.slice(reference.length));
  };
  const entries = helm.get('valueFiles').strings().map(expandPath);
  const unreadable = entries.find((entry) => /:\/\/|\{\{|\$\{|\$ARGOCD_/.test(entry));
  const named: NamedFile[] = [];
  for (const entry of entries.filter((one) => !one.includes('://'))) {
    const found = resolveFileEntry(entry, chart, application.home, sources);
    if (isGap(found)) return found;
    named.push(found);
  }
  const files = listValuesFiles(named, helm.get('ignoreMissingValueFiles').isTrue, sources);
  if (isGap(files)) return files;

  const parameters = readParameters(settings, expanded);
  for (const item of helm.get('fileParameters').items()) {
    const found = resolveFileEntry(expandPath(item.get('path').string() ?? ''), chart, application.home, sources);
    if (isGap(found)) return found;
    parameters.push({ flag: 'set-file', name: item.get('name').string() ?? '', value: found.file, address: undefined });
  }
  return {
    options: {
      name: replaceUnknownVariables(helm.get('releaseName').string() ?? application.by.name),
      values: [...files, ...readInlineValues(settings, files.length > 0)],
      parameters,
      namespace: helm.get('namespace').string(),
      kubeVersion: helm.get('kubeVersion').string(),
      apiVersions: helm.get('apiVersions').strings(),
    },
    assumption: unreadable
      ? `The values in ${redact(removeLogin(unreadable))} cannot be read, and may change that.`
      : named.find(({ assumption }) => assumption)?.assumption,
  };
}

/** Substitutes the variables of Argo CD's build environment. A variable whose value is not known stays as it is. */
function createVariableExpander({ by, data }: Application, source: Data): (text: string) => string {
  const known = new Map([
    ['ARGOCD_APP_NAME', by.name],
    ['ARGOCD_APP_NAMESPACE', data.get('spec', 'destination', 'namespace').string()],
    ['ARGOCD_APP_PROJECT_NAME', data.get('spec', 'project').string() ?? 'default'],
    ['ARGOCD_APP_SOURCE_TARGET_REVISION', source.get('targetRevision').string()],
    ['ARGOCD_APP_SOURCE_REPO_URL', source.get('repoURL').string()],
    ['ARGOCD_APP_SOURCE_PATH', source.get('path').string()],
    ['$', '$'],
  ]);
  return (text) =>
    text.replace(/\$(?:\{(\w+)\}|(\$|\d|\w+))/g, (whole, braced: string | undefined, bare: string | undefined) => {
      const name = braced ?? bare ?? '';
      // Another tool, such as Flux, may replace `${NAME}` before Argo CD would replace it with nothing.
      const isUnknown = COMMIT_VARIABLE.test(name) || (braced !== undefined && !name.startsWith('ARGOCD_'));
      return isUnknown ? whole : (known.get(name) ?? '');
    });
}

function resolveFileEntry(entry: string, chart: ChartSource, home: string, sources: SourceResolver): NamedFile | Gap {
  const [, ref, path = entry] = /^\$([^/]+)\/(.*)$/.exec(entry) ?? [];
  const checkout = ref === undefined ? chart.checkout : findCheckoutByRef(ref, path, chart.allSources, home, sources);
  if (isGap(checkout)) return checkout;
  const file = sources.resolveFile(checkout, path, ref === undefined ? chart.folder : checkout.root);
  return typeof file === 'string' ? { entry, file, assumption: checkout.assumption } : file;
}

function findCheckoutByRef(
  ref: string,
  path: string,
  all: readonly Data[],
  home: string,
  sources: SourceResolver,
): Checkout | Gap {
  const source = all.find((one) => one.get('ref').string() === ref);
  if (!source) return broken(`none of its sources has ref: ${ref}`);
  const [url = '', version = ''] = source.stringsAt('repoURL', 'targetRevision');
  return sources.findGitRepository(url, version, home, folderOf(path.replace(/[*?[].*/, '')));
}

function listValuesFiles(
  named: readonly NamedFile[],
  isOptional: boolean,
  sources: SourceResolver,
): ValuesSource[] | Gap {
  // A file that is named outright keeps its place, and no pattern repeats one.
  const taken = new Set(named.map(({ file }) => file));
  const values: ValuesSource[] = [];
  for (const { entry, file } of named) {
    if (!WILDCARD.test(entry)) {
      values.push({ file, isOptional });
      continue;
    }
    const matches = listMatchingFiles(file, sources);
    if (matches.length === 0 && !isOptional) return broken(`no values file matches ${entry}`);
    values.push(...matches.filter((one) => !taken.has(one)).map((one) => ({ file: one })));
    for (const one of matches) taken.add(one);
  }
  return values;
}

function listMatchingFiles(pattern: string, sources: SourceResolver): string[] {
  const base = sources.requestFolder(folderOf(pattern.slice(0, pattern.search(WILDCARD))));
  const matches = picomatch(pattern.slice(base.length + 1), { dot: true });
  return sources.workspace.listManifestFiles(base).filter((path) => matches(path.slice(base.length + 1)));
}

/** `valuesObject` replaces `values` whole. With no other place of its own, it is where a fix would write. */
function readInlineValues(settings: SourceSettings, hasFiles: boolean): ValuesSource[] {
  const [object, text] = [settings.data.get('helm', 'valuesObject'), settings.data.get('helm', 'values')];
  if (hasFiles && !object.present && !text.present) return [];
  const inline = !object.present && text.present ? text : object;
  const data = inline.present && inline.value !== '' ? inline.value : {};
  return [{ text: inline.string() ?? toYaml(data), address: settings.findAddress(inline) }];
}

function readParameters(settings: SourceSettings, expanded: (text: string) => string): Parameter[] {
  return settings.data
    .get('helm', 'parameters')
    .items()
    .map((item) => {
      const value = expanded(item.get('value').string() ?? '');
      return {
        flag: item.get('forceString').isTrue ? 'set-string' : 'set',
        name: item.get('name').string() ?? '',
        // Only in braces does a comma make a list.
        value: /^\{.*\}$/.test(value) ? value : value.replace(/(?<!\\),/g, '\\,'),
        address: settings.findAddress(item.get('value')),
      };
    });
}

export interface SourceSettings {
  readonly data: Data;
  /** The files that override some of them. */
  readonly takesFrom: readonly Address[];
  /** Where a part of `data` is written, or would be. */
  findAddress(part: Data): Address;
}

export function readSourceSettings(
  by: Deployer,
  written: Data,
  folder: string,
  sources: SourceResolver,
): SourceSettings {
  const overrides = ['', `-${by.name}`].flatMap((suffix) => {
    const file = `${folder}/.argocd-source${suffix}.yaml`;
    const data = new Data(plainDataIn(sources.readValuesFile(file) ?? ''));
    return data.entries().length > 0 ? [{ data, address: { file, index: 0, path: [] } }] : [];
  });
  return {
    data: new Data(overrides.reduce((merged, { data }) => mergedData(merged, data.value), written.value)),
    takesFrom: overrides.map(({ address }) => address),
    findAddress({ path }) {
      const override = overrides.findLast(({ data }) => data.get(...path).present);
      return below(override?.address ?? below(by.address, written.path), path);
    },
  };
}
