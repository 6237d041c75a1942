// Reads of `env`, `command` and `args` only what may size a runtime, since all that is read stays in memory.
import { MAY_HOLD_FLAG, RUNTIMES, SIZING_VARIABLE } from '../../kubernetes/heaps/runtimes';
import { findRuntimeSettings, type RuntimeSetting } from '../../kubernetes/heaps/settings';
import type { Text } from '../../kubernetes/objects/origin';
import { entryOf, type TreeNode } from '../../syntax/tree';
import type { Field } from '../field';

const NO_SETTINGS: readonly RuntimeSetting[] = [];
/** A flag may name a variable that holds its size. */
const BARE_SIZE = /^\d[\d.]*[a-z]{0,3}$/i;
const TEMPLATE = /\{\{|\{%|<%/;
const LINES = ['command', 'args'] as const;
/** Each of these is a size by itself, whatever the command line says. */
const SIZE_VARIABLES = RUNTIMES.flatMap(({ options }) => options.flatMap(({ variables = [] }) => variables));

export function readSettings(container: Field): readonly RuntimeSetting[] {
  const isSizing = (item: TreeNode): boolean =>
    SIZING_VARIABLE.test(textOf(item, 'name')) || MAY_HOLD_FLAG.test(textOf(item, 'value'));
  const hasFlag = LINES.some((key) => container.itemsOf(key, (item) => MAY_HOLD_FLAG.test(textOf(item))).length > 0);
  const sizing = container.itemsOf('env', isSizing);
  if (!hasFlag && sizing.length === 0) return NO_SETTINGS;
  const needsLines = hasFlag || sizing.some((one) => !SIZE_VARIABLES.includes(one.get('name').string() ?? ''));
  const [command = [], args = []] = (needsLines ? LINES : []).map((key) =>
    container
      .get(key)
      .items()
      .flatMap((item) => wordsOf(item) ?? []),
  );
  const variables = new Map<string, Text>();
  for (const variable of container.itemsOf('env', (item) => isSizing(item) || BARE_SIZE.test(textOf(item, 'value')))) {
    const from = variable.get('valueFrom');
    const value = from.present ? { value: '', origin: from.origin, unknown: true } : wordsOf(variable.get('value'));
    const name = variable.get('name').string() ?? '';
    if (value) variables.set(name, value);
    else variables.delete(name);
  }
  return findRuntimeSettings({ image: container.get('image').string() ?? '', variables, command, args });
}

/** Those that it takes all variables from, or one that may size its runtime. */
export function readConfigMaps(container: Field): string[] | undefined {
  const isFromMap = (item: TreeNode): boolean =>
    entryOf(item, 'valueFrom') !== undefined && SIZING_VARIABLE.test(textOf(item, 'name'));
  const references = [
    ...container.itemsOf('envFrom', () => true).map((source) => source.get('configMapRef')),
    ...container.itemsOf('env', isFromMap).map((variable) => variable.at(['valueFrom', 'configMapKeyRef'])),
  ];
  return references.length > 0 ? references.flatMap((reference) => reference.get('name').string() ?? []) : undefined;
}

/** A shell's variable leaves the flags beside it as they are. A template may drop them. */
function wordsOf(field: Field): Text | undefined {
  const text = field.text();
  return text?.unknown && MAY_HOLD_FLAG.test(text.value) && !TEMPLATE.test(text.value)
    ? { ...text, unknown: false }
    : text;
}

function textOf(node: TreeNode, key?: string): string {
  const scalar = key === undefined ? node : entryOf(node, key)?.value;
  return scalar?.kind === 'scalar' ? scalar.text : '';
}
