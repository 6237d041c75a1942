// Adds entries to the lists of the config file. Everything that the user wrote there stays as it is.
import { groupBy, isDeepEqual } from '../base/collections';
import type { TargetFields } from '../render/renderer';
import type { Rule } from '../rules/rule';
import { applySplices, type FieldChange } from '../syntax/edit/changes';
import { detectStyle, formatFlowValue, type Draft, type DraftMap, type YamlStyle } from '../syntax/edit/draft';
import { insertListItems } from '../syntax/edit/list-items';
import { splice } from '../syntax/edit/splice';
import { parse } from '../syntax/parse/parse';
import { parsePlainData } from '../syntax/plain-data';
import type { Key } from '../syntax/tree';
import { readConfig } from './config';
import { toLiteralPattern } from './patterns';

/** An entry for one of the config's lists. Its paths are relative to the config. */
export type ConfigEntry =
  | { readonly list: 'environments'; readonly name: string; readonly fields: ClusterFields }
  | TargetEntry
  | { readonly list: 'sources'; readonly url: string; readonly path: string }
  | { readonly list: 'ignore'; readonly path: string };

type Members = readonly string[] | Readonly<Record<string, string>>;

type ClusterFields = Readonly<
  Record<'labels', Readonly<Record<string, string>>> | Record<'deployedBy', readonly string[]>
>;

export interface TargetEntry {
  readonly list: 'targets';
  /** A number is appended if another target has this name. */
  readonly name: string;
  readonly environment: string;
  readonly fields: TargetFields;
  readonly assumesPolicy: boolean;
}

type ConfigData = Record<string, unknown[] | null | undefined>;
type ItemData = string | Readonly<Record<string, FieldData>>;
type FieldData = string | true | readonly string[] | Readonly<Record<string, string>>;

/** Returns the config's new text, or the reason why the entries cannot be added. */
export function addEntries(
  file: string,
  text: string,
  entries: readonly ConfigEntry[],
  rules: readonly Rule[],
): { readonly text: string } | { readonly obstacle: string } {
  const { grouping, errors } = readConfig(file, text, rules);
  if (errors[0]) return { obstacle: errors[0].message };
  const targetNames = new Set(grouping.targets.map(({ name }) => name));
  const environmentNames = [...grouping.environments.keys()];
  const findPosition = (entry: ConfigEntry): number =>
    entry.list === 'environments' ? environmentNames.indexOf(entry.name) : -1;
  const style = detectStyle(text, parse(text).root);
  const expected = toComparable(parsePlainData(text));
  let editedText = text;
  // An environment that already has an entry gets the new fields in that entry.
  for (const entry of entries) {
    const position = findPosition(entry);
    if (entry.list !== 'environments' || position < 0) continue;
    const changes = Object.entries<Members>(entry.fields).flatMap(([field, members]) =>
      listMembers(members).map(([key, value]): FieldChange => ({
        kind: 'set',
        path: [entry.list, position, field, key],
        value,
      })),
    );
    editedText = applySplices(editedText, splice(editedText, changes) ?? []);
    Object.assign(expected.environments?.[position] ?? {}, entry.fields);
  }
  const newEntries = entries.filter((entry) => findPosition(entry) < 0);
  for (const [list, listEntries] of groupBy(newEntries, (entry) => entry.list)) {
    const items = listEntries.map((entry) => toItemData(entry, targetNames));
    const drafts = items.map((item) => (typeof item === 'string' ? item : toDraft(item, style)));
    editedText = insertListItems(editedText, list, Infinity, drafts);
    expected[list] = [...(expected[list] ?? []), ...items];
  }
  // Anchors and rare layouts can defeat an edit of the text, so read it back.
  const edited = toComparable(parsePlainData(editedText));
  if (Object.keys({ ...edited, ...expected }).some((key) => !isDeepEqual(edited[key], expected[key])))
    return {
      obstacle: 'The entries could not be inserted because of the way the file is formatted. Add them manually.',
    };
  const [error] = readConfig(file, editedText, rules).errors;
  return error ? { obstacle: error.message } : { text: editedText };
}

function toItemData(entry: ConfigEntry, targetNames: Set<string>): ItemData {
  if (entry.list === 'ignore') return toLiteralPattern(entry.path);
  if (entry.list === 'sources') return { url: entry.url, path: entry.path };
  if (entry.list === 'environments') return { name: entry.name, ...entry.fields };
  let { name } = entry;
  for (let suffix = 2; targetNames.has(name); suffix++) name = `${entry.name}-${suffix}`;
  targetNames.add(name);
  const assumePolicy = entry.assumesPolicy || undefined;
  return omitEmpty({ name, environment: entry.environment, ...entry.fields, assumePolicy });
}

function omitEmpty(fields: Readonly<Record<string, FieldData | undefined>>): Record<string, FieldData> {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([key, value]) =>
      value === undefined || isDeepEqual(value, []) ? [] : [[key, value]],
    ),
  );
}

/** A list or a map inside an entry is written on one line. */
function toDraft(item: Readonly<Record<string, FieldData>>, style: YamlStyle): DraftMap {
  const toField = (value: FieldData): Draft => {
    if (typeof value === 'string') return value;
    if (value === true) return { yaml: 'true' };
    return { yaml: formatFlowValue(new Map(listMembers(value)), style) };
  };
  return new Map(Object.entries(item).map(([key, value]) => [key, toField(value)]));
}

function listMembers(collection: Members): [Key, string][] {
  return Array.isArray(collection) ? [...collection.entries()] : Object.entries(collection);
}

/** Returns a copy without shared parts. Numbers become text, because a name such as 2024 is written without quotes. */
function toComparable(data: unknown): ConfigData {
  const replacer = (_: string, value: unknown): unknown => (typeof value === 'number' ? String(value) : value);
  return JSON.parse(JSON.stringify(data ?? {}, replacer)) as ConfigData;
}
