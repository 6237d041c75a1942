import { getOrCreate, groupBy, MultiMap } from '../base/collections';
import { nearestTo } from '../base/paths';
import { NOTHING, type Total, type Totals } from '../kubernetes/objects/amount';
import type { Prediction } from '../kubernetes/predict';
import { inStableOrder } from '../targets/definitions';
import type { Member } from '../targets/target-object';

/** What one definition of an object asks for. */
export interface Share {
  readonly member: Member;
  readonly prediction: Prediction;
  readonly usage: Totals;
  /** Under a quota, shares of one group are sure to be applied together and to keep running. On nodes, it is their reach. */
  readonly group: string | undefined;
}

/** A running sum, from which parts can be taken again. */
class Tally {
  private readonly sums = new Map<string, { nanos: bigint; unknown: number }>();
  parts = 0;

  change(usage: Totals, sign: 1 | -1): void {
    this.parts += sign;
    for (const [key, { nanos, exact }] of usage) {
      const sum = getOrCreate(this.sums, key, () => ({ nanos: 0n, unknown: 0 }));
      sum.nanos += sign > 0 ? nanos : -nanos;
      sum.unknown += exact ? 0 : sign;
    }
  }

  get(key: string): Total {
    const sum = this.sums.get(key);
    return sum ? { nanos: sum.nanos, binary: false, exact: sum.unknown === 0 } : NOTHING;
  }

  keys(): Iterable<string> {
    return this.sums.keys();
  }
}

interface Account {
  readonly byScope: Map<string, readonly Share[]>;
  /** The one share that stands for all the definitions. */
  counted: Share | undefined;
  grouped: readonly Share[];
}

/** The sum of what many objects ask of one quota or one set of nodes. An object defined twice counts once. */
export class Ledger {
  private readonly accounts = new Map<string, Account>();
  private readonly stale = new Set<string>();
  private readonly all = new Tally();
  private readonly lasting = new Tally();
  private readonly groups = new Map<string, Tally>();
  private readonly refusedAlone = new MultiMap<string, Share>();
  private readonly ranked = new Map<string, Share[]>();

  /** Of an object's definitions, those nearest to `home` count. */
  constructor(private readonly home: string) {}

  record(identity: string, scope: string, shares: readonly Share[]): void {
    if (shares.length === 0 && !this.accounts.has(identity)) return;
    const { byScope } = getOrCreate(this.accounts, identity, (): Account => ({
      byScope: new Map(),
      counted: undefined,
      grouped: [],
    }));
    for (const share of byScope.get(scope) ?? []) this.noteRefusal(share, false);
    for (const share of shares) this.noteRefusal(share, true);
    if (shares.length > 0) byScope.set(scope, shares);
    else byScope.delete(scope);
    this.stale.add(identity);
    this.ranked.clear();
  }

  total(key: string): Total {
    this.balance();
    return this.all.get(key);
  }

  /** The total without Jobs and hooks. */
  lastingTotal(key: string): Total {
    this.balance();
    return this.lasting.get(key);
  }

  keys(): string[] {
    this.balance();
    return [...this.all.keys()].sort();
  }

  /** What all other objects ask for. */
  others(member: Member, key: string, lastingOnly = false): bigint {
    const total = lastingOnly ? this.lastingTotal(key) : this.total(key);
    const counted = this.accounts.get(member.identity)?.counted;
    const isIn = counted !== undefined && (!lastingOnly || isLasting(counted.member));
    return total.nanos - (isIn ? (counted.usage.get(key)?.nanos ?? 0n) : 0n);
  }

  groupNames(): string[] {
    this.balance();
    return [...this.groups.keys()];
  }

  groupTotal(group: string, key: string): bigint {
    this.balance();
    return this.groups.get(group)?.get(key).nanos ?? 0n;
  }

  /** The shares that ask for a key and would not fit their quotas even alone. */
  refused(key: string): Share[] {
    const shares = new Map(this.refusedAlone.get(key).map((share) => [share.member, share]));
    return inStableOrder(shares.keys()).flatMap((member) => shares.get(member) ?? []);
  }

  /** Largest first. */
  consumers(key: string): readonly Share[] {
    this.balance();
    return getOrCreate(this.ranked, key, () => this.rank(key));
  }

  private rank(key: string): Share[] {
    const nanosOf = (share: Share): bigint => share.usage.get(key)?.nanos ?? 0n;
    const shares = [...this.accounts.values()].flatMap(({ counted }) => (counted?.usage.has(key) ? [counted] : []));
    const rank = new Map(inStableOrder(shares.map(({ member }) => member)).map((member, index) => [member, index]));
    return shares.sort(
      (left, right) =>
        Number(nanosOf(right) - nanosOf(left)) || (rank.get(left.member) ?? 0) - (rank.get(right.member) ?? 0),
    );
  }

  private noteRefusal(share: Share, present: boolean): void {
    const { room, leastReplicas } = share.prediction;
    if (room < Math.max(1, leastReplicas))
      for (const key of share.usage.keys()) this.refusedAlone.toggle(key, share, present);
  }

  /** Works recorded shares into the totals. Every question does this first. */
  balance(): void {
    for (const identity of this.stale) {
      const account = this.accounts.get(identity);
      if (!account) continue;
      this.book(account, -1);
      const shares = [...account.byScope.values()].flat();
      account.counted = leastOf(nearestTo(this.home, shares, ({ member }) => member.folder));
      account.grouped = [...groupBy(shares, ({ group }) => group).values()].flatMap((same) => leastOf(same) ?? []);
      this.book(account, 1);
      if (shares.length === 0) this.accounts.delete(identity);
    }
    this.stale.clear();
  }

  private book({ counted, grouped }: Account, sign: 1 | -1): void {
    if (counted) this.all.change(counted.usage, sign);
    if (counted && isLasting(counted.member)) this.lasting.change(counted.usage, sign);
    for (const { group, usage } of grouped) {
      if (group === undefined) continue;
      const tally = getOrCreate(this.groups, group, () => new Tally());
      tally.change(usage, sign);
      if (tally.parts === 0) this.groups.delete(group);
    }
  }
}

/** Jobs and hooks may never run at the same time as anything else that comes and goes. */
export function isLasting({ object }: Member): boolean {
  return !object.hook && !(object.type === 'workload' && object.shape === 'batch');
}

/** Definitions that tie are alternatives, so only what each of them asks for is sure. */
function leastOf(shares: readonly Share[]): Share | undefined {
  if (shares.length < 2) return shares[0];
  const [member] = inStableOrder(shares.map((share) => share.member));
  const first = shares.find((share) => share.member === member);
  if (!first) return undefined;
  const usage = new Map(first.usage);
  for (const [key, own] of usage) {
    const totals = shares.map((share) => share.usage.get(key) ?? NOTHING);
    usage.set(
      key,
      totals.reduce((least, total) => (total.nanos < least.nanos ? total : least), own),
    );
  }
  return { ...first, usage };
}
