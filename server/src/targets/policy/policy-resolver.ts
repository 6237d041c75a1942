import { getOrCreate, groupBy } from '../../base/collections';
import { areSameInputs, type Memo } from '../../base/memo';
import type { PolicyObject } from '../../kubernetes/objects/objects';
import { TESTED_VERSION } from '../../kubernetes/version';
import { createEnvironmentTarget, findKubernetesVersion, getPlainTargetId } from '../bindings';
import { NO_OBJECTS, type NamespaceGroup } from '../namespace-group';
import { getNearestIndex, getSelectionKey, NearestIndex } from '../nearest-index';
import { getGroup, type ObjectIndex } from '../object-index';
import { toCurrentRevision } from '../pins';
import { findCoveringPart } from '../snapshot';
import type { Target, TargetBinding, TargetObject } from '../target-object';
import { resolveCluster } from './cluster-resolver';
import {
  buildEffectivePolicy,
  buildNamedPolicy,
  getPolicyName,
  getQuotaTerms,
  isInForce,
  type EffectivePolicy,
} from './effective-policy';

type Definitions = readonly TargetObject<PolicyObject>[];
type PolicyIndex = NearestIndex<TargetObject<PolicyObject>>;

/** Everything that can govern the objects of one namespace group. */
export interface PolicySources {
  readonly target: Target;
  readonly slot: object;
  /** The group's own LimitRanges and quotas. */
  readonly inTarget: Definitions;
  /** The LimitRanges and quotas that plain files define for the same namespace. */
  readonly plain: Definitions;
  readonly unplacedRanges: readonly TargetObject[];
  /** The definitions of the Namespace object: the target's own, or else those of the plain files. */
  readonly namespaces: readonly TargetObject[];
  readonly writtenClusterObjects: readonly TargetObject[];
  readonly targetClusterObjects: readonly TargetObject[];
  /** The project's snapshots. The three lists below give each snapshot's contents, in the same order. */
  readonly snapshots: readonly Target[];
  readonly importedPolicy: readonly Definitions[];
  readonly importedNamespaces: readonly (readonly TargetObject[])[];
  readonly importedClusterObjects: readonly (readonly TargetObject[])[];
}

export interface ResolvedPolicy {
  readonly policy: EffectivePolicy;
  /** Equal for the objects of a group that have the same policy. Editing a quota's amounts does not change it. */
  readonly key: string;
}

