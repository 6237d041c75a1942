// Flux's `postBuild` substitution, which replaces variables in the text of a build's output.
import type { Substitution, Variable } from '../../render/deployment';
import { splitDocuments } from '../../syntax/scan/split';

/** Matches `${NAME}`, with an optional escape and an optional expansion, whose default may be a variable in turn. */
const REFERENCE = /\$(\$?)\{([_a-zA-Z]\w*)(?!\w)((?:[^{}\n]|(?<=\$)\{[^{}\n]*\})*)\}/g;
const OPTED_OUT = /kustomize\.toolkit\.fluxcd\.io\/substitute["']?: *["']?disabled/;

/** Returns a variable that is set but encrypted. Its value is a reference to itself, which stays in the output. */
export function createUnreadableVariable(name: string): Variable {
  return { value: `\${${name}}`, address: undefined };
}

/** A variable whose value is not known is left as it is written, and the decoder then treats that field as unknown. */
export function substituteVariables(output: string, { variables, isComplete }: Substitution): string {
  const fill = (whole: string, escape: string, name: string, expansion: string): string => {
    if (escape) return whole.slice(1);
    // Flux takes the line breaks out of a value.
    const value = Object.hasOwn(variables, name) ? variables[name]?.value.replaceAll('\n', '') : undefined;
    if (value === createUnreadableVariable(name).value || (value === undefined && !isComplete)) return whole;
    const fallback = /^:?[=-](.*)/.exec(expansion)?.[1];
    if (fallback !== undefined) return value === undefined || value === '' ? fallback.replace(REFERENCE, fill) : value;
    return value === undefined ? whole : (applyExpansion(value, expansion) ?? whole);
  };
  let [result, copiedUpTo] = ['', 0];
  for (const { start, end } of splitDocuments(output)) {
    const document = output.slice(start, end);
    // A patch for another Kustomization may hold the annotation as text, far below the object's own.
    const isExempt = OPTED_OUT.test(/^metadata:\n(?: .*\n)*/m.exec(document)?.[0] ?? '');
    result += output.slice(copiedUpTo, start) + (isExempt ? document : document.replace(REFERENCE, fill));
    copiedUpTo = end;
  }
  return result + output.slice(copiedUpTo);
}

/** Applies a substring, a replacement, the removal of an affix or a change of case. Others give undefined. */
function applyExpansion(value: string, expansion: string): string | undefined {
  const [, from, length] = /^:(\d+)(?::(\d+))?$/.exec(expansion) ?? [];
  if (from !== undefined)
    return value.slice(Number(from), length === undefined ? undefined : Number(from) + Number(length));
  const [, isGlobal, search, replacement = ''] = /^\/(\/?)([^/]+)(?:\/(.*))?$/.exec(expansion) ?? [];
  if (search !== undefined) return value[isGlobal ? 'replaceAll' : 'replace'](search, () => replacement);
  const [, operator, affix] = /^(#|%)\1?([^*?[$#%]+)$/.exec(expansion) ?? [];
  if (affix !== undefined && operator === '#') return value.startsWith(affix) ? value.slice(affix.length) : value;
  if (affix !== undefined) return value.endsWith(affix) ? value.slice(0, -affix.length) : value;
  if (expansion === '^^') return value.toUpperCase();
  if (expansion === ',,') return value.toLowerCase();
  return expansion === '' ? value : undefined;
}
