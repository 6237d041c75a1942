import { groupBy } from '../base/collections';
import { PersistentMap } from '../base/persistent-map';
import type { Task } from '../base/task';
import { namesChangedBetween } from '../targets/namespace-group';
import type { TargetObject } from '../targets/target-object';
import type { GovernedGroup } from './predictions';
import { UsageTotals, type Contribution } from './totals';

/** A contribution, and the key of the totals that it goes to. */
export interface KeyedContribution extends Contribution {
  readonly totalsKey: string;
}

export interface KeyedTotals<C extends KeyedContribution> {
  readonly totals: UsageTotals;
  /** How many contributions it has, empty ones included. */
  readonly count: number;
  /** The last that was added. It may have gone since, but the policy in force would still file it here. */
  readonly sample: C;
}

/** Several totals, which are brought up to date by counting again only the objects that changed. */
export interface TotalsIndex<C extends KeyedContribution> {
  /** By namespace key and name key. */
  readonly contributions: PersistentMap<readonly C[]>;
  readonly totals: PersistentMap<KeyedTotals<C>>;
}

export function emptyTotalsIndex<C extends KeyedContribution>(): TotalsIndex<C> {
  return { contributions: PersistentMap.empty(), totals: PersistentMap.empty() };
}

/** Replaces what one version of a group contributed by what the next does. Either may be absent. */
export function* recount<C extends KeyedContribution>(
  index: TotalsIndex<C>,
  before: GovernedGroup | undefined,
  after: GovernedGroup | undefined,
  contributionsOf: (targetObject: TargetObject, governed: GovernedGroup) => readonly C[],
): Task<TotalsIndex<C>> {
  let { contributions, totals } = index;
  for (const name of namesToRecount(before, after)) {
    const key = `${(after ?? before)?.group.key ?? ''}\0${name}`;
    const charged =
      after?.group.definitions.get(name)?.filter(({ broken, object }) => !broken && !object.uncharged) ?? [];
    const added = after ? charged.flatMap((one) => contributionsOf(one, after)) : [];
    totals = totalsWith(totals, contributions.get(key) ?? [], added);
    contributions = contributions.with(key, added.length > 0 ? added : undefined);
    yield;
  }
  return { contributions, totals };
}

function namesToRecount(before: GovernedGroup | undefined, after: GovernedGroup | undefined): Set<string> {
  if (before && after && before.resolver === after.resolver) return namesChangedBetween(before.group, after.group);
  return new Set([before, after].flatMap((version) => version?.group.definitions.keys() ?? []));
}

function totalsWith<C extends KeyedContribution>(
  all: TotalsIndex<C>['totals'],
  removed: readonly C[],
  added: readonly C[],
): TotalsIndex<C>['totals'] {
  const keyOf = ({ totalsKey }: C): string => totalsKey;
  const [going, coming] = [groupBy(removed, keyOf), groupBy(added, keyOf)];
  let result = all;
  for (const key of new Set([...going.keys(), ...coming.keys()])) {
    const [gone = [], come = []] = [going.get(key), coming.get(key)];
    const { totals = UsageTotals.NONE, count: earlier = 0, sample: kept } = all.get(key) ?? {};
    const [count, sample] = [earlier - gone.length + come.length, come.at(-1) ?? kept];
    result = result.with(key, sample && count > 0 ? { totals: totals.with(gone, come), count, sample } : undefined);
  }
  return result;
}
