import { getOrCreate, groupBy } from '../../base/collections';
import { ancestorsOf, isInside } from '../../base/paths';
import { plainTargetOf } from '../bindings';
import { inStableOrder, sharesContext } from '../definitions';
import { Interner } from '../interner';
import { NearestIndex } from '../nearest-index';
import type { Catalog, Scope } from '../object-index';
import { idOf, type Member, type Target } from '../target-object';
import { Clusters } from './cluster-resolver';
import { buildSetting, policyNameOf, type Setting } from './effective-policy';

/** Works out which policy governs each member. */
export class Settings {
  private readonly clusters: Clusters;
  private readonly indexes = new Map<string, NearestIndex>();
  private readonly byPlace = new Map<string, Setting>();
  private readonly settings = new Interner<Setting>();

  constructor(private readonly catalog: Catalog) {
    this.clusters = new Clusters(catalog);
  }

  reset(): void {
    this.indexes.clear();
    this.byPlace.clear();
    this.settings.rotate();
    this.clusters.reset();
  }

  of(member: Member): Setting {
    const { target, scope, context, file } = member;
    return getOrCreate(this.byPlace, `${target.id}\0${scope}\0${context ?? ''}\0${file}`, () => this.resolve(member));
  }

  private resolve(member: Member): Setting {
    const { target, context, namespace } = member;
    const snapshot = this.catalog.snapshots
      .get(target.project)
      .find((one) => context !== undefined && one.snapshot?.context === context);
    const written = closestDefinitions(member, this.writtenPolicy(member));
    const overridden = new Set(written.map(policyNameOf));
    const imported = snapshot ? inStableOrder(this.catalog.scopeOf(snapshot, member.scope)?.policy ?? []) : [];
    const members = [...written, ...imported.filter((one) => !overridden.has(policyNameOf(one)))];
    const cluster = this.clusters.of(member, snapshot);
    const unknowns = {
      rangesUnknown: isUnknown(snapshot, namespace, 'LimitRange') || this.mayMissRange(member, members),
      quotasUnknown: isUnknown(snapshot, namespace, 'ResourceQuota'),
    };
    const sources = members.map((one) => `${idOf(one.object)} ${idOf(one.target)}`);
    const key = [
      idOf(cluster),
      snapshot && idOf(snapshot),
      unknowns.rangesUnknown,
      unknowns.quotasUnknown,
      ...sources,
    ].join();
    return this.settings.get(key, () => buildSetting(members, cluster, snapshot, unknowns));
  }

  private writtenPolicy(member: Member): readonly Member[] {
    const { target, scope } = member;
    const own = this.catalog.scopeOf(target, scope);
    if (target.kind !== 'plain' && (own?.policy.size || target.kind === 'configured' || target.kind === 'snapshot')) {
      return inStableOrder(own?.policy ?? []);
    }
    const plain = this.catalog.scopeOf(plainTargetOf(target.project), scope);
    return plain?.policy.size ? this.indexOf(plain, member.context).at(member.folder) : [];
  }

  /** A LimitRange above the member may apply though it is not counted: its namespace is unknown, or a nearer quota hides it. */
  private mayMissRange({ target, scope, folder, context }: Member, counted: readonly Member[]): boolean {
    const isRange = ({ object }: Member): boolean => object.type === 'limit-range';
    if (target.kind !== 'plain' || counted.some(isRange)) return false;
    const plain = counted.length > 0 ? this.catalog.scopeOf(target, scope) : undefined;
    return [...ancestorsOf(folder)].some((above) => {
      const hidden = plain ? this.indexOf(plain, context).in(above) : [];
      return [...hidden, ...this.catalog.unplacedRanges.get(above)].some(
        (one) => isRange(one) && one.target === target,
      );
    });
  }

  private indexOf(scope: Scope, context: string | undefined): NearestIndex {
    const visible = (): Member[] => inStableOrder(scope.policy).filter((one) => sharesContext(one.context, context));
    return getOrCreate(this.indexes, `${idOf(scope)}\0${context ?? ''}`, () => new NearestIndex(visible()));
  }
}

/** Of several definitions of one object, that in the member's own file wins, then one in or above its folder. */
function closestDefinitions(member: Member, policy: readonly Member[]): readonly Member[] {
  if (policy.length < 2) return policy;
  return [...groupBy(policy, policyNameOf).values()].flatMap((definitions) => {
    const inFile = definitions.filter(({ file }) => file === member.file);
    const above = definitions.filter(({ folder }) => isInside(member.folder, folder));
    return [inFile, above].find((list) => list.length > 0) ?? definitions;
  });
}

function isUnknown(target: Target | undefined, namespace: string | undefined, kind: string): boolean {
  const header = target?.snapshot;
  if (!header) return false;
  return (
    header.unknownKinds.includes(kind) || (header.namespaces.length > 0 && !header.namespaces.includes(namespace ?? ''))
  );
}
