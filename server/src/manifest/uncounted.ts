// Whether a custom resource asks for resources that no total holds.
import { operatorOf, type KubernetesObject } from '../kubernetes/objects/objects';
import { isEmptyBlock } from '../kubernetes/objects/pod';
import type { Field } from './field';
import { workloadKindOf } from './kinds';
import type { DecodeOptions, ResourcesBlock } from './manifest';
import { isBelow } from './operators/paths';
import { findDefinition, listDefinedPaths } from './operators/read';

/** Their blocks are values or patches, and are counted where they come out. No custom resource has a group without a dot. */
const PASSING_ON = /^[^.]*\/|^kustomize\.config\.k8s\.io\/|\.openshift\.io\/Template$/;

/** `blocks` are those that were found in it after its reader had taken its own. */
export function withUncountedBlock(
  object: KubernetesObject,
  field: Field,
  blocks: readonly ResourcesBlock[],
  { customKinds, deployers }: DecodeOptions,
): KubernetesObject {
  const { group, kind, type } = object;
  const mayHaveMore = type === 'other' || operatorOf(object);
  if (blocks.length === 0 || !mayHaveMore) return object;
  if ([PASSING_ON, ...(deployers?.valueHolders ?? [])].some((pattern) => pattern.test(`${group}/${kind}`)))
    return object;
  const definition = findDefinition(field, workloadKindOf(group, kind, customKinds)?.definitions ?? []);
  const known = definition ? listDefinedPaths(field, definition) : [];
  const uncountedBlock = blocks.find(
    ({ requirements }) =>
      !isEmptyBlock(requirements) && !known.some((place) => isBelow(requirements.origin.path, place)),
  )?.requirements.origin;
  return uncountedBlock ? { ...object, uncountedBlock } : object;
}
