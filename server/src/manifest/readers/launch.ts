// Reads only the parts of `env`, `command` and `args` that may size a runtime, since whatever is read stays in memory.
import { MAY_HOLD_FLAG, RUNTIMES, SIZING_VARIABLE } from '../../kubernetes/heaps/runtimes';
import { findRuntimeSettings, type RuntimeSetting } from '../../kubernetes/heaps/settings';
import type { Text } from '../../kubernetes/objects/origin';
import { getEntry, getScalarText, type TreeNode } from '../../syntax/tree';
import type { Field } from '../field';

const NO_SETTINGS: readonly RuntimeSetting[] = [];
/** Matches a variable's value that a flag may refer to as its size. */
const BARE_SIZE = /^\d[\d.]*[a-z]{0,3}$/i;
const TEMPLATE = /\{\{|\{%|<%/;
const COMMAND_KEYS = ['command', 'args'] as const;
/** The variables whose value is a size by itself, whatever the command line says. */
const SIZE_VARIABLES = RUNTIMES.flatMap(({ options }) => options.flatMap(({ variables = [] }) => variables));

export function readSettings(container: Field): readonly RuntimeSetting[] {
  const isSizing = (item: TreeNode): boolean =>
    SIZING_VARIABLE.test(getScalarText(item, ['name']) ?? '') ||
    MAY_HOLD_FLAG.test(getScalarText(item, ['value']) ?? '');
  const hasFlag = COMMAND_KEYS.some(
    (key) => container.filterItems(key, (item) => MAY_HOLD_FLAG.test(getScalarText(item) ?? '')).length > 0,
  );
  const sizingVariables = container.filterItems('env', isSizing);
  if (!hasFlag && sizingVariables.length === 0) return NO_SETTINGS;
  const needsCommand =
    hasFlag || sizingVariables.some((variable) => !SIZE_VARIABLES.includes(variable.get('name').string() ?? ''));
  const [command = [], args = []] = (needsCommand ? COMMAND_KEYS : []).map((key) =>
    container.items(key).flatMap((item) => readCommandText(item) ?? []),
  );
  const variables = new Map<string, Text>();
  const mayBeUsed = (item: TreeNode): boolean => isSizing(item) || BARE_SIZE.test(getScalarText(item, ['value']) ?? '');
  for (const variable of container.filterItems('env', mayBeUsed)) {
    const valueFrom = variable.get('valueFrom');
    const value = valueFrom.present
      ? { value: '', origin: valueFrom.origin, unknown: true }
      : readCommandText(variable.get('value'));
    const name = variable.get('name').string() ?? '';
    if (value) variables.set(name, value);
    else variables.delete(name);
  }
  return findRuntimeSettings({ image: container.get('image').string() ?? '', variables, command, args });
}

/** Returns the ConfigMaps from which a container takes all its variables, or a variable that may size its runtime. */
export function readConfigMaps(container: Field): string[] | undefined {
  const isFromMap = (item: TreeNode): boolean =>
    getEntry(item, 'valueFrom') !== undefined && SIZING_VARIABLE.test(getScalarText(item, ['name']) ?? '');
  const references = [
    ...container.filterItems('envFrom', () => true).map((source) => source.get('configMapRef')),
    ...container.filterItems('env', isFromMap).map((variable) => variable.at(['valueFrom', 'configMapKeyRef'])),
  ];
  return references.length > 0 ? references.flatMap((reference) => reference.get('name').string() ?? []) : undefined;
}

/** Reads a command-line text. Flags next to a shell variable stay known, but a template may remove them. */
function readCommandText(field: Field): Text | undefined {
  const text = field.text();
  return text?.unknown && MAY_HOLD_FLAG.test(text.value) && !TEMPLATE.test(text.value)
    ? { ...text, unknown: false }
    : text;
}
