// Edits the text of the config file to map some files, or an environment, to a kubectl context.
import { isDeepEqual } from '../base/collections';
import type { Rule } from '../rules/rule';
import { applySplices } from '../syntax/edit/changes';
import { insertListItem, moveListItemUp } from '../syntax/edit/list-items';
import { splice } from '../syntax/edit/splice';
import type { Key } from '../syntax/tree';
import type { PathRule } from '../targets/project';
import { readConfig } from './config';
import { covers, isNarrower } from './patterns';

export interface Mapping {
  readonly match: string;
  readonly context?: string | undefined;
  readonly namespace: string | undefined;
}

export interface EnvironmentMapping {
  readonly environment: string;
  readonly context: string;
}

/** The edited config with the context that was overwritten, if any, or else the reason why it cannot be edited. */
export type MappingEdit =
  { readonly text: string; readonly replacedContext: string | undefined } | { readonly obstacle: string };

/** The new text of the config with a sentence for the user, or the reason why there is none. */
export type MappingResult = { readonly text: string; readonly summary: string } | { readonly obstacle: string };

/**
 * Adds an entry to `paths`, or updates the entry for the same files. The first matching entry wins, so the entry is
 * placed above all entries with a wider pattern.
 */
export function setPathMapping(
  file: string,
  text: string,
  { match, context, namespace }: Mapping,
  rules: readonly Rule[],
): MappingEdit {
  const { grouping, errors } = readConfig(file, text, rules);
  if (errors[0]) return { obstacle: errors[0].message };
  const entries = grouping.paths.map(toMapping);
  // A wider entry would hide this one only if it sets the same field.
  const firstWiderIndex = entries.findIndex(
    (entry) => isNarrower(match, entry.match) && Boolean((context && entry.context) ?? (namespace && entry.namespace)),
  );
  const equivalentEntries = entries.filter((entry) => covers(match, entry.match) && covers(entry.match, match));
  const existing = equivalentEntries.find((entry) => entry.context) ?? equivalentEntries[0];
  const fromIndex = existing ? entries.indexOf(existing) : entries.length;
  const maxIndex = firstWiderIndex < 0 ? fromIndex : Math.min(firstWiderIndex, fromIndex);
  const lastNarrowerIndex = entries.slice(0, maxIndex).findLastIndex((entry) => isNarrower(entry.match, match));
  // An existing entry moves up only as far as it must. A new one goes right after the last narrower entry before that.
  const toIndex = existing ? maxIndex : lastNarrowerIndex + 1;

  const fields = new Map(
    Object.entries({ context, namespace }).flatMap(([key, value]) => (value ? [[key, value]] : [])),
  );
  const editedText = existing
    ? moveListItemUp(setFields(text, ['paths', fromIndex], fields), 'paths', fromIndex, toIndex)
    : insertListItem(text, 'paths', toIndex, new Map([['match', match], ...fields]));

  // Anchors and rare layouts can defeat an edit of the text, so read it back.
  const expected = entries.toSpliced(fromIndex, 1).toSpliced(toIndex, 0, {
    match: existing?.match ?? match,
    context: context ?? existing?.context,
    namespace: namespace ?? existing?.namespace,
  });
  const editedConfig = readConfig(file, editedText, rules);
  if (editedConfig.errors.length > 0 || !isDeepEqual(editedConfig.grouping.paths.map(toMapping), expected))
    return { obstacle: `The entry could not be written. Add ${match} under paths manually.` };
  return { text: editedText, replacedContext: existing?.context === context ? undefined : existing?.context };
}

/** Sets the context in the environment's entry, which is added if there is none. */
export function setEnvironmentContext(
  file: string,
  text: string,
  { environment, context }: EnvironmentMapping,
  rules: readonly Rule[],
): MappingEdit {
  const { grouping, errors } = readConfig(file, text, rules);
  if (errors[0]) return { obstacle: errors[0].message };
  const entry = grouping.environments.get(environment);
  const position = [...grouping.environments.keys()].indexOf(environment);
  const editedText = entry
    ? setFields(text, ['environments', position], new Map([['context', context]]))
    : insertListItem(text, 'environments', Infinity, new Map(Object.entries({ name: environment, context })));

  // Anchors and rare layouts can defeat an edit of the text, so read it back.
  const expected = new Map<string, unknown>(grouping.environments).set(environment, {
    ...(entry ?? { name: environment }),
    context,
  });
  const editedConfig = readConfig(file, editedText, rules);
  if (editedConfig.errors.length > 0 || !isDeepEqual([...editedConfig.grouping.environments], [...expected]))
    return {
      obstacle: `The entry could not be written. Under environments, manually set the context of ${environment} to ${context}.`,
    };
  return { text: editedText, replacedContext: entry?.context === context ? undefined : entry?.context };
}

function toMapping({
  patterns: [match = ''],
  context,
  namespace,
}: PathRule): Pick<Mapping, 'match'> & Partial<Mapping> {
  return { match, context, namespace };
}

function setFields(text: string, entry: readonly Key[], fields: ReadonlyMap<string, string>): string {
  const changes = [...fields].map(([key, value]) => ({ kind: 'set', path: [...entry, key], value }) as const);
  return applySplices(text, splice(text, changes) ?? []);
}