/** Returns the same resolver as long as its sources are unchanged, whatever happens in other namespaces. */
export function getPolicyResolver(
  memo: Memo,
  index: ObjectIndex,
  { target, key, slot, policy: ownPolicy, namespaces }: NamespaceGroup,
): PolicyResolver {
  // An example sees the plain files among the examples, or else the real ones. A real target sees only the real ones.
  const nearId = getPlainTargetId(target.project, target.notDeployed === 'example');
  const realId = getPlainTargetId(target.project);
  const findInPlain = <T>(get: (id: string) => readonly T[]): readonly T[] =>
    get(get(nearId).length > 0 ? nearId : realId);
  const isPlain = target.kind === 'plain';
  const getPolicy = (id: string): Definitions => getGroup(index, id, key)?.policy ?? NO_OBJECTS;
  // An environment's next revision is governed by that environment's policy, unless it brings its own.
  const current =
    target.notDeployed === 'pinned' && ownPolicy.length === 0 ? toCurrentRevision(target.name ?? '') : undefined;
  const policy = current === undefined ? ownPolicy : getPolicy(createEnvironmentTarget(target.project, current).id);
  // A target with no policy of its own gets that of the plain files, unless it is configured or a snapshot.
  const usesOwnPolicy = !isPlain && (policy.length > 0 || target.kind === 'configured' || target.kind === 'snapshot');
  const snapshots = index.snapshots.get(target.project.root) ?? [];
  const getNamespaces = (id: string): readonly TargetObject[] => getGroup(index, id, key)?.namespaces ?? NO_OBJECTS;
  const getClusterObjects = (id: string): readonly TargetObject[] => index.clusterObjects.get(id) ?? NO_OBJECTS;
  return memo.get(slot, createResolver, {
    target,
    slot,
    inTarget: usesOwnPolicy ? policy : NO_OBJECTS,
    plain: usesOwnPolicy ? NO_OBJECTS : findInPlain(getPolicy),
    unplacedRanges: isPlain ? findInPlain((id) => index.unplacedRanges.get(id) ?? NO_OBJECTS) : NO_OBJECTS,
    namespaces: namespaces.length > 0 || target.kind === 'configured' ? namespaces : findInPlain(getNamespaces),
    writtenClusterObjects: findInPlain(getClusterObjects),
    targetClusterObjects: isPlain ? NO_OBJECTS : getClusterObjects(target.id),
    snapshots,
    importedPolicy: snapshots.map(({ id }) => getPolicy(id)),
    importedNamespaces: snapshots.map(({ id }) => getNamespaces(id)),
    importedClusterObjects: snapshots.map(({ id }) => getClusterObjects(id)),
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
    const cached = this.byBinding.get(binding);
    if (cached) return cached;
    // All files of a folder have the same policy, unless they define policy themselves.
    const { inTarget, plain, namespaces } = this.sources;
    const definesPolicy = [inTarget.length > 0 ? inTarget : plain, namespaces].some(
      (definitions) => getNearestIndex(memo, definitions).inSource(binding).length > 0,
    );
    const compute = (): ResolvedPolicy => resolvePolicy(memo, this.sources, targetObject);
    const resolved =
      definesPolicy || binding.managedMetadata
        ? compute()
        : getOrCreate(this.byFolder, [binding.folder, binding.context, binding.kubernetesVersion].join('\0'), compute);
    this.byBinding.set(binding, resolved);
    return resolved;
  }
}

/** Picks the nearest definition of each LimitRange and quota, adds those of the snapshot, and builds the policy. */
function resolvePolicy(memo: Memo, sources: PolicySources, { binding, namespace }: TargetObject): ResolvedPolicy {
  const { context, folder } = binding;
  const snapshotIndex = sources.snapshots.findIndex(({ snapshot }) => snapshot && snapshot.context === context);
  const snapshot = sources.snapshots[snapshotIndex];
  const plain = getNearestIndex(memo, sources.plain, context);
  const written = sources.inTarget.length > 0 ? sources.inTarget : plain.nearestTo(folder);
  const chosen = chooseDefinitions(memo, binding, written, sources.importedPolicy[snapshotIndex] ?? NO_OBJECTS);
  const cluster = resolveCluster(memo, binding, {
    written: sources.writtenClusterObjects,
    inTarget: sources.targetClusterObjects,
    imported: sources.importedClusterObjects[snapshotIndex] ?? NO_OBJECTS,
  });
  // An uncounted LimitRange in a parent folder may still apply: its namespace is unknown, or a nearer quota hides it.
  const mayMissRange =
    sources.target.kind === 'plain' &&
    !chosen.some(([first]) => first?.object.type === 'limit-range') &&
    [plain, getNearestIndex(memo, sources.unplacedRanges)].some((index) =>
      index.inOrAbove(folder).some(({ object }) => object.type === 'limit-range'),
    );
  const wasNotImported = (kind: string): boolean =>
    snapshot?.snapshot !== undefined && !findCoveringPart(snapshot.snapshot.parts, { kind, namespace });
  const [limitRangesUnknown, quotasUnknown] = [
    mayMissRange || wasNotImported('LimitRange'),
    wasNotImported('ResourceQuota'),
  ];

  const getKey = (definitions: Definitions): string => getSelectionKey(memo, definitions);
  const named = chosen.map((definitions) =>
    memo.get(memo.slot(definitions[0] ?? definitions, getKey(definitions)), buildNamedPolicy, { definitions }),
  );
  const version = findKubernetesVersion(binding, sources.snapshots) ?? TESTED_VERSION;
  const namespaces = [
    ...(sources.importedNamespaces[snapshotIndex] ?? NO_OBJECTS),
    ...getNearestIndex(memo, sources.namespaces, context).inSourceOrNearest(binding),
  ];
  const { injectors } = binding.target.project.grouping;
  const managedMetadata = namespace === binding.defaultNamespace ? binding.managedMetadata : undefined;
  const namespacesKey = [...namespaces.map(({ binding }) => binding.source), managedMetadata && binding.source].join();
  const key = [context, version, limitRangesUnknown, cluster.key, namespacesKey, ...chosen.map(getKey)].join('\0');
  const settings = { cluster, version, injectors, limitRangesUnknown, quotasUnknown };
  const inputs = { ...settings, named, snapshot, namespace, namespaces, managedMetadata };
  return { key, policy: memo.get(memo.slot(sources.slot, key), buildEffectivePolicy, inputs) };
}

/** Returns the definitions that may be in force, for each name. The files override a snapshot's policy of that name. */
function chooseDefinitions(memo: Memo, at: TargetBinding, written: Definitions, imported: Definitions): Definitions[] {
  const writtenByName = memo.get(written, indexByName, { definitions: written });
  const importedByName = memo.get(imported, indexByName, { definitions: imported });
  return [
    ...[...writtenByName.values()].map((index) => findClosestDefinitions(index, at)),
    ...[...importedByName].filter(([name]) => !writtenByName.has(name)).map(([, { all }]) => all),
  ];
}

function indexByName({ definitions }: { definitions: Definitions }): Map<string, PolicyIndex> {
  const byName = groupBy(definitions, ({ object }) => getPolicyName(object));
  return new Map([...byName].map(([name, list]) => [name, new NearestIndex(list)]));
}

/** Prefers a policy's definitions in the object's file, and then those in or above the object's folder. */
function findClosestDefinitions(index: PolicyIndex, binding: TargetBinding): Definitions {
  if (index.all.length < 2) return index.all;
  return [index.inSource(binding), index.inOrAbove(binding.folder)].find((list) => list.length > 0) ?? index.all;
}

/** Whether only the amounts of some quotas differ, which does not change what any object requests. */
export function differOnlyInAmounts(before: PolicySources, after: PolicySources): boolean {
  const isAlike = (left: TargetObject<PolicyObject>, right: TargetObject<PolicyObject> | undefined): boolean =>
    left === right ||
    (left.object.type === 'quota' &&
      right?.object.type === 'quota' &&
      left.binding === right.binding &&
      left.identity === right.identity &&
      getQuotaTerms(left.object) === getQuotaTerms(right.object) &&
      isInForce(left) === isInForce(right));
  const { inTarget, plain } = before;
  const areAlike = (left: Definitions, right: Definitions): boolean =>
    left.length === right.length && left.every((definition, index) => isAlike(definition, right[index]));
  const isRestSame = areSameInputs(before, { ...after, inTarget, plain });
  return isRestSame && areAlike(inTarget, after.inTarget) && areAlike(plain, after.plain);
}
