import type { Memo } from '../base/memo';
import { PersistentMap } from '../base/persistent-map';
import {
  podSetsOf,
  type KubernetesObject,
  type ObjectReference,
  type PolicyObject,
} from '../kubernetes/objects/objects';
import { possibleAdopters } from '../kubernetes/quota/adoption';
import { currentGroupOf } from '../manifest/kinds';
import { nearestIndexOf } from './nearest-index';
import { listsWithChanges, NO_OBJECTS, withChanges, type ObjectChanges, type ObjectLists } from './object-lists';
import { isOfType, isSameTarget, nameKeyOf, type Target, type TargetObject } from './target-object';

/** The objects of one target that share a namespace, and so share policy and totals. */
export interface NamespaceGroup {
  readonly target: Target;
  readonly key: string;
  /** The same in every version of the group, for the memo. */
  readonly slot: object;
  /** By name key. */
  readonly definitions: ObjectLists;
  /** Autoscalers, Rollouts and claims, by the name key of the workload that they refer to. */
  readonly referrers: ObjectLists;
  /** LimitRanges and quotas. */
  readonly policy: readonly TargetObject<PolicyObject>[];
  /** The definitions of the Namespace itself that have something for an injector. */
  readonly namespaces: readonly TargetObject[];
}

/** Undefined when its last object has gone. */
export function groupWithChanges(
  group: NamespaceGroup | undefined,
  key: string,
  changes: ObjectChanges,
): NamespaceGroup | undefined {
  const none: ObjectLists = PersistentMap.empty();
  const definitions = listsWithChanges(group?.definitions ?? none, changes, ({ nameKey }) => [nameKey]);
  const latest = changes.added[0]?.binding.target;
  const target = group && (!latest || isSameTarget(group.target, latest)) ? group.target : latest;
  if (!target || definitions.size === 0) return undefined;
  return {
    target,
    key,
    slot: group?.slot ?? {},
    definitions,
    referrers: listsWithChanges(group?.referrers ?? none, changes, (one) =>
      referencesOf(one.object).map((reference) => nameKeyOf(one, reference)),
    ),
    policy: withChanges(group?.policy ?? NO_OBJECTS, {
      added: changes.added.filter(isPolicy),
      removed: changes.removed.filter(isPolicy),
    }),
    namespaces: withChanges(group?.namespaces ?? NO_OBJECTS, {
      added: changes.added.filter(isLabelledNamespace),
      removed: changes.removed.filter(isLabelledNamespace),
    }),
  };
}

/** The name keys whose objects, or whose objects' companions, are not as they were. */
export function namesChangedBetween(before: NamespaceGroup, after: NamespaceGroup): Set<string> {
  const redefined = after.definitions.changedSince(before.definitions);
  const referring = redefined.flatMap((name) => after.referrers.get(name) ?? []).map(({ nameKey }) => nameKey);
  return new Set([...redefined, ...referring, ...after.referrers.changedSince(before.referrers)]);
}

/** The definitions that a reference leads to: those in the referrer's own file, or else the nearest. */
export function definitionsOf(
  memo: Memo,
  group: NamespaceGroup,
  referrer: TargetObject,
  reference: ObjectReference,
): readonly TargetObject[] {
  const named = group.definitions.get(nameKeyOf(referrer, reference)) ?? NO_OBJECTS;
  const apiGroup = currentGroupOf(reference.group ?? '', reference.kind);
  const isOfGroup = ({ object }: TargetObject): boolean =>
    reference.group === undefined ||
    object.group === reference.group ||
    currentGroupOf(object.group, object.kind) === apiGroup;
  const candidates = named.every(isOfGroup) ? named : named.filter(isOfGroup);
  if (candidates.length < 2) return candidates;
  const index = nearestIndexOf(memo, candidates);
  const inFile = index.inSource(referrer.binding);
  return inFile.length > 0 ? inFile : index.nearestTo(referrer.binding.folder);
}

function isPolicy(one: TargetObject): one is TargetObject<PolicyObject> {
  return isOfType(one, 'limit-range') || isOfType(one, 'quota');
}

function isLabelledNamespace({ object }: TargetObject): boolean {
  const metadata = object.type === 'other' ? object.metadata : undefined;
  return metadata !== undefined && metadata.labels.size + metadata.annotations.size > 0;
}

function referencesOf(object: KubernetesObject): ObjectReference[] {
  if (object.type === 'claim') return possibleAdopters(object);
  if ('scales' in object) return object.scales ? [object.scales] : [];
  return podSetsOf(object).flatMap(({ templateFrom }) => templateFrom ?? []);
}
