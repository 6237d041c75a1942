// Finds the folder for the `chart` of a release: in the repository, or in a copy of a remote chart or git repository.
import { getFolder, isAbsolute } from '../../base/paths';
import { redact, removeLogin } from '../../base/redact';
import { Data } from '../../render/data';
import { failedGap, isGap, unsupportedGap, type Gap } from '../../render/gap';
import { DIGEST, splitOciUrl, type ChartRemote } from '../../render/remotes';
import type { Checkout } from '../checkout';
import { Fields, isTrue } from './documents';
import { findReleaseAddress } from './origins';
import { removeExtension } from './recognition';
import type { Release } from './releases';
import type { State } from './state';
import { toGap } from './unknowns';

export interface FoundChart extends Pick<Checkout, 'assumption'> {
  readonly folder: string;
}

/** A folder of a git repository, in the syntax of go-getter or of the helm-git plugin. */
const GIT_SOURCE = /^git(?:::|\+)((?:\w+:\/\/)?(?:[^/]*@)?[^@?]+?)(?:(?:@|\/\/)([^?]*))?(?:\?(.*))?$/;

const ARCHIVE_URL = /^(https?:\/\/[^?]+)\/([^/?]+\.(?:tgz|tar\.gz)(?:\?.*)?)$/;

/** Returns the repositories by name. Helm keeps one list of them, so a Helmfile can use those of any other. */
export function listRepositories(states: readonly State[]): Map<string, Fields> {
  const repositories = states.flatMap(({ fields }) => fields.items('repositories')).map((entry) => Fields.of(entry));
  return new Map(repositories.map((repository) => [repository.text('name') ?? '', repository]));
}

export function findChart(release: Release, repositories: ReadonlyMap<string, Fields>): FoundChart | Gap {
  const { evaluator, state, data } = release;
  const { files, unknowns } = evaluator;
  const { Chart: chart } = data;
  if (chart === '') return failedGap('it does not specify a chart');
  if (chart.startsWith('oci://')) {
    const [, address = '', tag, digest] = /^(.*?)(?::([\w.+-]+))?(?:@(sha\d+:\w+))?$/.exec(chart) ?? [];
    const artifact = splitOciUrl(address);
    if (artifact) return findRemoteChart(release, { ...artifact, version: digest ?? tag ?? data.ChartVersion });
  }
  if (GIT_SOURCE.test(chart)) return findInGit(release, chart, '');
  const [, archiveFolder, archive = ''] = ARCHIVE_URL.exec(chart) ?? [];
  if (archiveFolder)
    return findRemoteChart(release, { url: archiveFolder, name: archive, version: '', isArchive: true });
  if (/:[:/]/.test(chart) && !isAbsolute(chart))
    return unsupportedGap(`its chart is at ${redact(removeLogin(chart))}, which cannot be fetched`);
  const folder = files.resolve(getFolder(state.file), chart);
  const [, name = '', path = ''] = /^([^./\\][^/]*)\/([^/]+(?:\/[^/]+)?)$/.exec(chart) ?? [];
  const repository = listRepositories([state]).get(name) ?? repositories.get(name);
  if (typeof folder === 'string' && (!repository || files.isFolder(folder))) {
    // A repository that is not listed is one that the user has added with `helm repo add`.
    if (name !== '' && !files.isFolder(folder))
      return findRemoteChart(release, { url: `@${name}`, name: path, version: data.ChartVersion });
    return { folder: evaluator.deployer.sources.requestFolder(folder) };
  }
  if (!repository) return unsupportedGap(`its chart ${chart} is outside the repository`);
  const written = repository.text('url') ?? '';
  const unknown = unknowns.find(written);
  if (unknown) return toGap(unknown);
  if (GIT_SOURCE.test(written)) return findInGit(release, written, path);
  const url = isTrue(repository.text('oci')) ? `oci://${written.replace(/^oci:\/\//, '')}` : written;
  const artifact = splitOciUrl(`${url.replace(/\/+$/, '')}/${path}`) ?? { url, name: path };
  const version = findLockedVersion(release, path) ?? data.ChartVersion;
  return findRemoteChart(release, { ...artifact, version, allowsPlainHttp: isTrue(repository.text('plainHttp')) });
}

function findRemoteChart({ evaluator, fields, state }: Release, chart: Omit<ChartRemote, 'type'>): FoundChart | Gap {
  const { sources, home } = evaluator.deployer;
  const isPlain = isTrue(fields.text('plainHttp') ?? state.fields.get('helmDefaults').text('plainHttp'));
  const version = DIGEST.exec(chart.version)?.[0] ?? chart.version;
  const checkout = sources.findChart(
    { type: 'chart', ...chart, version, allowsPlainHttp: isPlain || chart.allowsPlainHttp === true },
    home,
  );
  return isGap(checkout) ? checkout : { folder: sources.requestFolder(checkout.root) };
}

function findInGit(release: Release, source: string, name: string): FoundChart | Gap {
  const { sources, home } = release.evaluator.deployer;
  const [, url = '', parent = '', query = ''] = GIT_SOURCE.exec(source) ?? [];
  const path = [parent, name].filter(Boolean).join('/');
  const checkout = sources.findGitRepository(
    url,
    { name: /(?:^|&)ref=([^&]*)/.exec(query)?.[1] ?? '', kind: 'any', address: findReleaseAddress(release) },
    home,
    path,
  );
  if (isGap(checkout)) return checkout;
  const folder = sources.resolveFolder(checkout, path);
  return typeof folder === 'string' ? { folder, assumption: checkout.assumption } : folder;
}

/** `helmfile deps` writes the version that each range resolves to into a lock file. */
function findLockedVersion({ evaluator, state, data }: Release, chart: string): string | undefined {
  if (/^v?\d+\.\d+\.\d+\S*$/.test(data.ChartVersion)) return undefined;
  const { files, deployer } = evaluator;
  const path = files.resolve(
    getFolder(state.file),
    state.fields.text('lockFilePath') ?? `${removeExtension(state.file)}.lock`,
  );
  if (typeof path !== 'string') return undefined;
  const locked = evaluator.remember(path, listLockedCharts, { text: deployer.sources.readFile(path) });
  const versions = new Set(
    locked.filter((entry) => entry.string('name') === chart).map((entry) => entry.string('version')),
  );
  return versions.size === 1 ? [...versions][0] : undefined;
}

function listLockedCharts({ text }: { text: string | undefined }): Data[] {
  return Data.parse(text).items('dependencies');
}
