import { groupBy } from '../../base/collections';
import type { Edit } from '../../rules/fix';
import { applySplices, type Splice } from '../../syntax/edit/changes';
import type { BulkFix, ValueCounts } from '../results';
import { rawTextOf, type Workspace } from '../workspace/workspace';
import { inLineEndsOf, splicesBetween } from './splices';
import type { Accepted } from './trial';

/** What many fixes, each made on the result of the last, come to. */
export function bulkFixOf(
  before: Workspace,
  after: Workspace,
  made: readonly Pick<Accepted, 'splices' | 'edits'>[],
): BulkFix {
  const editsByFile = groupBy(
    made.flatMap(({ edits }) => edits),
    ({ document }) => document.file,
  );
  const splices = new Map<string, Splice[]>();
  const values = new Map<string, ValueCounts>();
  for (const [path, steps] of groupBy(
    made.flatMap((step) => [...step.splices]),
    ([file]) => file,
  )) {
    const [old, now, text] = [
      before.files.get(path)?.source,
      after.files.get(path)?.source,
      rawTextOf(before, path) ?? '',
    ];
    if (!old || !now || old.text === now.text) continue;
    const fixed = steps.reduce((version, [, list]) => applySplices(version, inLineEndsOf(version, list)), text);
    splices.set(path, splicesBetween(old, now, [text, fixed]));
    const written =
      editsByFile.get(path)?.flatMap((edit) => (edit.kind === 'set' ? [edit] : (edit.standsFor ?? []))) ?? [];
    const count = (source: Edit['valueSource']): number => written.filter((edit) => edit.valueSource === source).length;
    values.set(path, { written: written.length, guessed: count('guess'), measured: count('measurement') });
  }
  return { splices, values };
}
