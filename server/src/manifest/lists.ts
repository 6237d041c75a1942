// A List from kubectl can hold a whole cluster, so its items are parsed separately, like the documents of a file.
import { parse } from '../syntax/parse/parse';
import { scanItems, scanTopLevel } from '../syntax/scan/top-level';
import type { Span } from '../syntax/tree';
import { isObject } from './classify';
import { DecodeNotes, Field } from './field';
import { SMALL_TEXT } from './prefilter';
import { readObjectType, type ObjectType } from './readers/object';

/** A List with more items is parsed whole, so that the limits on a single document apply to it. */
const MAX_ITEMS = 50_000;

export interface SplitList {
  readonly type: ObjectType;
  /** In a block list, each span starts at the beginning of the line with the item's dash. */
  readonly items: readonly Span[];
}

export function isList(type: ObjectType | undefined): type is ObjectType {
  return type?.kind.endsWith('List') === true;
}

/** Returns the type of a typed list's items. The API server omits it from the items of a PodList, for example. */
export function inferItemType(list: ObjectType): ObjectType | undefined {
  return list.kind === 'List' ? undefined : { group: list.group, kind: list.kind.slice(0, -'List'.length) };
}

/** Returns the type and the item spans of a large List, or undefined for any other document. */
export function splitList(document: string): SplitList | undefined {
  if (document.length <= SMALL_TEXT) return undefined;
  const { values, isComplete } = scanTopLevel(document, ['kind', 'items']);
  const value = values.get('items');
  if (!isComplete || !value || !values.get('kind')?.word.endsWith('List')) return undefined;
  const items: Span[] = [];
  const isUnambiguous = scanItems(document, value, (item) => {
    if (items.length <= MAX_ITEMS) items.push(item);
  });
  const [first, last] = [items[0], items.at(-1)];
  if (!isUnambiguous || !first || !last || items.length > MAX_ITEMS) return undefined;

  // To confirm the scan, the text that remains without the items must parse as a List.
  const { root, syntaxError, directives } = parse(document.slice(0, first.start) + document.slice(last.end));
  const list = new Field(new DecodeNotes({ file: '' }), root);
  const type = readObjectType(list);
  return isList(type) && isObject(list, type) && !syntaxError && directives.length === 0 ? { type, items } : undefined;
}
