import { compareText, getOrCreate } from '../base/collections';
import { exactly, scaled, type Total } from '../kubernetes/objects/amount';
import type { ClusterNode, KubernetesObject, ResourceQuota } from '../kubernetes/objects/objects';
import type { Prediction } from '../kubernetes/predict';
import { count } from '../kubernetes/quantity';
import { demanded, demandsOn } from '../kubernetes/quota/charges';
import { reachOf } from '../kubernetes/scheduling/eligible-nodes';
import { PODS } from '../kubernetes/scheduling/placement';
import type { Catalog, Scope } from '../targets/object-index';
import { isCertainLink } from '../targets/policy/effective-policy';
import type { Member } from '../targets/target-object';
import { podsCreated, type Forecast } from './predictions';
import { isLasting, Ledger, type Share } from './totals';

type Nodes = readonly ClusterNode[];

interface Books {
  readonly quotas: Map<ResourceQuota, Ledger>;
  /** The ledgers in which each identity has a share. */
  readonly entries: Map<string, Ledger[]>;
}

const EMPTY = new Ledger('');
const BOOKINGS_PER_STEP = 20;

/** What members ask for together, of each quota and of each set of nodes. An edit rebooks one object. */
export class Sums {
  private epoch = -1;
  private books = new WeakMap<Scope, Books>();
  private readonly nodeLedgers = new Map<string, Map<Nodes, Ledger>>();
  /** For each target whose scopes have all been booked, the catalog's revision at that time. */
  private readonly bookedAt = new Map<string, number>();

  constructor(
    private readonly catalog: Catalog,
    private readonly forecast: Forecast,
  ) {
    catalog.onDrop = (scope) => {
      for (const [identity, ledgers] of this.books.get(scope)?.entries ?? []) {
        for (const ledger of ledgers) ledger.record(identity, scope.key, []);
      }
    };
  }

  /** A quota's ledger in the member's own target. */
  underQuota({ target, scope }: Member, quota: ResourceQuota): Ledger {
    const found = this.catalog.scopeOf(target, scope);
    return (found && this.settled(found).quotas.get(quota)) ?? EMPTY;
  }

  /** A quota's ledger in each target that it governs, its own first. */
  everywhere(quota: Member<ResourceQuota>): { scope: Scope; ledger: Ledger }[] {
    const isLent = quota.target.kind === 'plain' || quota.target.kind === 'snapshot';
    const governed = ({ target }: Scope): boolean =>
      target.id === quota.target.id || (isLent && target.project === quota.target.project && target.kind !== 'listed');
    const rank = ({ target }: Scope): string =>
      target.id === quota.target.id ? '' : `${target.folder} ${target.name ?? ''}`;
    return this.catalog.scopesByKey
      .get(quota.scope)
      .filter(governed)
      .sort((left, right) => compareText(rank(left), rank(right)))
      .flatMap((scope) => {
        const ledger = this.settled(scope).quotas.get(quota.object);
        return ledger ? [{ scope, ledger }] : [];
      });
  }

  /** The requests on the member's nodes, from all namespaces of its target. */
  onNodes(member: Member): Ledger {
    this.startEpoch();
    const { target } = member;
    if (this.bookedAt.get(target.id) !== this.catalog.revision) {
      for (const scope of this.catalog.scopesOf(target)) this.settled(scope);
      this.bookedAt.set(target.id, this.catalog.revision);
    }
    return this.nodeLedgers.get(target.id)?.get(this.forecast.settingOf(member).cluster.nodes) ?? EMPTY;
  }

  /** Does ahead of time, in small steps, what a question about the member would otherwise do at once. */
  *prepare(member: Member): Generator<void> {
    const { cluster, quotas } = this.forecast.settingOf(member);
    const own = quotas.length > 0 ? this.catalog.scopeOf(member.target, member.scope) : undefined;
    for (const scope of cluster.nodes.length > 0 ? [...this.catalog.scopesOf(member.target)] : own ? [own] : []) {
      while (this.bookSome(scope)) yield;
    }
  }

