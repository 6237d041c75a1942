// Pulls a chart from an OCI registry or a chart repository with the user's own Helm and its logins.
import { readdirSync } from 'node:fs';
import { Data } from '../../render/data';
import { DIGEST, getRemoteUrl, toCanonicalUrl, type ChartRemote } from '../../render/remotes';
import { parsePlainData } from '../../syntax/plain-data';
import { REAL_DISK } from '../files/disk';
import { FetchFailure, tryRun, type RunOrThrow } from './fetch-failure';

const LOOPBACK_REGISTRY = /^oci:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])[:/]/;

/** Returns the folder of the unpacked chart. */
export async function pullChart(remote: ChartRemote, scratch: string, run: RunOrThrow): Promise<string> {
  const destination = `${scratch}/pulled`;
  const pull = (chart: string, ...flags: string[]): Promise<string> =>
    run('helm', 'pull', '--untar', `--untardir=${destination}`, ...flags, '--', chart);
  if (remote.url.startsWith('oci://')) await pullFromRegistry(remote, pull);
  else if (remote.isArchive) await pull(getRemoteUrl(remote));
  else await pullFromRepository(remote, pull, run, `${scratch}/index`);
  const chart = readdirSync(destination).find((name) => REAL_DISK.stat(`${destination}/${name}/Chart.yaml`));
  if (chart === undefined) throw new FetchFailure('the download from helm pull contains no chart');
  return `${destination}/${chart}`;
}

async function pullFromRegistry(remote: ChartRemote, pull: RunOrThrow): Promise<void> {
  const { url, version, isTag, allowsPlainHttp } = remote;
  const digest = DIGEST.exec(version)?.[0];
  if (isTag && !digest && !/^v?\d/.test(version))
    throw new FetchFailure(
      `helm can pull only tags that are semantic versions. Pin a digest, or add a local copy under sources in the config file`,
    );
  // Helm reads --version as a range, which would take 1.2.9 for the tag 1.2. A tag has _ in place of a version's +.
  const suffix = digest ? `@${digest}` : isTag ? `:${version.replaceAll('+', '_')}` : '';
  const [chart, flags] = [getRemoteUrl(remote) + suffix, suffix ? [] : listVersionFlags(remote)];
  // HTTPS is tried first, so that a manifest cannot make Helm send a login in plain text to a registry that has TLS.
  const failure = await tryRun(pull(chart, ...flags));
  if (!failure) return;
  const lacksTls = /HTTP response to HTTPS client|connection refused/.test(failure.message);
  if (!lacksTls || !(allowsPlainHttp === true || LOOPBACK_REGISTRY.test(url))) throw failure;
  await pull(chart, ...flags, '--plain-http');
}

async function pullFromRepository(
  remote: ChartRemote,
  pull: RunOrThrow,
  run: RunOrThrow,
  indexFolder: string,
): Promise<void> {
  const { url, name } = remote;
  const pullFromAdded = async (repository: string): Promise<void> => {
    // Helm's saved index may be stale. A new index goes into a temporary folder, so that the user's Helm cache is not changed.
    const cache = `--repository-cache=${indexFolder}`;
    await run('helm', 'repo', 'update', cache, '--', repository);
    await pull(`${repository}/${name}`, ...listVersionFlags(remote), cache);
  };
  const alias = /^(?:@|alias:)(.+)/.exec(url)?.[1];
  if (alias !== undefined) return pullFromAdded(alias);
  const failure = await tryRun(pull(name, ...listVersionFlags(remote), `--repo=${url}`));
  if (!failure) return;
  // Helm uses the login that `helm repo add` has stored only for a repository that is given by its name.
  const addedRepository = new Data(parsePlainData(await run('helm', 'repo', 'list', '--output=json').catch(() => '')))
    .items()
    .find((repository) => toCanonicalUrl(repository.get('url').string() ?? '') === toCanonicalUrl(url));
  if (!addedRepository) throw failure;
  await pullFromAdded(addedRepository.get('name').string() ?? '');
}

function listVersionFlags({ version }: ChartRemote): string[] {
  return version ? [`--version=${version}`] : [];
}
