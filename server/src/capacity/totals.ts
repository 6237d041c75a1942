import { compareText, firstInOrder, getOrCreate, groupBy } from '../base/collections';
import { nearestTo } from '../base/paths';
import { PersistentMap } from '../base/persistent-map';
import { NOTHING, type Total, type Totals } from '../kubernetes/objects/amount';
import { isLasting, type PodSet } from '../kubernetes/objects/objects';
import { compareObjects, unreplaced } from '../targets/definitions';
import type { TargetObject } from '../targets/target-object';
import type { Subject } from './predictions';
import { NO_SUMS, sumAt, sumsWith, type RunningSums } from './running-sums';

/** What one definition of an object, or of one of its pod sets, asks for. */
export interface Contribution {
  readonly targetObject: TargetObject;
  readonly podSet: PodSet | undefined;
  readonly usage: Totals;
  /** Where `usage` is an estimate, the part of it that is certain. */
  readonly certainUsage?: Totals | undefined;
  /** The subtotal of certain usage that it also counts in, if any. */
  readonly subtotal: string | undefined;
}

/** All the definitions of one object or pod set. */
interface Account {
  readonly contributions: readonly Contribution[];
  /** The one that stands for them all. */
  readonly counted: Contribution | undefined;
}

interface TotalsState {
  readonly accounts: PersistentMap<Account>;
  /** The accounts with several definitions. */
  readonly contested: PersistentMap<Account>;
  readonly all: RunningSums;
  readonly lasting: RunningSums;
  readonly subtotals: PersistentMap<RunningSums>;
}

