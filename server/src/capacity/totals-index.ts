import { groupBy } from '../base/collections';
import { PersistentMap } from '../base/persistent-map';
import type { Task } from '../base/task';
import { listChangedNames } from '../targets/namespace-group';
import type { TargetObject } from '../targets/target-object';
import type { GovernedGroup } from './predictions';
import { UsageTotals, type Contribution } from './totals';

/** A contribution, and the key of the totals that it is added to. */
export interface KeyedContribution extends Contribution {
  readonly totalsKey: string;
}

export interface KeyedTotals<C extends KeyedContribution> {
  readonly totals: UsageTotals;
  /** The number of contributions, including empty ones. */
  readonly count: number;
  /** The contribution that was added last. It may be gone by now, but it still has the policy of these totals. */
  readonly sample: C;
}

/** A set of totals that is kept up to date by recounting only the objects that changed. */
export interface TotalsIndex<C extends KeyedContribution> {
  /** The contributions of each object, by namespace key and name key. */
  readonly contributions: PersistentMap<readonly C[]>;
  readonly totals: PersistentMap<KeyedTotals<C>>;
}

export function emptyTotalsIndex<C extends KeyedContribution>(): TotalsIndex<C> {
  return { contributions: PersistentMap.empty(), totals: PersistentMap.empty() };
}

/** Replaces the contributions of one version of a group with those of the next. Either version may be absent. */
export function* recount<C extends KeyedContribution>(
  index: TotalsIndex<C>,
  before: GovernedGroup | undefined,
  after: GovernedGroup | undefined,
  listContributions: (targetObject: TargetObject, governed: GovernedGroup) => readonly C[],
): Task<TotalsIndex<C>> {
  let { contributions, totals } = index;
  for (const name of listNamesToRecount(before, after)) {
    const key = `${(after ?? before)?.group.key ?? ''}\0${name}`;
    const charged =
      after?.group.definitions.get(name)?.filter(({ broken, object }) => !broken && !object.uncharged) ?? [];
    const added = after ? charged.flatMap((definition) => listContributions(definition, after)) : [];
    totals = updateTotals(totals, contributions.get(key) ?? [], added);
    contributions = contributions.with(key, added.length > 0 ? added : undefined);
    yield;
  }
  return { contributions, totals };
}

function listNamesToRecount(before: GovernedGroup | undefined, after: GovernedGroup | undefined): Set<string> {
  if (before && after && before.resolver === after.resolver) return listChangedNames(before.group, after.group);
  return new Set([before, after].flatMap((version) => version?.group.definitions.keys() ?? []));
}

function updateTotals<C extends KeyedContribution>(
  totalsByKey: TotalsIndex<C>['totals'],
  removed: readonly C[],
  added: readonly C[],
): TotalsIndex<C>['totals'] {
  const getKey = ({ totalsKey }: C): string => totalsKey;
  const [removedByKey, addedByKey] = [groupBy(removed, getKey), groupBy(added, getKey)];
  let result = totalsByKey;
  for (const key of new Set([...removedByKey.keys(), ...addedByKey.keys()])) {
    const [removedHere = [], addedHere = []] = [removedByKey.get(key), addedByKey.get(key)];
    const { totals = UsageTotals.NONE, count: oldCount = 0, sample: oldSample } = totalsByKey.get(key) ?? {};
    const [count, sample] = [oldCount - removedHere.length + addedHere.length, addedHere.at(-1) ?? oldSample];
    const updated = sample && count > 0 ? { totals: totals.with(removedHere, addedHere), count, sample } : undefined;
    result = result.with(key, updated);
  }
  return result;
}