  private startEpoch(): void {
    if (this.epoch === this.catalog.epoch) return;
    this.epoch = this.catalog.epoch;
    this.books = new WeakMap();
    this.nodeLedgers.clear();
    this.bookedAt.clear();
  }

  private booksOf(scope: Scope): Books {
    this.startEpoch();
    return getOrCreate(this.books, scope, (): Books => {
      scope.changed = new Set(scope.members.keys());
      return { quotas: new Map(), entries: new Map() };
    });
  }

  private settled(scope: Scope): Books {
    const books = this.booksOf(scope);
    for (const identity of scope.changed ?? []) this.book(scope, books, identity);
    scope.changed?.clear();
    return books;
  }

  private bookSome(scope: Scope): boolean {
    const books = this.booksOf(scope);
    let booked = 0;
    for (const identity of scope.changed ?? []) {
      scope.changed?.delete(identity);
      this.book(scope, books, identity);
      if (++booked === BOOKINGS_PER_STEP) break;
    }
    for (const ledger of [...books.quotas.values(), ...(this.nodeLedgers.get(scope.target.id)?.values() ?? [])])
      ledger.balance();
    return booked > 0;
  }

  private book(scope: Scope, books: Books, identity: string): void {
    const shares = new Map<Ledger, Share[]>(books.entries.get(identity)?.map((ledger) => [ledger, []]));
    const add = (ledger: Ledger, share: Share): void => {
      if (share.usage.size > 0) getOrCreate(shares, ledger, (): Share[] => []).push(share);
    };
    for (const member of scope.members.get(identity)) {
      const { quotas, definitions, cluster } = this.forecast.settingOf(member);
      if (member.broken || member.object.uncharged || quotas.length + cluster.nodes.length === 0) continue;
      const prediction = this.forecast.predictionOf(member);
      for (const quota of quotas) {
        const source = definitions.get(quota)?.source ?? member;
        const ledger = getOrCreate(books.quotas, quota, () => new Ledger(source.folder));
        add(ledger, {
          member,
          prediction,
          usage: usageOf(quota, prediction),
          group: groupOf(member, source, prediction),
        });
      }
      if (cluster.nodes.length === 0 || !isLasting(member)) continue;
      const ledgers = getOrCreate(this.nodeLedgers, scope.target.id, () => new Map<Nodes, Ledger>());
      add(
        getOrCreate(ledgers, cluster.nodes, () => new Ledger('')),
        { member, prediction, usage: requestsOf(prediction), group: reachOf(prediction) },
      );
    }
    for (const [ledger, list] of shares) ledger.record(identity, scope.key, list);
    const holding = [...shares].flatMap(([ledger, list]) => (list.length > 0 ? [ledger] : []));
    if (holding.length > 0) books.entries.set(identity, holding);
    else books.entries.delete(identity);
  }
}

function usageOf(
  quota: ResourceQuota,
  { object, admission, policy, demands, replicas, leastReplicas, adopted }: Prediction,
): Map<string, Total> {
  if (adopted) return new Map();
  const own = policy.quotas.includes(quota)
    ? demands.filter((demand) => demand.quota === quota)
    : demandsOn(quota, object, admission);
  const usage = own.map((demand): [string, Total] => [demand.key, demanded(demand, replicas, leastReplicas)]);
  return new Map(usage.filter(([, total]) => total.nanos > 0n || !total.exact));
}

function requestsOf(prediction: Prediction): Map<string, Total> {
  const pods = prediction.replicas === undefined ? 0 : podsCreated(prediction);
  if (!prediction.admission || pods === 0) return new Map();
  return scaled(prediction.admission.requests, pods).set(PODS, exactly(count(pods)));
}

/** A Rollout scales down the Deployment that it borrows from, and a paused Deployment may have no pods. */
function mayNotAdd(object: KubernetesObject): boolean {
  return object.type === 'workload' && (object.templateFrom !== undefined || object.paused);
}

export function groupOf(member: Member, quota: Member, { refused }: Prediction): string | undefined {
  if (refused || !isLasting(member) || mayNotAdd(member.object) || !isCertainLink(member, quota)) return undefined;
  return member.target.kind === 'rendered' || member.target.kind === 'configured' ? '' : member.file;
}
