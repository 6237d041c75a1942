// Appends entries to the lists of the config file. Everything that the user wrote there stays as it is.
import { groupBy, isDeepEqual } from '../base/collections';
import type { TargetFields } from '../render/renderer';
import type { Rule } from '../rules/rule';
import { detectStyle, formatFlowValue, type Draft, type DraftMap, type YamlStyle } from '../syntax/edit/draft';
import { insertListItems } from '../syntax/edit/list-items';
import { parse } from '../syntax/parse/parse';
import { parsePlainData } from '../syntax/plain-data';
import { readConfig } from './config';
import { toLiteralPattern } from './patterns';

/** An entry for one of the config's lists. Its paths are relative to the config. */
export type ConfigEntry =
  | { readonly list: 'environments'; readonly name: string; readonly labels: Readonly<Record<string, string>> }
  | TargetEntry
  | { readonly list: 'sources'; readonly url: string; readonly path: string }
  | { readonly list: 'ignore'; readonly path: string };

export interface TargetEntry {
  readonly list: 'targets';
  /** A number is appended if another target has this name. */
  readonly name: string;
  readonly environment: string;
  readonly fields: TargetFields;
  readonly assumesPolicy: boolean;
}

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
  const style = detectStyle(text, parse(text).root);
  const expected: Record<string, unknown> = { ...(parsePlainData(text) as object | null) };
  let editedText = text;
  for (const [list, listEntries] of groupBy(entries, (entry) => entry.list)) {
    const items = listEntries.map((entry) => toItemData(entry, targetNames));
    const drafts = items.map((item) => (typeof item === 'string' ? item : toDraft(item, style)));
    editedText = insertListItems(editedText, list, Infinity, drafts);
    expected[list] = [...((expected[list] ?? []) as unknown[]), ...items];
  }
  // Anchors and rare layouts can defeat an edit of the text, so read it back.
  if (!isDeepEqual(toComparable(parsePlainData(editedText)), toComparable(expected)))
    return { obstacle: 'The entries could not be inserted into its layout. Add them by hand.' };
  const [error] = readConfig(file, editedText, rules).errors;
  return error ? { obstacle: error.message } : { text: editedText };
}

function toItemData(entry: ConfigEntry, targetNames: Set<string>): ItemData {
  if (entry.list === 'ignore') return toLiteralPattern(entry.path);
  if (entry.list === 'sources') return { url: entry.url, path: entry.path };
  if (entry.list === 'environments') return omitEmpty({ name: entry.name, labels: entry.labels });
  let { name } = entry;
  for (let suffix = 2; targetNames.has(name); suffix++) name = `${entry.name}-${suffix}`;
  targetNames.add(name);
  const assumePolicy = entry.assumesPolicy || undefined;
  return omitEmpty({ name, environment: entry.environment, ...entry.fields, assumePolicy });
}

function omitEmpty(fields: Readonly<Record<string, FieldData | undefined>>): Record<string, FieldData> {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([key, value]) =>
      value === undefined || (typeof value === 'object' && Object.keys(value).length === 0) ? [] : [[key, value]],
    ),
  );
}

/** A list or a map inside an entry is written on one line. */
function toDraft(item: Readonly<Record<string, FieldData>>, style: YamlStyle): DraftMap {
  const toField = (value: FieldData): Draft => {
    if (typeof value === 'string') return value;
    if (value === true) return { yaml: 'true' };
    const members: DraftMap = Array.isArray(value) ? new Map(value.entries()) : new Map(Object.entries(value));
    return { yaml: formatFlowValue(members, style) };
  };
  return new Map(Object.entries(item).map(([key, value]) => [key, toField(value)]));
}

/** Turns numbers into text, because a name such as 2024 is written without quotes. */
function toComparable(data: unknown): unknown {
  const replacer = (_: string, value: unknown): unknown => (typeof value === 'number' ? String(value) : value);
  return JSON.parse(JSON.stringify(data ?? {}, replacer));
}
