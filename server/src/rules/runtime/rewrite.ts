import { groupBy } from '../../base/collections';
import type { RuntimeSetting } from '../../kubernetes/heaps/settings';
import { setText, type Edit } from '../fix';
import type { Place } from '../rule';

export function placeOf({ word: { field, text } }: RuntimeSetting): Place {
  return { origin: field.origin, word: text };
}

/** Gives settings other sizes, each in its own notation. Several may stand in one field. */
export function rewrite(sizes: readonly (readonly [RuntimeSetting, bigint])[]): Edit[] {
  return [...groupBy(sizes, ([{ word }]) => word.field)].map(([field, own]) => {
    const lastFirst = [...new Map(own.map((size) => [size[0].word.start, size]))].sort(
      ([left], [right]) => right - left,
    );
    const text = lastFirst.reduce((whole, [, [{ word, written, option }, nanos]]) => {
      const end = word.start + word.text.length;
      return whole.slice(0, end - written.length) + option.notation.spell(nanos) + whole.slice(end);
    }, field.value);
    return setText(field.origin, text);
  });
}

/** Such as -Xmx384m. */
export function labelWith({ prefix, option }: RuntimeSetting, nanos: bigint): string {
  return prefix + option.notation.spell(nanos);
}