/** The sum of what many objects ask of one quota or one set of nodes. An object that is defined twice counts once. */
export class UsageTotals {
  static readonly NONE = new UsageTotals({
    accounts: PersistentMap.empty(),
    contested: PersistentMap.empty(),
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
    const asksForSomething = ({ usage }: Contribution): boolean => usage.size > 0;
    const gone = new Set(removed.filter(asksForSomething));
    const additions = groupBy(added.filter(asksForSomething), accountKeyOf);
    let { state } = this;
    for (const key of new Set([...[...gone].map(accountKeyOf), ...additions.keys()])) {
      const kept = state.accounts.get(key)?.contributions.filter((one) => !gone.has(one)) ?? [];
      const contributions = [...kept, ...(additions.get(key) ?? [])].sort(compareContributions);
      state = withAccount(state, key, { contributions, counted: leastOf(contributions) });
    }
    return state === this.state ? this : new UsageTotals(state);
  }

  plus({ state }: UsageTotals): UsageTotals {
    return this.with(
      [],
      state.accounts.values().flatMap(({ contributions }) => contributions),
    );
  }

  /** Counts, of an object's definitions, only those nearest to a folder. */
  nearestTo(folder: string): UsageTotals {
    let { state } = this;
    for (const { contributions } of state.contested.values()) {
      const nearest = nearestTo(folder, contributions, ({ targetObject }) => targetObject.binding.folder);
      const counted = nearest.length < contributions.length ? leastOf(nearest) : undefined;
      if (counted) state = withAccount(state, accountKeyOf(counted), { contributions, counted });
    }
    return state === this.state ? this : new UsageTotals(state);
  }

  keys(): string[] {
    return [...this.state.all.keys()].sort();
  }

  total(key: string): Total {
    return sumAt(this.state.all, key);
  }

  /** What all else asks for. With `lastingOnly`, without Jobs and hooks. */
  others({ targetObject, prediction: { podSet } }: Subject, key: string, lastingOnly = false): bigint {
    const counted = this.state.accounts.get(accountKeyOf({ targetObject, podSet }))?.counted;
    const isIn = counted !== undefined && (!lastingOnly || isLasting(counted.targetObject.object));
    return sumAt(lastingOnly ? this.state.lasting : this.state.all, key).nanos - (isIn ? nanosOf(counted, key) : 0n);
  }

  subtotalNames(): string[] {
    return this.state.subtotals.keys();
  }

  subtotal(name: string, key: string): bigint {
    return sumAt(this.state.subtotals.get(name), key).nanos;
  }

  /** One for each object, in no order. */
  counted(): Contribution[] {
    return this.state.accounts
      .values()
      .map(({ counted }) => counted)
      .filter((counted) => counted !== undefined);
  }

  consumerCount(key: string): number {
    return this.state.all.get(key)?.parts ?? 0;
  }

  /** Largest first. Asking for a few is much quicker than asking for all. */
  consumers(key: string, most = Infinity): readonly Contribution[] {
    return getOrCreate(this.rankings, `${key} ${most}`, () => largestOf(this.counted(), key, most));
  }

  /** The same, among every definition of the objects that have several. */
  rivalConsumers(key: string, most: number): readonly Contribution[] {
    const definitions = (): Contribution[] =>
      this.state.contested.values().flatMap(({ contributions }) => contributions);
    return getOrCreate(this.rankings, `${key} ${most} rivals`, () => largestOf(definitions(), key, most));
  }
}

export function nanosOf({ usage }: Contribution, key: string): bigint {
  return usage.get(key)?.nanos ?? 0n;
}

function accountKeyOf({ targetObject, podSet }: Pick<Contribution, 'targetObject' | 'podSet'>): string {
  return podSet?.name ? `${targetObject.identity}\0${podSet.name}` : targetObject.identity;
}

function withAccount(state: TotalsState, key: string, account: Account): TotalsState {
  const { accounts, contested } = state;
  const { length } = account.contributions;
  return {
    ...sumsWithAccount(sumsWithAccount(state, accounts.get(key), -1), account, 1),
    accounts: accounts.with(key, length > 0 ? account : undefined),
    contested: contested.with(key, length > 1 ? account : undefined),
  };
}

type AccountTotals = Pick<TotalsState, 'all' | 'lasting' | 'subtotals'>;

function sumsWithAccount(sums: AccountTotals, account: Account | undefined, sign: 1 | -1): AccountTotals {
  if (!account?.counted) return sums;
  const { usage, targetObject } = account.counted;
  let { subtotals } = sums;
  for (const [name, alike] of groupBy(account.contributions, ({ subtotal }) => subtotal)) {
    const least = leastOf(alike.map((one) => (one.certainUsage ? { ...one, usage: one.certainUsage } : one)));
    if (name === undefined || !least) continue;
    const subtotal = sumsWith(subtotals.get(name) ?? NO_SUMS, least.usage, sign);
    subtotals = subtotals.with(name, subtotal.size > 0 ? subtotal : undefined);
  }
  const lasting = isLasting(targetObject.object) ? sumsWith(sums.lasting, usage, sign) : sums.lasting;
  return { all: sumsWith(sums.all, usage, sign), lasting, subtotals };
}

/** Definitions that tie are alternatives, so only what each of them asks for is sure. */
function leastOf(all: readonly Contribution[]): Contribution | undefined {
  const contributions = all.length > 1 ? unreplaced(all, ({ targetObject }) => targetObject) : all;
  const [first] = contributions;
  if (!first || contributions.length === 1) return first;
  const usage = new Map(first.usage);
  for (const [key, own] of usage) {
    const totals = contributions.map((one) => one.usage.get(key) ?? NOTHING);
    usage.set(
      key,
      totals.reduce((least, total) => (total.nanos < least.nanos ? total : least), own),
    );
  }
  return { ...first, usage };
}

export function largestOf(contributions: readonly Contribution[], key: string, most: number): Contribution[] {
  const sized = contributions
    .filter(({ usage }) => usage.has(key))
    .map((contribution) => ({ contribution, nanos: nanosOf(contribution, key) }));
  const largest = firstInOrder(sized, most, (left, right) => {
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
