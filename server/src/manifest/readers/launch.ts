// Reads of `env`, `command` and `args` only what may size a runtime, since all that is read stays in memory.
import { MAY_HOLD_FLAG, SURELY_SIZES } from '../../kubernetes/heaps/runtimes';
import { settingsIn, type RuntimeSetting } from '../../kubernetes/heaps/settings';
import type { Text } from '../../kubernetes/objects/origin';
import { entryOf, type TreeNode } from '../../syntax/tree';
import type { Field } from '../field';

const NO_SETTINGS: readonly RuntimeSetting[] = [];
const LINES = ['command', 'args'] as const;

export function readSettings(container: Field): readonly RuntimeSetting[] {
  const sizing = container.itemsOf(
    'env',
    (item) => SURELY_SIZES.test(textOf(item, 'name')) || MAY_HOLD_FLAG.test(textOf(item, 'value')),
  );
  const hasFlag = LINES.some((key) => container.itemsOf(key, (item) => MAY_HOLD_FLAG.test(textOf(item))).length > 0);
  if (sizing.length === 0 && !hasFlag) return NO_SETTINGS;
  const [command = [], args = []] = LINES.map((key) =>
    container
      .get(key)
      .items()
      .flatMap((item) => item.text() ?? []),
  );
  const variables = new Map<string, Text>();
  for (const variable of sizing) {
    const from = variable.get('valueFrom');
    const value = from.present ? { value: '', origin: from.origin, unknown: true } : variable.get('value').text();
    const name = variable.get('name').string() ?? '';
    if (value) variables.set(name, value);
    else variables.delete(name);
  }
  return settingsIn({ image: container.get('image').string() ?? '', variables, command, args });
}

function textOf(node: TreeNode, key?: string): string {
  const scalar = key === undefined ? node : entryOf(node, key)?.value;
  return scalar?.kind === 'scalar' ? scalar.text : '';
}
