import { uniqueBy } from '../../base/collections';
import { sideBySide } from '../../base/side-by-side';
import { describeRemote, fetchedFolderOf, type Remote } from '../../render/remotes';
import { fetchRemote, type FetchOptions } from './fetch';

const SIDE_BY_SIDE = 4;

export interface FetchRequest extends FetchOptions {
  /** What is lacking now. What was fetched may name more, so it is asked again after each round. */
  readonly wanted: () => Promise<readonly Remote[]>;
  readonly onStart: (name: string, position: number, total: number) => void;
  readonly onEnd?: (result: Fetched) => void;
}

export interface Fetched {
  readonly name: string;
  readonly failure: string | undefined;
}

export async function fetchAll({ wanted, onStart, onEnd, ...options }: FetchRequest): Promise<Fetched[]> {
  const tried = new Set<string>();
  const results: Fetched[] = [];
  const keyOf = (remote: Remote): string => fetchedFolderOf('', remote);
  for (;;) {
    const waiting = uniqueBy(await wanted(), keyOf).filter((remote) => !tried.has(keyOf(remote)));
    if (waiting.length === 0 || options.signal?.aborted) return results;
    const total = tried.size + waiting.length;
    await sideBySide(waiting, SIDE_BY_SIDE, async (remote) => {
      if (options.signal?.aborted) return;
      const name = describeRemote(remote);
      onStart(name, tried.add(keyOf(remote)).size, total);
      const result = { name, failure: await fetchRemote(remote, options) };
      results.push(result);
      onEnd?.(result);
    });
  }
}
