import { getOrCreate, groupBy } from '../../base/collections';
import { areSameInputs, type Memo } from '../../base/memo';
import type { PolicyObject } from '../../kubernetes/objects/objects';
import { TESTED_VERSION } from '../../kubernetes/version';
import { kubernetesVersionOf, plainTargetIdOf } from '../bindings';
import type { NamespaceGroup } from '../namespace-group';
import { keyOfSelection, NearestIndex, nearestIndexOf } from '../nearest-index';
import { groupAt, type ObjectIndex } from '../object-index';
import { NO_OBJECTS } from '../object-lists';
import { isUnknown } from '../snapshot';
import type { Target, TargetBinding, TargetObject } from '../target-object';
import { clusterOf } from './cluster-resolver';
import { effectivePolicyOf, type EffectivePolicy } from './effective-policy';
import { isInForce, namedPolicyOf, policyNameOf, termsOf } from './named-policy';

type Definitions = readonly TargetObject<PolicyObject>[];

/** All that can govern the objects of one namespace group. */
export interface PolicySources {
  readonly target: Target;
  readonly slot: object;
  /** The group's own LimitRanges and quotas. */
  readonly own: Definitions;
  /** Those of the plain files, for the same namespace. */
  readonly plain: Definitions;
  readonly unplacedRanges: readonly TargetObject[];
  /** The Namespace itself: the target's own, or else that of the plain files. */
  readonly namespaces: readonly TargetObject[];
  readonly writtenClusterObjects: readonly TargetObject[];
  readonly ownClusterObjects: readonly TargetObject[];
  /** The project's snapshots, and in the same order what each holds. */
  readonly snapshots: readonly Target[];
  readonly importedPolicy: readonly Definitions[];
  readonly importedNamespaces: readonly (readonly TargetObject[])[];
  readonly importedClusterObjects: readonly (readonly TargetObject[])[];
}

export interface ResolvedPolicy {
  readonly policy: EffectivePolicy;
  /** Equal for the objects of a group that have the same policy. It does not change with a quota's amounts. */
  readonly key: string;
}

/** The same resolver for as long as its sources are the same, whatever happens in other namespaces. */
export function resolverOf(
  memo: Memo,
  index: ObjectIndex,
  { target, key, slot, policy, namespaces }: NamespaceGroup,
): PolicyResolver {
  const plainId = plainTargetIdOf(target.project);
  const isPlain = target.kind === 'plain';
  const isOwnEnough = !isPlain && (policy.length > 0 || target.kind === 'configured' || target.kind === 'snapshot');
  const snapshots = index.snapshots.get(target.project.root) ?? [];
  const policyIn = (id: string): Definitions => groupAt(index, id, key)?.policy ?? NO_OBJECTS;
  const namespacesIn = (id: string): readonly TargetObject[] => groupAt(index, id, key)?.namespaces ?? NO_OBJECTS;
  const clusterObjectsIn = (id: string): readonly TargetObject[] => index.clusterObjects.get(id) ?? NO_OBJECTS;
  return memo.get(slot, createResolver, {
    target,
    slot,
    own: isOwnEnough ? policy : NO_OBJECTS,
    plain: isOwnEnough ? NO_OBJECTS : policyIn(plainId),
    unplacedRanges: (isPlain ? index.unplacedRanges.get(plainId) : undefined) ?? NO_OBJECTS,
    namespaces: namespaces.length > 0 || target.kind === 'configured' ? namespaces : namespacesIn(plainId),
    writtenClusterObjects: clusterObjectsIn(plainId),
    ownClusterObjects: isPlain ? NO_OBJECTS : clusterObjectsIn(target.id),
    snapshots,
    importedPolicy: snapshots.map(({ id }) => policyIn(id)),
    importedNamespaces: snapshots.map(({ id }) => namespacesIn(id)),
    importedClusterObjects: snapshots.map(({ id }) => clusterObjectsIn(id)),
  });
}

function createResolver(sources: PolicySources): PolicyResolver {
  return new PolicyResolver(sources);
}

/** Works out which policy governs each object of one namespace group. */
export class PolicyResolver {
  private readonly byBinding = new WeakMap<TargetBinding, ResolvedPolicy>();
  private readonly byFolder = new Map<string, ResolvedPolicy>();

  constructor(readonly sources: PolicySources) {}

  resolve(memo: Memo, targetObject: TargetObject): ResolvedPolicy {
    const { binding } = targetObject;
    const known = this.byBinding.get(binding);
    if (known) return known;
    // The files of a folder have one policy, unless they define some themselves.
    const { own, plain, namespaces } = this.sources;
    const definesPolicy = [own.length > 0 ? own : plain, namespaces].some(
      (definitions) => nearestIndexOf(memo, definitions).inSource(binding).length > 0,
    );
    const work = (): ResolvedPolicy => resolve(memo, this.sources, targetObject);
    const resolved =
      definesPolicy || binding.managedMetadata
        ? work()
        : getOrCreate(this.byFolder, [binding.folder, binding.context, binding.kubernetesVersion].join('\0'), work);
    this.byBinding.set(binding, resolved);
    return resolved;
  }
}

