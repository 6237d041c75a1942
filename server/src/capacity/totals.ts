import { compareText, getOrCreate, groupBy, takeSorted } from '../base/collections';
import { selectNearest } from '../base/paths';
import { PersistentMap } from '../base/persistent-map';
import { ZERO_TOTAL, type Total, type Totals } from '../kubernetes/objects/amount';
import { isLongRunning, type PodSet } from '../kubernetes/objects/objects';
import { compareObjects, dropReplacedDefinitions, type TargetObject } from '../targets/target-object';
import type { Subject } from './predictions';

/** What one definition of an object, or of one of its pod sets, requests. */
export interface Contribution {
  readonly targetObject: TargetObject;
  readonly podSet: PodSet | undefined;
  readonly usage: Totals;
  /** Where `usage` is an estimate, the part of it that is certain. */
  readonly certainUsage?: Totals | undefined;
  /** The name of the subtotal that the certain usage is also added to, if any. */
  readonly subtotal: string | undefined;
}

interface Sum {
  readonly nanos: bigint;
  /** The number of objects in the sum. */
  readonly parts: number;
  /** How many of those objects have an amount that is not exact. */
  readonly unknownParts: number;
}

/** A sum for each resource, from which a part can be subtracted again. */
type RunningSums = ReadonlyMap<string, Sum>;

const NO_SUMS: RunningSums = new Map();

/** All the definitions of one object or pod set. */
interface Account {
  readonly contributions: readonly Contribution[];
  /** The contribution that the totals include: the least that every definition requests. */
  readonly counted: Contribution | undefined;
}

interface TotalsState {
  readonly accounts: PersistentMap<Account>;
  /** The accounts that have several definitions. */
  readonly duplicated: PersistentMap<Account>;
  /** The sums over every account. */
  readonly all: RunningSums;
  /** The sums without Jobs and hooks. */
  readonly lasting: RunningSums;
  readonly subtotals: PersistentMap<RunningSums>;
}

/** The sum of what many objects request from one quota or set of nodes. An object defined twice counts once. */
export class UsageTotals {
  static readonly NONE = new UsageTotals({
    accounts: PersistentMap.empty(),
    duplicated: PersistentMap.empty(),
    all: NO_SUMS,
    lasting: NO_SUMS,
    subtotals: PersistentMap.empty(),
  });
  private readonly rankings = new Map<string, readonly Contribution[]>();

  private constructor(private readonly state: TotalsState) {}

  get size(): number {
    return this.state.accounts.size;
  }

  with(removed: readonly Contribution[], added: readonly Contribution[]): UsageTotals {
    const hasUsage = ({ usage }: Contribution): boolean => usage.size > 0;
    const removals = new Set(removed.filter(hasUsage));
    const additions = groupBy(added.filter(hasUsage), getAccountKey);
    let { state } = this;
    for (const key of new Set([...[...removals].map(getAccountKey), ...additions.keys()])) {
      const kept = state.accounts.get(key)?.contributions.filter((contribution) => !removals.has(contribution)) ?? [];
      const contributions = [...kept, ...(additions.get(key) ?? [])].sort(compareContributions);
      state = withAccount(state, key, { contributions, counted: computeLeast(contributions) });
    }
    return state === this.state ? this : new UsageTotals(state);
  }

  plus({ state }: UsageTotals): UsageTotals {
    const added = state.accounts.values().flatMap(({ contributions }) => contributions);
    return this.with([], added);
  }

  /** Returns totals that count, of each object's definitions, only those nearest to a folder. */
  nearestTo(folder: string): UsageTotals {
    let { state } = this;
    for (const { contributions } of state.duplicated.values()) {
      const nearest = selectNearest(folder, contributions, ({ targetObject }) => targetObject.binding.folder);
      const counted = nearest.length < contributions.length ? computeLeast(nearest) : undefined;
      if (counted) state = withAccount(state, getAccountKey(counted), { contributions, counted });
    }
    return state === this.state ? this : new UsageTotals(state);
  }

  keys(): string[] {
    return [...this.state.all.keys()].sort();
  }

  total(key: string): Total {
    return getSum(this.state.all, key);
  }

  /** Returns the total of all objects but the given object or pod set. `lastingOnly` also leaves out Jobs and hooks. */
  totalWithout({ targetObject, prediction: { podSet } }: Subject, key: string, lastingOnly = false): bigint {
    const counted = this.state.accounts.get(getAccountKey({ targetObject, podSet }))?.counted;
    const isIncluded = counted !== undefined && (!lastingOnly || isLongRunning(counted.targetObject.object));
    const { nanos } = getSum(lastingOnly ? this.state.lasting : this.state.all, key);
    return isIncluded ? nanos - getNanos(counted, key) : nanos;
  }

  subtotalNames(): string[] {
    return this.state.subtotals.keys();
  }

  subtotal(name: string, key: string): bigint {
    return getSum(this.state.subtotals.get(name), key).nanos;
  }

