import { getOrCreate, MultiMap } from '../base/collections';
import type { KubernetesObject, ObjectReference } from '../kubernetes/objects/objects';
import { possibleAdopters } from '../kubernetes/quota/adoption';
import type { Project } from './project';
import { identityOf, type Member, type Target } from './target-object';

/** The members of one target that share a namespace. */
export class Scope {
  readonly members = new MultiMap<string, Member>();
  readonly policy = new Set<Member>();
  /** Autoscalers, Rollouts and claims, by the identity of the workload that they name. */
  readonly referrers = new MultiMap<string, Member>();
  /** The identities whose share of a total may have changed; undefined until there are totals. */
  changed: Set<string> | undefined;

  constructor(
    readonly target: Target,
    readonly key: string,
  ) {}
}

/** Every member, indexed so that a change costs what it touches. */
export class Catalog {
  /** Grows when policy, nodes or classes change, which may affect any member. */
  epoch = 0;
  daemonEpoch = 0;
  /** Grows with every change. */
  revision = 0;
  readonly clusterObjects = new MultiMap<Project, Member>();
  readonly daemonSets = new MultiMap<string, Member>();
  readonly snapshots = new MultiMap<Project, Target>();
  /** LimitRanges whose namespace is a placeholder, by folder. */
  readonly unplacedRanges = new MultiMap<string, Member>();
  readonly scopesByKey = new MultiMap<string, Scope>();
  private readonly scopes = new Map<string, Map<string, Scope>>();
  /** Told of a scope that lost its last member. */
  onDrop: (scope: Scope) => void = () => undefined;

  scopeOf(target: Target, key: string): Scope | undefined {
    return this.scopes.get(target.id)?.get(key);
  }

  scopesOf(target: Target): Iterable<Scope> {
    return this.scopes.get(target.id)?.values() ?? [];
  }

  toggleSnapshot(target: Target, present: boolean): void {
    this.snapshots.toggle(target.project, target, present);
    this.epoch++;
  }

  toggle(member: Member, present: boolean): void {
    const { object, target } = member;
    this.revision++;
    if (object.type === 'node' || object.type === 'runtime-class' || object.type === 'priority-class') {
      this.clusterObjects.toggle(target.project, member, present);
      this.epoch++;
      return;
    }
    const scope = getOrCreate(
      getOrCreate(this.scopes, target.id, () => new Map<string, Scope>()),
      member.scope,
      () => new Scope(target, member.scope),
    );
    this.scopesByKey.toggle(scope.key, scope, true);
    scope.members.toggle(member.identity, member, present);
    scope.changed?.add(member.identity);
    for (const referrer of scope.referrers.get(member.identity)) scope.changed?.add(referrer.identity);

    if (object.type === 'limit-range' || object.type === 'quota') {
      if (present) scope.policy.add(member);
      else scope.policy.delete(member);
      if (object.type === 'limit-range' && object.namespace?.unknown)
        this.unplacedRanges.toggle(member.folder, member, present);
      this.epoch++;
    }
    if (object.type === 'workload' && object.shape === 'daemon') {
      this.daemonSets.toggle(target.id, member, present);
      this.daemonEpoch++;
    }
    for (const reference of referencesOf(object)) {
      const named = identityOf(member, reference);
      scope.referrers.toggle(named, member, present);
      scope.changed?.add(named);
    }
    if (scope.members.size === 0) this.drop(scope);
  }

  private drop(scope: Scope): void {
    const { target, key } = scope;
    if (this.scopes.get(target.id)?.delete(key) && this.scopes.get(target.id)?.size === 0)
      this.scopes.delete(target.id);
    this.scopesByKey.toggle(key, scope, false);
    this.onDrop(scope);
  }
}

function referencesOf(object: KubernetesObject): ObjectReference[] {
  if (object.type === 'claim') return possibleAdopters(object);
  const named = object.type === 'autoscaler' ? object.scales : object.type === 'workload' && object.templateFrom;
  return named ? [named] : [];
}
