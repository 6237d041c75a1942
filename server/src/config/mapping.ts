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
  const firstWiderIndex = entries.findIndex(
    (entry) => isNarrower(match, entry.match) && Boolean((context && entry.context) ?? (namespace && entry.namespace)),
  );
  const equivalent = entries.filter((entry) => covers(match, entry.match) && covers(entry.match, match));
  const existing = equivalent.find((entry) => entry.context) ?? equivalent[0];
  const from = existing ? entries.indexOf(existing) : entries.length;
  const limit = firstWiderIndex < 0 ? from : Math.min(firstWiderIndex, from);
  const lastNarrower = entries.slice(0, limit).findLastIndex((entry) => isNarrower(entry.match, match));
  const to = existing ? limit : lastNarrower + 1;

  const fields = new Map(
    Object.entries({ context, namespace }).flatMap(([key, value]) => (value ? [[key, value]] : [])),
  );
  const changed = existing
    ? moveListItemUp(setFields(text, ['paths', from], fields), 'paths', from, to)
    : insertListItem(text, 'paths', to, new Map([['match', match], ...fields]));

  // Anchors and rare layouts can defeat an edit of the text, so read it back.
  const expected = entries.toSpliced(from, 1).toSpliced(to, 0, {
    match: existing?.match ?? match,
    context: context ?? existing?.context,
    namespace: namespace ?? existing?.namespace,
  });
  const after = readConfig(file, changed, rules);
  if (after.errors.length > 0 || !isDeepEqual(after.grouping.paths.map(toMapping), expected))
    return { obstacle: `The entry could not be written. Add ${match} under paths by hand.` };
  return { text: changed, replacedContext: existing?.context === context ? undefined : existing?.context };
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
  const changed = entry
    ? setFields(text, ['environments', position], new Map([['context', context]]))
    : insertListItem(text, 'environments', Infinity, new Map(Object.entries({ name: environment, context })));

  // Anchors and rare layouts can defeat an edit of the text, so read it back.
  const expected = new Map(grouping.environments).set(environment, {
    name: environment,
    context,
    kubernetesVersion: entry?.kubernetesVersion,
  });
  const after = readConfig(file, changed, rules);
  if (after.errors.length > 0 || !isDeepEqual([...after.grouping.environments], [...expected]))
    return {
      obstacle: `The entry could not be written. Give ${environment} the context ${context} under environments by hand.`,
    };
  return { text: changed, replacedContext: entry?.context === context ? undefined : entry?.context };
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
