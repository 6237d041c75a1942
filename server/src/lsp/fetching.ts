import { MessageType } from 'vscode-languageserver';
import { toMessageText } from '../features/markup';
import { resolveArgument } from '../host/files/disk';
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
/** Fetches the remotes of one object, or else of the whole workspace, and tells the user the result. */
export async function fetchRemotes(
  { state, index, renderScheduler, baselines }: FetchContext,
  scope?: FetchScope,
): Promise<void> {
  if (!state.trusted)
    return state.showMessage(
      MessageType.Warning,
      'Trust this workspace first. In an untrusted workspace, nothing is fetched.',
    );
  const abort = new AbortController();
  const progress = new WorkProgress(state, 'Looking for remote charts and bases', () => {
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
    const running = new Set<string>();
    let [done, total] = [0, 0];
    // The oldest running fetch is named, because that is the one that may be hanging.
    const report = (): void => {
      const [name] = running;
      const waiting = name === undefined ? '' : `. Waiting for ${toMessageText(name)}`;
      progress.report(done, total, `Finished ${done} of ${total}${waiting}`);
    };
    const results = await fetchAll({
      listRemotes: listMissingRemotes,
      folder: state.roots[0] ?? resolveArgument('.'),
      timeoutSeconds: Math.max(MIN_TIMEOUT_SECONDS, state.settings.timeoutSeconds),
      signal: abort.signal,
      onStart: (name, _, knownTotal) => {
        running.add(name);
        total = knownTotal;
        report();
      },
      onEnd: ({ name }) => {
        running.delete(name);
        done++;
        report();
      },
    });
    if (abort.signal.aborted) {
      await state.showMessage(MessageType.Info, 'The fetch was cancelled. Completed downloads were kept.');
      return;
    }
    const failures = results.flatMap(({ name, failure }) =>
      failure === undefined ? [] : `${name} was not fetched: ${failure}.`,
    );
    const noun = results.length === 1 ? 'remote chart or base' : 'remote charts and bases';
    const fetched = `Fetched ${results.length} ${noun}.`;
    if (failures.length > 0) {
      for (const failure of failures) state.connection.console.error(failure);
      const rest = failures.length > 1 ? ' The Kube Headroom output channel lists every failure.' : '';
      const headline = `${failures.length} of ${results.length} ${noun} could not be fetched.`;
      await state.showMessage(MessageType.Error, `${headline} ${failures[0] ?? ''}${rest}`);
    } else await state.showMessage(MessageType.Info, results.length > 0 ? fetched : 'There is nothing to fetch.');
  } finally {
    progress.end();
  }
}
