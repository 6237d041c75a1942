import { groupBy } from '../../base/collections';
import type { RuntimeSetting } from '../../kubernetes/heaps/settings';
import { setText, type Edit } from '../fix';
import type { FindingPlace } from '../rule';

export function getSettingPlace({ word: { field, text } }: RuntimeSetting): FindingPlace {
  return { origin: field.origin, word: text };
}

/** Returns edits that give runtime flags new sizes, each in its own notation. One field may hold several flags. */
export function rewriteSizes(sizes: readonly (readonly [RuntimeSetting, bigint])[]): Edit[] {
  return [...groupBy(sizes, ([{ word }]) => word.field)].map(([field, inField]) => {
    // Flags are rewritten from last to first, so that the offsets of the earlier ones stay valid.
    const lastFirst = [...new Map(inField.map((size) => [size[0].word.start, size]))].sort(
      ([left], [right]) => right - left,
    );
    const text = lastFirst.reduce((whole, [, [{ word, written, option }, nanos]]) => {
      const end = word.start + word.text.length;
      return whole.slice(0, end - written.length) + option.notation.spell(nanos) + whole.slice(end);
    }, field.value);
    return setText(field.origin, text);
  });
}

/** Formats a flag with a new size, such as -Xmx384m. */
export function formatSetting({ prefix, option }: RuntimeSetting, nanos: bigint): string {
  return prefix + option.notation.spell(nanos);
}