  /** Returns the counted contribution of each object, in no particular order. */
  counted(): Contribution[] {
    const accounts = this.state.accounts.values();
    return accounts.map(({ counted }) => counted).filter((counted) => counted !== undefined);
  }

  consumerCount(key: string): number {
    return this.state.all.get(key)?.parts ?? 0;
  }

  /** Returns the consumers of a resource, the largest first. A small `limit` is much faster than none. */
  consumers(key: string, limit = Infinity): readonly Contribution[] {
    return getOrCreate(this.rankings, `${key} ${limit}`, () => findLargest(this.counted(), key, limit));
  }

  /** Like `consumers`, but ranks every definition of the objects that are defined more than once. */
  duplicateConsumers(key: string, limit: number): readonly Contribution[] {
    const definitions = (): Contribution[] =>
      this.state.duplicated.values().flatMap(({ contributions }) => contributions);
    return getOrCreate(this.rankings, `${key} ${limit} duplicates`, () => findLargest(definitions(), key, limit));
  }
}

export function getNanos({ usage }: Contribution, key: string): bigint {
  return usage.get(key)?.nanos ?? 0n;
}

function getAccountKey({ targetObject, podSet }: Pick<Contribution, 'targetObject' | 'podSet'>): string {
  return podSet?.name ? `${targetObject.identity}\0${podSet.name}` : targetObject.identity;
}

function withAccount(state: TotalsState, key: string, account: Account): TotalsState {
  const { accounts, duplicated } = state;
  const { length: definitionCount } = account.contributions;
  return {
    ...addAccountToSums(addAccountToSums(state, accounts.get(key), -1), account, 1),
    accounts: accounts.with(key, definitionCount > 0 ? account : undefined),
    duplicated: duplicated.with(key, definitionCount > 1 ? account : undefined),
  };
}

type AccountTotals = Pick<TotalsState, 'all' | 'lasting' | 'subtotals'>;

function addAccountToSums(sums: AccountTotals, account: Account | undefined, sign: 1 | -1): AccountTotals {
  if (!account?.counted) return sums;
  const { usage, targetObject } = account.counted;
  let { subtotals } = sums;
  for (const [name, members] of groupBy(account.contributions, ({ subtotal }) => subtotal)) {
    const certain = members.map((member) => (member.certainUsage ? { ...member, usage: member.certainUsage } : member));
    const least = computeLeast(certain);
    if (name === undefined || !least) continue;
    const subtotal = addToSums(subtotals.get(name) ?? NO_SUMS, least.usage, sign);
    subtotals = subtotals.with(name, subtotal.size > 0 ? subtotal : undefined);
  }
  const lasting = isLongRunning(targetObject.object) ? addToSums(sums.lasting, usage, sign) : sums.lasting;
  return { all: addToSums(sums.all, usage, sign), lasting, subtotals };
}

/** Several definitions of an object are alternatives, so only the least that each of them requests is certain. */
function computeLeast(definitions: readonly Contribution[]): Contribution | undefined {
  const contributions =
    definitions.length > 1 ? dropReplacedDefinitions(definitions, ({ targetObject }) => targetObject) : definitions;
  const [first] = contributions;
  if (!first || contributions.length === 1) return first;
  const usage = new Map(first.usage);
  for (const contribution of contributions)
    for (const [key, least] of usage) {
      const total = contribution.usage.get(key) ?? ZERO_TOTAL;
      if (total.nanos < least.nanos) usage.set(key, total);
    }
  return { ...first, usage };
}

export function findLargest(contributions: readonly Contribution[], key: string, limit: number): Contribution[] {
  const sized = contributions
    .filter(({ usage }) => usage.has(key))
    .map((contribution) => ({ contribution, nanos: getNanos(contribution, key) }));
  const largest = takeSorted(sized, limit, (left, right) => {
    if (left.nanos === right.nanos) return compareContributions(left.contribution, right.contribution);
    return left.nanos < right.nanos ? 1 : -1;
  });
  return largest.map(({ contribution }) => contribution);
}

function compareContributions(left: Contribution, right: Contribution): number {
  return (
    compareObjects(left.targetObject, right.targetObject) ||
    compareText(left.podSet?.name ?? '', right.podSet?.name ?? '')
  );
}

function addToSums(sums: RunningSums, usage: Totals, sign: 1 | -1): RunningSums {
  const result = new Map(sums);
  for (const [key, total] of usage) {
    const { nanos = 0n, parts = 0, unknownParts = 0 } = sums.get(key) ?? {};
    const sum = sign > 0 ? nanos + total.nanos : nanos - total.nanos;
    if (parts + sign === 0) result.delete(key);
    else result.set(key, { nanos: sum, parts: parts + sign, unknownParts: unknownParts + (total.exact ? 0 : sign) });
  }
  return result;
}

function getSum(sums: RunningSums | undefined, key: string): Total {
  const sum = sums?.get(key);
  return sum ? { nanos: sum.nanos, binary: false, exact: sum.unknownParts === 0 } : ZERO_TOTAL;
}
