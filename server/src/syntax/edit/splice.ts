import { groupBy } from '../../base/collections';
import { lineBreakOf } from '../lines';
import { parse } from '../parse/parse';
import type { TreeNode } from '../tree';
import { applySplices, spliceBetween, type FieldChange, type Splice } from './changes';
import { blockLines, styleOf, type DraftMap } from './draft';
import { withItemsAt } from './list-items';
import { missingSpaces } from './respell';
import { differOnlyIn, planSharing } from './sharing';
import { CannotSplice, put, Splicer } from './splicer';

/** Nothing but comments, as in the values file of an environment that needed none so far. */
const EMPTY = /^(?:---)?\s*(?:#.*(?:[\r\n]\s*|$))*$/;

/** The smallest text edits for the changes, in order; undefined when they would lose or garble something. */
export function splice(text: string, changes: readonly FieldChange[], opensEmbedded = false): Splice[] | undefined {
  const treeOf = (version: string): TreeNode => {
    const { root } = parse(version, opensEmbedded);
    if (!root) throw new CannotSplice();
    return root;
  };
  if (changes.some(({ kind }) => kind === 'space')) return changes.length === 1 ? missingSpaces(text) : undefined;
  const appends = changes.filter((change) => change.kind === 'append');
  if (appends.length > 0) {
    const rest = changes.filter(({ kind }) => kind !== 'append');
    const splices = rest.length > 0 ? splice(text, rest, opensEmbedded) : [];
    if (!splices) return undefined;
    let result = applySplices(text, splices);
    for (const [key, own] of groupBy(appends, ({ path }) => String(path[0])))
      result = withItemsAt(
        result,
        key,
        Infinity,
        own.map(({ item }) => item),
      );
    return [spliceBetween(text, result)];
  }
  try {
    if (EMPTY.test(text)) return [intoEmpty(text, changes)];
    const root = treeOf(text);
    const style = styleOf(text, root, changes[0]?.path);
    const plan = planSharing(root, changes);
    if (!plan) return new Splicer(text, style).apply(root, changes);
    const unshared = applySplices(text, new Splicer(text, style).writeOut(plan.copied));
    const splices = new Splicer(unshared, style).apply(unshared === text ? root : treeOf(unshared), plan.changes);
    const result = applySplices(unshared, splices);
    if (!differOnlyIn(changes, root, treeOf(result))) return undefined;
    return unshared === text ? splices : [spliceBetween(text, result)];
  } catch (error) {
    if (error instanceof CannotSplice) return undefined;
    throw error;
  }
}

function intoEmpty(text: string, changes: readonly FieldChange[]): Splice {
  const draft: DraftMap = new Map();
  for (const change of changes) {
    if (change.kind !== 'set') throw new CannotSplice();
    put(draft, change.path, change.value);
  }
  const lineBreak = lineBreakOf(text);
  const lines = [
    ...(/[^\n]$/.test(text) ? [''] : []),
    ...blockLines(draft, { lineBreak, indent: '  ', json: false, quote: '' }),
    '',
  ];
  return { start: text.length, end: text.length, text: lines.join(lineBreak) };
}
