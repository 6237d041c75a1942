// Flux's postBuild, which puts variables into the text of what was built.
import type { Substitution, Variable } from '../../render/deployment';
import { documentsIn } from '../../syntax/scan/split';

/** A default may be a variable in turn. */
const REFERENCE = /\$(\$?)\{([_a-zA-Z]\w*)(?!\w)((?:[^{}\n]|(?<=\$)\{[^{}\n]*\})*)\}/g;
const OPTED_OUT = /kustomize\.toolkit\.fluxcd\.io\/substitute["']?: *["']?disabled/;

/** One that is set, to a value that cannot be read. */
export function createUnreadableVariable(name: string): Variable {
  return { value: `\${${name}}`, address: undefined };
}

/** A variable that is not known stays as it is written, and so is an unknown value. */
export function substituted(output: string, { variables, isComplete }: Substitution): string {
  const fill = (whole: string, escape: string, name: string, form: string): string => {
    if (escape) return whole.slice(1);
    // Flux takes the line breaks out of a value.
    const value = Object.hasOwn(variables, name) ? variables[name]?.value.replaceAll('\n', '') : undefined;
    if (value === createUnreadableVariable(name).value || (value === undefined && !isComplete)) return whole;
    const fallback = /^:?[=-](.*)/.exec(form)?.[1];
    if (fallback !== undefined) return value === undefined || value === '' ? fallback.replace(REFERENCE, fill) : value;
    return value === undefined ? whole : (applyExpansion(value, form) ?? whole);
  };
  let [result, copied] = ['', 0];
  for (const { start, end } of documentsIn(output)) {
    const document = output.slice(start, end);
    // A patch for another Kustomization may hold the annotation as text, far below the object's own.
    const isExempt = OPTED_OUT.test(/^metadata:\n(?: .*\n)*/m.exec(document)?.[0] ?? '');
    result += output.slice(copied, start) + (isExempt ? document : document.replace(REFERENCE, fill));
    copied = end;
  }
  return result + output.slice(copied);
}

function applyExpansion(value: string, form: string): string | undefined {
  const [, from, length] = /^:(\d+)(?::(\d+))?$/.exec(form) ?? [];
  if (from !== undefined)
    return value.slice(Number(from), length === undefined ? undefined : Number(from) + Number(length));
  const [, all, old, now = ''] = /^\/(\/?)([^/]+)(?:\/(.*))?$/.exec(form) ?? [];
  if (old !== undefined) return all ? value.replaceAll(old, () => now) : value.replace(old, () => now);
  const [, side, affix] = /^(#|%)\1?([^*?[$#%]+)$/.exec(form) ?? [];
  if (affix !== undefined && side === '#') return value.startsWith(affix) ? value.slice(affix.length) : value;
  if (affix !== undefined) return value.endsWith(affix) ? value.slice(0, -affix.length) : value;
  return new Map([
    ['', value],
    ['^^', value.toUpperCase()],
    [',,', value.toLowerCase()],
  ]).get(form);
}
