import type { FieldPath } from '../../kubernetes/objects/origin';
import type { Span } from '../../syntax/tree';

/** A `.Values.a.b` in a template, or a `.b` inside `with .Values.a`. */
export interface ValuesReference extends Span {
  readonly path: FieldPath;
}

const ACTION = /\{\{-?\s*(\w*)((?:(?!\{\{)[^]){0,4000}?)\}\}/g;
const FIELDS = /(?:\.Values|(?<=[\s(-]|^))((?:\.\w+)+)/g;
const OPENS_BLOCK = ['if', 'with', 'range', 'define', 'block'];

export function referencesIn(text: string): ValuesReference[] {
  const references: ValuesReference[] = [];
  /** What the dot stands for in each open block; undefined where that is not a part of the values. */
  const dots: (FieldPath | undefined)[] = [];
  for (const { 0: action, 1: keyword = '', 2: rest = '', index } of text.matchAll(ACTION)) {
    const dot = dots.at(-1);
    const found = [...action.slice(2).matchAll(FIELDS)].flatMap((match) => {
      const keys = (match[1] ?? '').slice(1).split('.');
      const base = match[0].startsWith('.Values.') ? [] : dot;
      const start = index + 2 + match.index;
      return base ? [{ start, end: start + match[0].length, path: [...base, ...keys] }] : [];
    });
    references.push(...found);
    if (keyword === 'end') dots.pop();
    else if (keyword === 'with') dots.push(/^\s*\$?[\w.]+\s*-?$/.test(rest) ? found[0]?.path : undefined);
    else if (OPENS_BLOCK.includes(keyword)) dots.push(keyword === 'if' ? dot : undefined);
  }
  return references;
}

/** Whether a template makes the quantity itself from the value at a path, as in `{{ .Values.memory }}Mi`. */
export function addsUnitTo(template: string, path: FieldPath): boolean {
  return referencesIn(template).some(({ start, end, path: referenced }) => {
    if (referenced.join('\0') !== path.slice(-referenced.length).join('\0')) return false;
    const action = template.slice(template.lastIndexOf('{{', start), template.indexOf('}}', end) + 3);
    return /\}\}[a-zA-Z]$|\b(?:printf|mulf?)\b/.test(action);
  });
}
