import { MessageType } from 'vscode-languageserver';
import { toMessageText } from '../features/markup';
import { resolveArgument } from '../host/files/disk';
import { plural } from '../kubernetes/formatting';
import type { Remote } from '../render/remotes';
import type { BackgroundBaseline } from './background-baseline';
import type { BackgroundIndex } from './background-index';
import type { BackgroundRender } from './background-render';
import { WorkProgress } from './progress';
import type { State } from './state';

/** The parts of the server's background work that a fetch must wait for, or bring up to date. */
export interface FetchContext {
  readonly state: State;
  readonly index: BackgroundIndex;
  readonly renderScheduler: BackgroundRender;
  readonly baselines: readonly [lastCommit: BackgroundBaseline, branchPoint: BackgroundBaseline];
}

/** Identifies the object whose remote charts or bases are to be fetched. */
export interface FetchScope {
  readonly uri: string;
  readonly line: number;
}

const MIN_TIMEOUT_SECONDS = 300;
const MAX_LISTED_FAILURES = 3;

/** Fetches the remotes of one object, or else of the whole workspace, and tells the user the result. */
export async function fetchRemotes(
  { state, index, renderScheduler, baselines }: FetchContext,
  scope?: FetchScope,
): Promise<void> {
  if (!state.trusted) return state.showMessage(MessageType.Warning, 'Nothing is fetched in an untrusted workspace.');
  const abort = new AbortController();
  const progress = new WorkProgress(state, 'Looking for what to fetch', () => {
    abort.abort();
  });
  const listMissingRemotes = async (): Promise<Remote[]> => {
    await index.rescan();
    await renderScheduler.untilAllRendered();
    const analysis = await state.host.analysis();
    // A comparison also needs the chart versions that the baselines use.
    const comparedBaselines = scope ? [] : baselines;
    await Promise.all(comparedBaselines.map((baseline) => baseline.update()));
    return [analysis, ...comparedBaselines.flatMap(({ latest }) => latest?.analysis ?? [])]
      .flatMap((version) => version.listNotCounted(scope ? [state.uris.toPath(scope.uri)] : version.paths()))
      .filter(({ location }) => !scope || location.range.start.line === scope.line)
      .flatMap(({ remote }) => remote ?? []);
  };
  if (!scope) state.widenScope('rendered');
  try {
    const { fetchAll } = await import('../host/fetch/fetch');
    const results = await fetchAll({
      listRemotes: listMissingRemotes,
      folder: state.roots[0] ?? resolveArgument('.'),
      timeoutSeconds: Math.max(MIN_TIMEOUT_SECONDS, state.settings.timeoutSeconds),
      signal: abort.signal,
      onStart: (name, position, total) => {
        progress.report(position - 1, total, `Fetching ${position} of ${total}: ${toMessageText(name)}`);
      },
    });
    if (abort.signal.aborted) {
      await state.showMessage(MessageType.Info, 'The fetch was cancelled. What had arrived whole is kept.');
      return;
    }
    const failures = results.flatMap(({ name, failure }) =>
      failure === undefined ? [] : `${name} was not fetched: ${failure}.`,
    );
    const fetched = `Fetched ${plural(results.length - failures.length, 'remote')}.`;
    const rest =
      failures.length > MAX_LISTED_FAILURES ? [`Nor were ${failures.length - MAX_LISTED_FAILURES} more.`] : [];
    if (failures.length > 0)
      await state.showMessage(
        MessageType.Error,
        [...failures.slice(0, MAX_LISTED_FAILURES), ...rest, fetched].join(' '),
      );
    else await state.showMessage(MessageType.Info, results.length > 0 ? fetched : 'There is nothing to fetch.');
  } finally {
    progress.end();
  }
}
