// Tells whether text that cannot be masked may be confidential, and so must be neither cached nor quoted.
import { MASK, redact } from '../base/redact';
import { getEntry, type Entry, type TreeNode } from '../syntax/tree';

const CREDENTIAL_NAME = String.raw`(?:passw(?:or)?d|passphrase|(?<![a-z])(?:require)?pass|pwd|dsn|(?<!existing)secret|token|credentials?|(?:api|access|private|secret|licen[cs]e|encryption|signing|master)[-_.]?key)`;
const NOT_EMPTY = String.raw`(?!""|''|\{\}|\[\]|true\b|false\b|${MASK})\S`;
/** A deployer's values are read whole, and may hold a credential in any of these forms. */
const CREDENTIAL_PATTERNS = [
  String.raw`${CREDENTIAL_NAME}\\?["']?(?:=|: +|:(?=\\?"))${NOT_EMPTY}`,
  String.raw`${CREDENTIAL_NAME}["']?[,\s]+value: +${NOT_EMPTY}`,
  String.raw`--[\w-]{0,64}${CREDENTIAL_NAME}\b`,
  String.raw`\bsecretGenerator\b.*\bliterals\b`,
  String.raw`\bstringData\\?["']?:(?! "")`,
].map((source) => new RegExp(source, 'im'));
/** Together these match a Secret in a chart's values. Without data it is a reference, as in `ignoreDifferences`. */
const NESTED_SECRET = [/^ +(?:- )?kind: ["']?Secret\b/m, /\bdata["']?:/];

/** Matches a word of a command line that cannot be a credential. */
const PUBLIC_WORD = new RegExp(
  `^(?:${[
    // A size, or a runtime's option with a number or a switch as its value.
    String.raw`\d[\d.]*[a-z%]{0,3}|0x[\da-f]+`,
    String.raw`(?:-J)?-X(?:(?:m[xsn]|ss)\S*|X:[+-]\w+)`,
    String.raw`-[\w.:-]+=(?:\d{1,5}(?:\.\d+)?[a-z]{0,2}|true|false)`,
    // A flag with no value, and a reference to a variable.
    String.raw`--[a-z-]+|-(?:c|e|ec|cp|jar|server)`,
    String.raw`\$[({]?\w+[)}]?`,
    // A runtime or a shell, and the file that it runs.
    String.raw`(?:[\w./-]*/)?(?:java|node|(?:redis|valkey)-server|(?:ba)?sh|exec|[\w.-]+\.(?:[jw]ar|[cm]?js|sh))`,
  ].join('|')})$`,
  'i',
);

export function mayHoldCredential(text: string): boolean {
  return (
    CREDENTIAL_PATTERNS.some((pattern) => pattern.test(text)) ||
    NESTED_SECRET.every((pattern) => pattern.test(text)) ||
    redact(text) !== text
  );
}

/**
 * Whether a pruned tree has a command line or a variable with a word that may be a credential. The decoder keeps those
 * whole if they size a runtime's heap, and any word beside the size may be a credential, whatever its flag is called.
 */
export function mayHoldCredentialArgument(node: TreeNode | undefined): boolean {
  if (!node || node.kind === 'scalar') return false;
  return [...node.entries.values()].some(
    (entry) => listArguments(entry).some(hasUnknownWord) || mayHoldCredentialArgument(entry.value),
  );
}

function listArguments({ key, value }: Entry): (TreeNode | undefined)[] {
  if (value.kind !== 'list') return [];
  const items = [...value.entries.values()].map((item) => item.value);
  if (key === 'env') return items.map((item) => getEntry(item, 'value')?.value);
  return key === 'command' || key === 'args' ? items : [];
}

function hasUnknownWord(node: TreeNode | undefined): boolean {
  return node?.kind === 'scalar' && (node.text.match(/[^\s"'\\]+/g) ?? []).some((word) => !PUBLIC_WORD.test(word));
}
