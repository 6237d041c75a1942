// The values that Argo CD gives a chart, in its order of precedence.
import picomatch from 'picomatch';
import { folderOf, resolveFrom } from '../../base/paths';
import { toYaml } from '../../syntax/edit/emit';
import { below } from '../address';
import type { Data } from '../data';
import type { Deployer } from '../deployment';
import { broken, isGap, type Gap } from '../gap';
import type { Parameter, ReleaseOptions, ValuesSource } from '../helm/release';
import type { Checkout, Sources } from './sources';

interface ChartSource {
  readonly source: Data;
  /** Of the Application, for `$ref`. */
  readonly all: readonly Data[];
  readonly folder: string;
  readonly checkout: Checkout;
}

export function argoRelease(
  { by, data, home }: { by: Deployer; data: Data; home: string },
  { source, all, folder, checkout }: ChartSource,
  sources: Sources,
): { options: ReleaseOptions; doubt: string | undefined } | Gap {
  const helm = source.get('helm');
  const known = new Map([
    ['NAME', by.name],
    ['NAMESPACE', data.get('spec', 'destination', 'namespace').string()],
    ['SOURCE_TARGET_REVISION', source.get('targetRevision').string()],
    ['SOURCE_REPO_URL', source.get('repoURL').string()],
    ['SOURCE_PATH', source.get('path').string()],
  ]);
  const expanded = (text: string): string =>
    text.replace(/\$\{?ARGOCD_APP_(\w+)\}?/g, (whole, name: string) => known.get(name) ?? whole);
  const doubts: (string | undefined)[] = [];
  const pathOf = (entry: string): string | Gap => {
    const [, ref, rest = entry] = /^\$([^/]+)\/(.*)$/.exec(entry) ?? [];
    if (ref === undefined)
      return entry.startsWith('/') ? resolveFrom(checkout.root, `.${entry}`) : resolveFrom(folder, entry);
    const other = all.find((one) => one.get('ref').string() === ref);
    if (!other) return broken(`none of its sources has ref: ${ref}`);
    const found = sources.git(
      other.get('repoURL').string() ?? '',
      other.get('targetRevision').string() ?? '',
      home,
      folderOf(rest),
    );
    if (isGap(found)) return found;
    doubts.push(found.doubt);
    return resolveFrom(found.root, `./${rest}`);
  };

  const values: ValuesSource[] = [];
  for (const entry of helm.get('valueFiles').strings().map(expanded)) {
    const file = entry.includes('://') ? undefined : pathOf(entry);
    if (typeof file === 'object') return file;
    if (file === undefined)
      doubts.push(`The values in ${entry.replace(/\/\/[^/]*@/, '//')} cannot be read, and may change that.`);
    else if (/[*?[]/.test(entry)) values.push(...filesMatching(file, sources).map((one) => ({ file: one })));
    else values.push({ file, isOptional: helm.get('ignoreMissingValueFiles').isTrue });
  }
  // `valuesObject` replaces `values` whole. With no other place of its own, it is where a fix would write.
  const inline =
    [helm.get('valuesObject'), helm.get('values')].find(({ present }) => present) ??
    (values.length === 0 ? helm.get('valuesObject') : undefined);
  if (inline)
    values.push({
      text: inline.string() ?? toYaml(inline.present && inline.value !== '' ? inline.value : {}),
      address: below(by.address, inline.path),
    });

  const parameters: Parameter[] = [];
  for (const item of helm.get('parameters').items()) {
    const value = expanded(item.get('value').string() ?? '');
    parameters.push({
      flag: item.get('forceString').isTrue ? 'set-string' : 'set',
      name: item.get('name').string() ?? '',
      // Only in braces does a comma make a list.
      value: /^\{.*\}$/.test(value) ? value : value.replace(/(?<!\\),/g, '\\,'),
      address: below(by.address, item.get('value').path),
    });
  }
  for (const item of helm.get('fileParameters').items()) {
    const value = pathOf(item.get('path').string() ?? '');
    if (typeof value !== 'string') return value;
    parameters.push({ flag: 'set-file', name: item.get('name').string() ?? '', value, address: undefined });
  }
  const options = {
    name: helm.get('releaseName').string() ?? by.name,
    values,
    parameters,
    namespace: helm.get('namespace').string(),
    kubeVersion: helm.get('kubeVersion').string(),
    apiVersions: helm.get('apiVersions').strings(),
  };
  return { options, doubt: doubts.find(Boolean) };
}

function filesMatching(pattern: string, sources: Sources): string[] {
  const base = folderOf(pattern.slice(0, pattern.search(/[*?[]/)));
  sources.folderIn({ root: base }, '.');
  const matches = picomatch(pattern.slice(base.length + 1), { dot: true });
  return sources.ground.filesBelow(base).filter((path) => matches(path.slice(base.length + 1)));
}
