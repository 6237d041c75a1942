// A List from kubectl can hold a whole cluster. Its items are parsed one by one, like the documents of a file.
import { parse } from '../syntax/parse/parse';
import { scanItems, scanTopLevel } from '../syntax/scan/top-level';
import type { Span } from '../syntax/tree';
import { isObject } from './classify';
import { Field, Notes } from './field';
import { SMALL_TEXT } from './prefilter';
import { typeOf, type ObjectType } from './readers/object';

/** With more, the List is parsed whole, and so meets the limits of a document. */
const MAX_ITEMS = 50_000;

export interface DividedList {
  readonly type: ObjectType;
  /** In a block list, each starts with the line of its dash. */
  readonly items: readonly Span[];
}

export function isList(type: ObjectType | undefined): type is ObjectType {
  return type?.kind.endsWith('List') === true;
}

/** The API server leaves out the kind of the items in a PodList. */
export function impliedItemType(list: ObjectType): ObjectType | undefined {
  return list.kind === 'List' ? undefined : { group: list.group, kind: list.kind.slice(0, -'List'.length) };
}

/** Undefined for any document but a large List. */
export function divideList(document: string): DividedList | undefined {
  if (document.length <= SMALL_TEXT) return undefined;
  const { values, isComplete } = scanTopLevel(document, ['kind', 'items']);
  const value = values.get('items');
  if (!isComplete || !value || !values.get('kind')?.word.endsWith('List')) return undefined;
  const items: Span[] = [];
  const isRegular = scanItems(document, value, (item) => {
    if (items.length <= MAX_ITEMS) items.push(item);
  });
  const [first, last] = [items[0], items.at(-1)];
  if (!isRegular || !first || !last || items.length > MAX_ITEMS) return undefined;

  // The scan only proposes. What is left without the items must parse as a List.
  const { root, fault, directives } = parse(document.slice(0, first.start) + document.slice(last.end));
  const list = new Field(new Notes({ file: '' }), root);
  const type = typeOf(list);
  return isList(type) && isObject(list, type) && !fault && directives.length === 0 ? { type, items } : undefined;
}
