// Fetches remote charts, repositories and files with the user's programs. Each is cached completely, or not at all.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { uniqueBy } from '../../base/collections';
import { listSecretsInUrl, redactSecrets } from '../../base/redact';
import { forEachConcurrently } from '../../base/task';
import { Data } from '../../render/data';
import { buildCommands } from '../../render/kustomize/build';
import { describeRemote, FETCHED_FILE, FETCHED_MARK, getFetchedFolder, type Remote } from '../../render/remotes';
import { parsePlainData, toYaml } from '../../syntax/plain-data';
import { getCacheFolder, REAL_DISK } from '../files/disk';
import { replaceFolder } from '../files/write-files';
import { NO_INHERITED_REPOSITORY } from '../git/git';
import { cleanUp, runWithSignalsDeferred } from '../programs/cleanup';
import { findProgram } from '../programs/find-program';
import { runProgram, type RunOptions } from '../programs/run-program';
import { createTempFolder } from '../rendering/stage';
import { pullChart } from './fetch-chart';
import { FetchFailure, tryRun, type RunOrThrow } from './fetch-failure';

type FetchRunOptions = Pick<RunOptions, 'folder' | 'timeoutSeconds' | 'signal'>;

/** Git may not use a transport that runs a command, and may not prompt, since nobody could answer. */
const ENVIRONMENT = {
  GIT_ALLOW_PROTOCOL: 'https:http:ssh:git:file',
  GIT_TERMINAL_PROMPT: '0',
  GIT_LFS_SKIP_SMUDGE: '1',
  ...NO_INHERITED_REPOSITORY,
};
const ABANDONED_MS = 24 * 3600 * 1000;
const MAX_REASON_LENGTH = 300;
const MAX_PARALLEL_FETCHES = 4;

interface FetchRequest extends FetchRunOptions {
  /** Lists the remotes to fetch. It is called again after each round, because a fetched remote may refer to further ones. */
  readonly listRemotes: () => Promise<readonly Remote[]>;
  readonly onStart: (name: string, position: number, total: number) => void;
  readonly onEnd?: (result: FetchResult) => void;
}

export interface FetchResult {
  readonly name: string;
  readonly failure: string | undefined;
}

export async function fetchAll({ listRemotes, onStart, onEnd, ...options }: FetchRequest): Promise<FetchResult[]> {
  const tried = new Set<string>();
  const results: FetchResult[] = [];
  const toKey = (remote: Remote): string => getFetchedFolder('', remote);
  for (;;) {
    const waiting = uniqueBy(await listRemotes(), toKey).filter((remote) => !tried.has(toKey(remote)));
    if (waiting.length === 0 || options.signal?.aborted) return results;
    const total = tried.size + waiting.length;
    await forEachConcurrently(waiting, MAX_PARALLEL_FETCHES, async (remote) => {
      if (options.signal?.aborted) return;
      const name = describeRemote(remote);
      onStart(name, tried.add(toKey(remote)).size, total);
      const result = { name, failure: await fetchRemote(remote, options) };
      results.push(result);
      onEnd?.(result);
    });
  }
}

/** Returns the reason for a failure, or undefined on success. */
async function fetchRemote(remote: Remote, options: FetchRunOptions): Promise<string | undefined> {
  const run: RunOrThrow = async (program, ...args) => {
    const result = await runProgram(program, args, { ...options, maxMegabytes: 64, env: ENVIRONMENT });
    if ('output' in result) return result.output;
    throw new FetchFailure(result.message, { cause: result.cause });
  };
  let scratch: string | undefined;
  try {
    const partial = `${getCacheFolder()}/partial`;
    mkdirSync(partial, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(partial))
      if (Date.now() - (REAL_DISK.stat(`${partial}/${name}`)?.mtimeMs ?? 0) > ABANDONED_MS)
        cleanUp(`${partial}/${name}`);
    scratch = createTempFolder(partial);
    const copy = await (remote.type === 'chart'
      ? pullChart(remote, scratch, run)
      : (remote.type === 'git' ? checkOut : download)(remote, scratch, run));
    const mark = `${copy}/${FETCHED_MARK}`;
    // The remote may have a link or a folder of this name.
    rmSync(mark, { force: true, recursive: true });
    writeFileSync(mark, JSON.stringify({ source: describeRemote(remote), date: new Date().toISOString() }));
    const backup = `${scratch}/replaced`;
    runWithSignalsDeferred(() => {
      replaceFolder(getFetchedFolder(getCacheFolder(), remote), copy, backup);
    });
    return undefined;
  } catch (error) {
    if (!(error instanceof FetchFailure) && !(error instanceof Error && 'syscall' in error)) throw error;
    // A server may echo the credentials that it was sent.
    const reason = redactSecrets(error.message, listSecretsInUrl(remote.url))
      .replace(/^(?:error|fatal): /gim, '')
      .replace(/\s+/g, ' ');
    return reason.slice(0, MAX_REASON_LENGTH).replace(/[.\s]+$/, '');
  } finally {
    if (scratch !== undefined) cleanUp(scratch);
  }
}

