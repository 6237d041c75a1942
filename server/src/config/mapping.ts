// Edits the config, so that some files or an environment go to a context.
import { isDeepEqual } from '../base/collections';
import type { Rule } from '../rules/rule';
import { applySplices } from '../syntax/edit/changes';
import { withItemAt, withItemMovedUp } from '../syntax/edit/list-items';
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

/** The first match wins, so the entry goes above all that are wider. One for the same files is changed in its place. */
export function withMapping(
  file: string,
  text: string,
  { match, context, namespace }: Mapping,
  rules: readonly Rule[],
): MappingEdit {
  const { grouping, mistakes } = readConfig(file, text, rules);
  if (mistakes[0]) return { obstacle: mistakes[0].message };
  const entries = grouping.paths.map(mappingOf);
  const wider = entries.findIndex(
    (entry) => isNarrower(match, entry.match) && Boolean((context && entry.context) ?? (namespace && entry.namespace)),
  );
  const alike = entries.filter((entry) => covers(match, entry.match) && covers(entry.match, match));
  const same = alike.find((entry) => entry.context) ?? alike[0];
  const from = same ? entries.indexOf(same) : entries.length;
  const limit = wider < 0 ? from : Math.min(wider, from);
  const lastNarrower = entries.slice(0, limit).findLastIndex((entry) => isNarrower(entry.match, match));
  const to = same ? limit : lastNarrower + 1;

  const fields = new Map(
    Object.entries({ context, namespace }).flatMap(([key, value]) => (value ? [[key, value]] : [])),
  );
  const changed = same
    ? withItemMovedUp(withFields(text, ['paths', from], fields), 'paths', from, to)
    : withItemAt(text, 'paths', to, new Map([['match', match], ...fields]));

  // Anchors and rare layouts can defeat an edit of the text, so read it back.
  const wanted = entries.toSpliced(from, 1).toSpliced(to, 0, {
    match: same?.match ?? match,
    context: context ?? same?.context,
    namespace: namespace ?? same?.namespace,
  });
  const after = readConfig(file, changed, rules);
  if (after.mistakes.length > 0 || !isDeepEqual(after.grouping.paths.map(mappingOf), wanted))
    return { obstacle: `The entry could not be written. Add ${match} under paths by hand.` };
  return { text: changed, replacedContext: same?.context === context ? undefined : same?.context };
}

/** Sets the context in the environment's entry, which is added if there is none. */
export function withEnvironmentMapped(
  file: string,
  text: string,
  { environment, context }: EnvironmentMapping,
  rules: readonly Rule[],
): MappingEdit {
  const { grouping, mistakes } = readConfig(file, text, rules);
  if (mistakes[0]) return { obstacle: mistakes[0].message };
  const entry = grouping.environments.get(environment);
  const position = [...grouping.environments.keys()].indexOf(environment);
  const changed = entry
    ? withFields(text, ['environments', position], new Map([['context', context]]))
    : withItemAt(text, 'environments', Infinity, new Map(Object.entries({ name: environment, context })));

  // Anchors and rare layouts can defeat an edit of the text, so read it back.
  const wanted = new Map(grouping.environments).set(environment, {
    name: environment,
    context,
    kubernetesVersion: entry?.kubernetesVersion,
  });
  const after = readConfig(file, changed, rules);
  if (after.mistakes.length > 0 || !isDeepEqual([...after.grouping.environments], [...wanted]))
    return {
      obstacle: `The entry could not be written. Give ${environment} the context ${context} under environments by hand.`,
    };
  return { text: changed, replacedContext: entry?.context === context ? undefined : entry?.context };
}

function mappingOf({
  patterns: [match = ''],
  context,
  namespace,
}: PathRule): Pick<Mapping, 'match'> & Partial<Mapping> {
  return { match, context, namespace };
}

function withFields(text: string, entry: readonly Key[], fields: ReadonlyMap<string, string>): string {
  const changes = [...fields].map(([key, value]) => ({ kind: 'set', path: [...entry, key], value }) as const);
  return applySplices(text, splice(text, changes) ?? []);
}
