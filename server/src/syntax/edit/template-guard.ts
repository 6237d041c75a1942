// Decides whether a template of values can take an edit. The tree shows every branch of the template, and lacks what
// its actions write, so an edit that is right for the tree may be wrong for the output.
import { lineEnd } from '../lines';
import { isUntyped } from '../parse/branches';
import { listActions } from '../parse/placeholders';
import { getEntryEnd, listEntriesOnPath, type Key, type Span, type TreeNode } from '../tree';
import type { FieldChange } from './changes';

const OPENS_BLOCK = /^\{\{-?\s*(?:if|with|range|define|block)\b/;
const ENDS_BLOCK = /^\{\{-?\s*end\b/;
const STARTS_BRANCH = /^\{\{-?\s*else\b/;
const WRITES_NOTHING = /^\{\{-?\s*(?:(?:if|else|with|range|define|end)\b|\/\*|\$\w+\s*:?=)/;

interface Template {
  readonly text: string;
  readonly root: TreeNode | undefined;
  readonly directives: readonly Span[];
}

/** Whether a change replaces a scalar, or alters only a map that the template always writes in the same way. */
export function isSafeInTemplate(template: Template, change: FieldChange): boolean {
  const entries = listEntriesOnPath(template.root, change.path);
  const { value } = entries.at(-1) ?? {};
  if (template.directives.length === 0 || change.kind === 'rename') return true;
  if (change.kind === 'set' && entries.length === change.path.length && value && value.end > value.start) return true;
  const changed = entries.at(change.kind === 'set' ? -1 : -2);
  const span = changed
    ? { start: changed.start, end: getEntryEnd(changed) }
    : { start: 0, end: template.root?.end ?? 0 };
  return isUnconditional(template, span) && !isFilledByAction(template, span);
}

/** Whether a field can be given a new value. This is false only in a template of values. */
export function canSetInTemplate(template: Template, path: readonly Key[]): boolean {
  if (!isUntyped(template.root)) return true;
  const isAction = listEntriesOnPath(template.root, path).some(
    ({ value }) => value.kind === 'scalar' && value.placeholder,
  );
  return !isAction && isSafeInTemplate(template, { kind: 'set', path, value: '' });
}

/** Whether an edit has left all the actions of a template as they were. */
export function hasSameActions(before: string, after: string): boolean {
  return listActions(before).join('\0') === listActions(after).join('\0');
}

/** Whether the end of a span is in the same branch as its start. */
function isUnconditional({ text }: Template, { start, end }: Span): boolean {
  let depth = 0;
  for (const action of listActions(text.slice(start, end))) {
    depth += Number(OPENS_BLOCK.test(action)) - Number(ENDS_BLOCK.test(action));
    if (depth < 0 || (depth === 0 && STARTS_BRANCH.test(action))) return false;
  }
  return depth === 0;
}

/** Whether an action may write entries of the map in a span. One that follows a key inside it writes that key's value. */
function isFilledByAction({ text, directives }: Template, { start, end }: Span): boolean {
  let previousEnd = start === 0 ? 0 : lineEnd(text, start);
  let followsInnerKey = false;
  for (const directive of directives.filter((line) => line.start >= start)) {
    const between = text.slice(previousEnd, directive.start).replace(/#.*/g, '').trim();
    const isBeyond = directive.start > end;
    if (isBeyond && text.slice(Math.max(previousEnd, end), directive.start).replace(/#.*/g, '').trim()) break;
    if (between) followsInnerKey = between.endsWith(':');
    const writes = listActions(text.slice(directive.start, directive.end)).some((one) => !WRITES_NOTHING.test(one));
    if (writes && (isBeyond || !followsInnerKey)) return true;
    previousEnd = directive.end;
  }
  return false;
}
