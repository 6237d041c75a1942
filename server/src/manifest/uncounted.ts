import { operatorOf, type KubernetesObject } from '../kubernetes/objects/objects';
import { isEmptyBlock } from '../kubernetes/objects/pod';
import type { Field } from './field';
import { workloadKindOf } from './kinds';
import type { DecodeOptions, ResourcesBlock } from './manifest';
import { isBelow } from './operators/paths';
import { findDefinition, listDefinedPaths } from './operators/read';

/**
 * Matches built-in kinds (no dot in the group), and kinds whose blocks are counted in the objects that they produce.
 */
const NEVER_UNCOUNTED = /^[^.]*\/|^kustomize\.config\.k8s\.io\/|\.openshift\.io\/Template$/;

/** Marks a custom resource that has a block outside its known pods. `blocks` are those that its reader left. */
export function withUncountedBlock(
  object: KubernetesObject,
  field: Field,
  blocks: readonly ResourcesBlock[],
  { customKinds, deployers }: DecodeOptions,
): KubernetesObject {
  const { group, kind, type } = object;
  const isCustomResource = type === 'other' || operatorOf(object);
  if (blocks.length === 0 || !isCustomResource) return object;
  if ([NEVER_UNCOUNTED, ...(deployers?.valueHolders ?? [])].some((pattern) => pattern.test(`${group}/${kind}`)))
    return object;
  const definition = findDefinition(field, workloadKindOf(group, kind, customKinds)?.definitions ?? []);
  const definedPaths = definition ? listDefinedPaths(field, definition) : [];
  const isUncounted = ({ requirements: block }: ResourcesBlock): boolean =>
    !isEmptyBlock(block) && !definedPaths.some((path) => isBelow(block.origin.path, path));
  const uncountedBlock = blocks.find(isUncounted)?.requirements.origin;
  return uncountedBlock ? { ...object, uncountedBlock } : object;
}
