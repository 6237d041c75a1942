import { toPrintable } from '../features/markup';
import { fetchAll } from '../host/fetch/fetch';
import { getCacheFolder, REAL_DISK } from '../host/files/disk';
import { plural } from '../kubernetes/formatting';
import { getFetchedFolder, type Remote } from '../render/remotes';
import { readGitHistory } from './history';
import { Session } from './session';
import type { FetchOptions } from './subcommands';
import { clearProgress, printError, showProgress, writeOutput } from './terminal';

const DEFAULT_TIMEOUT_SECONDS = 300;

export async function runFetch(paths: readonly string[], { since, update, timeout }: FetchOptions): Promise<number> {
  const history = since === undefined ? undefined : await readGitHistory(paths, since);
  const session = await Session.open({ name: 'fetch', paths, render: true, timeoutSeconds: timeout });
  process.prependOnceListener('SIGINT', () => {
    printError('the fetch was interrupted. Completed downloads were kept.');
  });
  let isFirstRound = true;
  // `fetchAll` calls this again after each round, because a fetched chart or base may refer to further remotes.
  const listWantedRemotes = async (): Promise<Remote[]> => {
    if (!isFirstRound) await session.reload([]);
    isFirstRound = false;
    const baseline = history && (await session.loadBaseline(history.changes));
    const gaps = [...session.listNotCounted(), ...(baseline?.analysis.listNotCounted(baseline.paths) ?? [])];
    const missing = gaps.flatMap(({ remote }) => remote ?? []);
    if (!update) return missing;
    // --update refetches the cached remotes. Their URLs come from the files, because the cache stores no credentials.
    const inUse = [...session.analysis.listRemotesInUse(), ...(baseline?.analysis.listRemotesInUse() ?? [])];
    return [...missing, ...inUse.filter((remote) => REAL_DISK.stat(getFetchedFolder(getCacheFolder(), remote)))];
  };
  const results = await fetchAll({
    listRemotes: listWantedRemotes,
    folder: session.cwd,
    timeoutSeconds: timeout ?? DEFAULT_TIMEOUT_SECONDS,
    onStart: (name, position, total) => {
      showProgress(() => `Fetching ${position} of ${total}: ${name}`);
    },
    onEnd: ({ name, failure }) => {
      clearProgress();
      if (failure === undefined) writeOutput(`Fetched ${toPrintable(name)}.\n`);
      else session.fail(`${name} was not fetched: ${failure}.`);
    },
  });
  const failureCount = results.filter(({ failure }) => failure !== undefined).length;
  // A target that could not be rendered may refer to more remotes, which are then unknown.
  const [missingProgramGap] = session.listNotCounted().filter(({ cause }) => cause === 'missing');
  if (missingProgramGap)
    session.fail(`Some charts or bases could not be checked for dependencies, because ${missingProgramGap.reason}.`);
  else if (results.length === 0) writeOutput('There is nothing to fetch.\n');
  if (failureCount > 0)
    printError(
      `${failureCount} of ${plural(results.length, 'download')} failed. Copies that were already in the cache were kept.`,
    );
  return session.hasFailed ? 2 : 0;
}
