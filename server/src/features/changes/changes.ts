// Builds the editor's page that shows what a branch changes.
import type { Analysis } from '../../analysis/analysis';
import type { ChangeOptions } from '../../analysis/change-model';
import { relativeTo } from '../../base/paths';
import type { Task } from '../../base/task';
import type { Block } from '../markup';
import { buildHeadline, listAllNotCompared, type Headline } from './headline';
import type { Presentation } from './presentation';
import { buildChangeSections, buildClosingNotes } from './to-blocks';

export interface Changes {
  readonly headline: Headline;
  readonly blocks: readonly Block[];
  readonly notes: readonly Block[];
  /** True if fetching remote charts and bases would get more compared. */
  readonly canFetch: boolean;
  readonly baseline: string;
}

export interface ChangesPageOptions extends Pick<ChangeOptions, 'changed' | 'unreadableSubmodules'> {
  readonly baseline: Analysis;
  /** The name of the baseline, such as "origin/main (1a2b3c4)". */
  readonly name: string;
  readonly isCompared: (path: string) => boolean;
  /** File names are shown relative to this folder. */
  readonly top: string;
}

/** The page is redrawn on every edit, so long lists are cut off. */
const MAX_ITEMS = 100;

export function* buildChangesPage(analysis: Analysis, options: ChangesPageOptions): Task<Changes> {
  const { baseline, name, isCompared, top, ...differences } = options;
  const paths = [...new Set([...analysis.paths(), ...baseline.paths()])].filter(isCompared);
  const model = yield* analysis.compareWith(baseline, { paths: paths.sort(), ...differences });
  const nameOfFile = (path: string): string => relativeTo(top, path);
  const presentation: Presentation = { nameOfFile, where: 'editor', baseline: name, maxItems: MAX_ITEMS };
  return {
    headline: buildHeadline(model),
    blocks: buildChangeSections(model, presentation).flat(),
    notes: buildClosingNotes(model, presentation),
    baseline: name,
    canFetch: listAllNotCompared(model).some(({ cause }) => cause === 'unfetched'),
  };
}
