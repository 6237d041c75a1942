import type { ScalarNode, TreeNode } from '../tree';

/** A scalar as kubectl sends it to the API server. A number is in its JSON spelling. */
export type ResolvedScalar =
  | { readonly type: 'null' | 'not-finite' }
  | { readonly type: 'boolean'; readonly value: boolean }
  | { readonly type: 'number' | 'string'; readonly text: string };

const NULL = /^(?:~|null|Null|NULL|)$/;
const TRUE = /^(?:y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(?:n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;
const NOT_FINITE = /^(?:[+-]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const INTEGER = /^([+-]?)(0[xX][\da-fA-F]+|0[bB][01]+|0[oO]?[0-7]+|0|[1-9]\d*)$/;
const FLOAT = /^[+-]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][+-]?\d+)?$/;
const INT64_BOUND = 2n ** 63n;

/** Returns the type and value of a scalar by the rules of go-yaml v2, which follows neither YAML 1.1 nor 1.2. */
export function resolveScalar({ text, style, tag }: Pick<ScalarNode, 'text' | 'style' | 'tag'>): ResolvedScalar {
  const mayHaveType = tag === undefined ? style === 'plain' : /^tag:yaml\.org,2002:(?:int|float|bool|null)$/.test(tag);
  if (!mayHaveType) return { type: 'string', text };
  if (/^[\d+.-]/.test(text)) return resolveNumber(text);
  if (NULL.test(text)) return { type: 'null' };
  if (TRUE.test(text) || FALSE.test(text)) return { type: 'boolean', value: TRUE.test(text) };
  return { type: 'string', text };
}

function resolveNumber(text: string): ResolvedScalar {
  if (NOT_FINITE.test(text)) return { type: 'not-finite' };
  const digits = text.replaceAll('_', '');
  const [, sign, magnitude] = (digits.length < 100 && INTEGER.exec(digits)) || [];
  if (magnitude !== undefined) {
    const value = BigInt(magnitude.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1n : 1n);
    if (-INT64_BOUND <= value && value < INT64_BOUND) return { type: 'number', text: String(value) };
    if (value > 0n && value < 2n * INT64_BOUND) return { type: 'number', text: String(Number(value)) };
  }
  const isFloat = FLOAT.test(digits) && Number.isFinite(Number(digits));
  return isFloat ? { type: 'number', text: String(Number(digits)) } : { type: 'string', text };
}

export function isNull(node: TreeNode): boolean {
  return node.kind === 'scalar' && node.text.length <= 4 && resolveScalar(node).type === 'null';
}

/** Whether the text, unquoted, would be read as a number, a boolean or null. */
export function isTypedWhenPlain(text: string): boolean {
  return resolveScalar({ text, style: 'plain', tag: undefined }).type !== 'string';
}