function resolve(memo: Memo, sources: PolicySources, { binding, namespace }: TargetObject): ResolvedPolicy {
  const { context, folder } = binding;
  const position = sources.snapshots.findIndex(
    ({ snapshot }) => context !== undefined && snapshot?.context === context,
  );
  const snapshot = sources.snapshots[position];
  const plain = nearestIndexOf(memo, sources.plain, context);
  const written = byNameOf(memo, sources.own.length > 0 ? sources.own : plain.nearestTo(folder));
  const imported = [...byNameOf(memo, sources.importedPolicy[position] ?? NO_OBJECTS)].filter(
    ([name]) => !written.has(name),
  );
  const chosen = [
    ...[...written.values()].map((index) => closestIn(index, binding)),
    ...imported.map(([, { all }]) => all),
  ];

  const cluster = clusterOf(memo, binding, {
    written: sources.writtenClusterObjects,
    own: sources.ownClusterObjects,
    imported: sources.importedClusterObjects[position] ?? NO_OBJECTS,
  });
  // A LimitRange above may apply though it is not counted: its namespace is unknown, or a nearer quota hides it.
  const mayMissRange =
    sources.target.kind === 'plain' &&
    !chosen.some(([first]) => first?.object.type === 'limit-range') &&
    [plain, nearestIndexOf(memo, sources.unplacedRanges)].some((index) =>
      index.inOrAbove(folder).some(({ object }) => object.type === 'limit-range'),
    );
  const rangesUnknown = mayMissRange || isUnknown(snapshot?.snapshot, namespace, 'LimitRange');
  const quotasUnknown = isUnknown(snapshot?.snapshot, namespace, 'ResourceQuota');

  const keyOf = (definitions: Definitions): string => keyOfSelection(memo, definitions);
  const named = chosen.map((definitions) =>
    memo.get(memo.slot(definitions[0] ?? definitions, keyOf(definitions)), namedPolicyOf, { definitions }),
  );
  const version = kubernetesVersionOf(binding, sources.snapshots) ?? TESTED_VERSION;
  const namespaces = [
    ...(sources.importedNamespaces[position] ?? NO_OBJECTS),
    ...namespacesNear(nearestIndexOf(memo, sources.namespaces, context), binding),
  ];
  const { injectors } = binding.target.project.grouping;
  const managedMetadata = namespace === binding.defaultNamespace ? binding.managedMetadata : undefined;
  const namespacesKey = [...namespaces.map((one) => one.binding.source), managedMetadata && binding.source].join();
  const key = [context, version, rangesUnknown, cluster.key, namespacesKey, ...chosen.map(keyOf)].join('\0');
  const inputs = {
    named,
    cluster,
    snapshot,
    version,
    namespace,
    namespaces,
    managedMetadata,
    injectors,
    rangesUnknown,
    quotasUnknown,
  };
  return { key, policy: memo.get(memo.slot(sources.slot, key), effectivePolicyOf, inputs) };
}

/** Examples in unrelated folders often use one name, so beyond its own file only the nearest count. */
function namespacesNear(index: NearestIndex, binding: TargetBinding): readonly TargetObject[] {
  const inFile = index.inSource(binding);
  return inFile.length > 0 ? inFile : index.nearestTo(binding.folder);
}

function byNameOf(memo: Memo, definitions: Definitions): ReadonlyMap<string, NearestIndex<TargetObject<PolicyObject>>> {
  return memo.get(definitions, indexByName, { definitions });
}

function indexByName({
  definitions,
}: {
  definitions: Definitions;
}): Map<string, NearestIndex<TargetObject<PolicyObject>>> {
  const byName = groupBy(definitions, ({ object }) => policyNameOf(object));
  return new Map([...byName].map(([name, list]) => [name, new NearestIndex(list)]));
}

/** Of several definitions of one policy, that in the object's own file wins, then one in or above its folder. */
function closestIn(index: NearestIndex<TargetObject<PolicyObject>>, binding: TargetBinding): Definitions {
  if (index.all.length < 2) return index.all;
  return [index.inSource(binding), index.inOrAbove(binding.folder)].find((list) => list.length > 0) ?? index.all;
}

/** Whether nothing differs but how much some quotas allow, which changes nothing that objects ask for. */
export function differOnlyInAmounts(before: PolicySources, after: PolicySources): boolean {
  const isAlike = (left: TargetObject<PolicyObject>, right: TargetObject<PolicyObject> | undefined): boolean =>
    left === right ||
    (left.object.type === 'quota' &&
      right?.object.type === 'quota' &&
      left.binding === right.binding &&
      left.identity === right.identity &&
      termsOf(left.object) === termsOf(right.object) &&
      isInForce(left) === isInForce(right));
  const areAlike = (list: 'own' | 'plain'): boolean =>
    before[list].length === after[list].length && before[list].every((one, index) => isAlike(one, after[list][index]));
  return (
    areSameInputs(before, { ...after, own: before.own, plain: before.plain }) && areAlike('own') && areAlike('plain')
  );
}
