// Flux's postBuild, which puts variables into the text of what was built.
import { documentsIn } from '../../syntax/scan/split';
import type { Deployment } from '../deployment';

const REFERENCE = /\$(\$?)\{([_a-zA-Z]\w*)([^{}\n]*)\}/g;
const OPTED_OUT = /kustomize\.toolkit\.fluxcd\.io\/substitute["']?: *["']?disabled/;

/** A variable that is not known stays as it is written, and so is an unknown value. */
export function substituted(
  output: string,
  { variables, isComplete }: NonNullable<Deployment['substitution']>,
): string {
  const fill = (whole: string, escape: string, name: string, form: string): string => {
    if (escape) return whole.slice(1);
    const value = Object.hasOwn(variables, name) ? variables[name]?.value : undefined;
    const fallback = /^:?[=-](.*)/.exec(form)?.[1];
    if (fallback !== undefined && !value) return value === undefined && !isComplete ? whole : fallback;
    return (value === undefined ? undefined : fallback === undefined ? inForm(value, form) : value) ?? whole;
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

function inForm(value: string, form: string): string | undefined {
  const [, from, length] = /^:(\d+)(?::(\d+))?$/.exec(form) ?? [];
  if (from !== undefined)
    return value.slice(Number(from), length === undefined ? undefined : Number(from) + Number(length));
  const [, all, old, now = ''] = /^\/(\/?)([^/]+)(?:\/(.*))?$/.exec(form) ?? [];
  if (old !== undefined) return all ? value.replaceAll(old, () => now) : value.replace(old, () => now);
  return new Map([
    ['', value],
    ['^^', value.toUpperCase()],
    [',,', value.toLowerCase()],
  ]).get(form);
}
