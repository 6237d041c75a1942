// The editor's page on what a branch changes.
import type { Analysis } from '../../analysis/analysis';
import type { ChangeOptions } from '../../analysis/change-model';
import { relativeTo } from '../../base/paths';
import type { Task } from '../../base/task';
import type { Block } from '../markup';
import { allNotCompared, headlineOf, type Headline } from './headline';
import { closingNotesOf, sectionsOf } from './to-blocks';

export interface Changes {
  readonly headline: Headline;
  readonly blocks: readonly Block[];
  readonly notes: readonly Block[];
  /** To fetch remote charts and bases would compare more. */
  readonly canFetch: boolean;
  /** Such as "origin/main (1a2b3c4)". */
  readonly baseline: string;
}

export interface ChangesChoice extends Pick<ChangeOptions, 'changed' | 'unreadable'> {
  readonly baseline: Analysis;
  /** Such as "origin/main (1a2b3c4)". */
  readonly name: string;
  readonly isCompared: (path: string) => boolean;
  /** The folder that files are named from. */
  readonly top: string;
}

/** Drawing more on every edit would be slow. */
const MOST_ITEMS = 100;

export function* changesOn(
  analysis: Analysis,
  { baseline, name, isCompared, top, ...differences }: ChangesChoice,
): Task<Changes> {
  const paths = [...new Set([...analysis.paths(), ...baseline.paths()])].filter(isCompared);
  const model = yield* analysis.changesSince(baseline, { paths: paths.sort(), ...differences });
  const presentation = {
    nameOfFile: (path: string): string => relativeTo(top, path),
    where: 'editor',
    baseline: name,
    mostItems: MOST_ITEMS,
  } as const;
  return {
    headline: headlineOf(model),
    blocks: sectionsOf(model, presentation).flat(),
    notes: closingNotesOf(model, presentation),
    baseline: name,
    canFetch: allNotCompared(model).some(({ cause }) => cause === 'unfetched'),
  };
}
