import { groupBy } from '../../base/collections';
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
    const count = (key: 'guessed' | 'measured'): number => written.filter((edit) => edit[key]).length;
    values.set(path, { written: written.length, guessed: count('guessed'), measured: count('measured') });
  }
  return { splices, values };
}
