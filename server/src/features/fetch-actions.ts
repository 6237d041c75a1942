import type { Analysis } from '../analysis/analysis';
import type { Diagnostic } from '../analysis/results';
import type { Task } from '../base/task';
import { describeRemote } from '../render/remotes';
import type { Range } from '../syntax/lines';
import { QUICK_FIX } from './actions';
import { printable } from './markup';

export interface FetchAction {
  readonly title: string;
  readonly diagnostic: Diagnostic;
  /** True if the action fetches for the whole workspace, and not only for this object. */
  readonly isForAll: boolean;
}

/** Lists the actions that fetch the remote chart or base without which an object is not counted. */
export function* fetchesAt(
  analysis: Analysis,
  path: string,
  { start, end }: Range,
  only?: readonly string[],
): Task<FetchAction[]> {
  if (only && !only.includes(QUICK_FIX)) return [];
  const lacking = (yield* analysis.diagnostics(path)).filter(
    ({ range, remotes }) => remotes?.length && range.start.line <= end.line && start.line <= range.end.line,
  );
  const [diagnostic] = lacking;
  if (!diagnostic) return [];
  const [first = '', ...others] = new Set(lacking.flatMap(({ remotes = [] }) => remotes.map(describeRemote)));
  return [
    {
      title: printable(`Fetch ${first}${others.length > 0 ? ` and ${others.length} more` : ''}`),
      diagnostic,
      isForAll: false,
    },
    { title: 'Fetch all remote charts and bases', diagnostic, isForAll: true },
  ];
}