async function checkOut({ url, version }: Remote, scratch: string, run: RunOrThrow): Promise<string> {
  if (/^[-+]|:/.test(version)) throw new FetchFailure(`${version} is not a branch, a tag or a commit`);
  if (/[\s*^~]|^[<>]/.test(version))
    throw new FetchFailure('a range of tags cannot be fetched. List a local copy under sources in .kube-headroom.yaml');
  const [repository, tree] = [`${scratch}/git`, `${scratch}/tree`];
  // A symbolic link in a remote repository could lead anywhere on this disk.
  const git = (...args: string[]): Promise<string> =>
    run('git', `--git-dir=${repository}`, '-c', 'core.symlinks=false', '-c', 'core.bare=false', ...args);
  await run('git', 'init', '--quiet', '--bare', repository);
  mkdirSync(tree);
  const revision = await fetchRevision(git, url, version || 'HEAD');
  await git(`--work-tree=${tree}`, 'checkout', '--quiet', '--force', revision, '--', ':/');
  return tree;
}

/** Fetches as little history as the server allows, and returns the name under which to check it out. */
async function fetchRevision(git: RunOrThrow, url: string, version: string): Promise<string> {
  const failure = await tryRun(git('fetch', '--quiet', '--depth=1', '--', url, version));
  if (!failure) return 'FETCH_HEAD';
  // A short commit id cannot be fetched by name, and a plain web server cannot serve a shallow history.
  const isCommit = /^[\da-f]{7,40}$/.test(version);
  if (!isCommit && !failure.message.includes('shallow')) throw failure;
  await git('fetch', '--quiet', '--tags', '--', url, isCommit ? '+refs/heads/*:refs/remotes/origin/*' : version);
  if (isCommit && (await tryRun(git('cat-file', '-e', `${version}^{commit}`))))
    throw new FetchFailure(`the repository has no commit ${version}`);
  return isCommit ? version : 'FETCH_HEAD';
}

/** Downloads one file by way of Kustomize, which then fetches it as it would in a build. */
async function download({ url }: Remote, scratch: string, run: RunOrThrow): Promise<string> {
  // A generator takes any text, such as a JSON patch, and keeps it unchanged. But its URLs cannot contain an equals sign.
  const isVerbatim = !url.includes('=');
  const fields = isVerbatim ? { configMapGenerator: [{ name: 'file', files: [`text=${url}`] }] } : { resources: [url] };
  // The URL may hold credentials, and so is not written into the cache, even for a moment.
  const build = createTempFolder();
  writeFileSync(`${build}/kustomization.yaml`, toYaml(fields));
  const commands = buildCommands(build, []);
  const { program = '', args = [] } = commands.find((command) => findProgram(command.program)) ?? commands[0] ?? {};
  const output = run(program, ...args);
  const failure = await tryRun(output).finally(() => {
    cleanUp(build);
  });
  // Kustomize gives this error for most URLs, in place of the server's answer.
  if (failure?.message.includes('URL is a git repository'))
    throw new FetchFailure('the server does not have the file, or denies access to it');
  if (failure) throw new FetchFailure(failure.message.replace(/^[^]*?loading KV pairs: file sources: \[.*?\]: /, ''));
  const text = isVerbatim ? new Data(parsePlainData(await output)).get('data', 'text').string() : await output;
  if (text === undefined) throw new FetchFailure('the file is not a text file');
  mkdirSync(`${scratch}/file`);
  writeFileSync(`${scratch}/file/${FETCHED_FILE}`, text);
  return `${scratch}/file`;
}
