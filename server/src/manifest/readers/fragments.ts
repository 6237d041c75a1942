import { NO_RESOURCES, SIDES, type Amount, type Side } from '../../kubernetes/objects/amount';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import type { FieldPath } from '../../kubernetes/objects/origin';
import type { Requirements } from '../../kubernetes/objects/pod';
import { isContainerResource } from '../../kubernetes/objects/resource-names';
import { toWrittenKey } from '../../syntax/parse/branches';
import { getEntry, type TreeNode } from '../../syntax/tree';
import type { Field } from '../field';
import type { DecodeOptions } from '../manifest';
import { readAmount } from './amounts';
import { noteSizeAnnotations } from './metadata';
import { isModelled, readObject, readObjectType } from './object';

export const BLOCK_KEY = /^resources$|[a-z]Resources$/;
/** Limits how often nodes are visited again through YAML aliases, which can expand a document exponentially. */
const MAX_REVISITS = 5000;
const POINTER_INTO_BLOCK = /^(.*\/resources)(?:\/(requests|limits)(?:\/([^/]+))?)?$/;
const POINTER_INTO_QUOTA = /^\/spec\/hard(?:\/([^/]+))?$/;

/**
 * Searches YAML that has no known schema, such as a values file or a custom resource, at any depth. Records its
 * `resources` blocks and JSON patches in `start.notes`, and returns the Kubernetes objects that are embedded in it.
 */
export function readFragments(
  start: Field,
  { customKinds, deployers }: Omit<DecodeOptions, 'role'>,
): KubernetesObject[] {
  const { notes } = start;
  const nestedObjects: KubernetesObject[] = [];
  /** The path at which each node is first visited. For an anchored node, that is the path of its anchor. */
  const firstPaths = new Map<TreeNode, FieldPath>();
  const nodesReadAsBlocks = new Set<TreeNode>();
  let revisits = 0;
  const visit = (node: TreeNode | undefined, path: (string | number)[]): void => {
    if (!node || node.kind === 'scalar' || notes.handled.has(node)) return;
    if (firstPaths.has(node) && revisits++ >= MAX_REVISITS) return;
    if (!firstPaths.has(node)) firstPaths.set(node, path);
    const field = (): Field => start.at(path);
    const isJsonPatch = node.kind === 'list' && getEntry(getEntry(node, 0)?.value, 'op') !== undefined;
    if (isJsonPatch) {
      readJsonPatch(field().items());
      return;
    }
    if (BLOCK_KEY.test(toWrittenKey(path.at(-1))) && isBlock(node)) {
      // If the block is an alias or uses a merge key (`<<`), also read each anchored map once where it is defined.
      for (const anchored of [node, ...(node.merges ?? []).map(({ value }) => value)]) {
        const anchor = firstPaths.get(anchored);
        if (anchor && anchor !== path && !nodesReadAsBlocks.has(anchored)) readBlock(start.at(anchor));
        nodesReadAsBlocks.add(anchored);
      }
      readBlock(field());
      return;
    }
    if (/annotations$/i.test(String(path.at(-1)))) noteSizeAnnotations(field());
    const type = path.length > 0 && getEntry(node, 'apiVersion') ? readObjectType(field()) : undefined;
    const isDeployer = type && deployers?.types.some(({ group, kind }) => group === type.group && kind === type.kind);
    if (type && (isDeployer || isModelled(type, customKinds)))
      nestedObjects.push(readObject(field(), type, customKinds));
    for (const { key, value } of node.entries.values()) {
      // Skip a CRD's schema, which only describes fields, and the top-level status, which the cluster writes.
      if (key === 'openAPIV3Schema' || (key === 'status' && path.length === 0) || value.kind === 'scalar') continue;
      visit(value, [...path, key]);
    }
  };
  visit(start.node, []);
  return nestedObjects;
}

/** Whether a map has `requests` or `limits`, and is not the similar block of a Docker Compose file. */
function isBlock(node: TreeNode): boolean {
  const sides = SIDES.flatMap((side) => getEntry(node, side)?.value ?? []).filter(({ kind }) => kind === 'map');
  const isCompose = getEntry(node, 'reservations') !== undefined || sides.some((side) => getEntry(side, 'cpus'));
  return sides.length > 0 && !isCompose;
}

function readBlock(field: Field): void {
  notePartialBlock(field, new Map(SIDES.map((side) => [side, readSide(field.get(side), side)])));
}

function readSide(field: Field, side: Side): Map<string, Amount> {
  // A `storage` value is skipped if it was already read as the size of a PVC.
  const members = field
    .members()
    .filter(({ key, node }) =>
      key === 'storage' ? !node || !field.notes.handled.has(node) : isContainerResource(key),
    );
  return new Map(members.map((member) => [member.key, readEntry(member, side, member.key)]));
}

function readEntry(field: Field, side: Side, key: string): Amount {
  const claimRole = side === 'requests' ? 'claim' : 'claim-limit';
  return readAmount(field, key === 'storage' ? claimRole : side, key);
}

function notePartialBlock({ notes, origin }: Field, sides: ReadonlyMap<Side, ReadonlyMap<string, Amount>>): void {
  const requirements: Requirements = {
    origin,
    requests: sides.get('requests') ?? NO_RESOURCES,
    limits: sides.get('limits') ?? NO_RESOURCES,
    partlyUnknown: true,
  };
  notes.blocks.push({ requirements, certainty: notes.certainty });
}

/** Reads a JSON 6902 patch. Operations on one block are read together, to compare a request with its limit. */
function readJsonPatch(operations: readonly Field[]): void {
  const blocks = new Map<string, { field: Field; sides: Map<Side, Map<string, Amount>> }>();
  for (const operation of operations) {
    const pointer = operation.get('path').string() ?? '';
    const value = operation.get('value');
    if (!value.present || !['add', 'replace'].includes(operation.get('op').string() ?? '')) continue;
    const [, blockPointer, pointedSide, pointedKey] = POINTER_INTO_BLOCK.exec(pointer) ?? [];
    if (blockPointer === undefined) {
      readOtherOperation(pointer, value);
      continue;
    }
    const block = blocks.get(blockPointer) ?? { field: value, sides: new Map<Side, Map<string, Amount>>() };
    blocks.set(blockPointer, block);
    // The operation sets the whole block, all of `requests` or `limits`, or one resource such as `limits/cpu`.
    const affectedSides = SIDES.filter((side) => pointedSide === undefined || side === pointedSide);
    for (const side of affectedSides) {
      if (pointedKey === undefined) block.sides.set(side, readSide(pointedSide ? value : value.get(side), side));
      else {
        const key = unescapePointer(pointedKey);
        block.sides.set(side, new Map(block.sides.get(side)).set(key, readEntry(value, side, key)));
      }
    }
  }
  for (const { field, sides } of blocks.values()) notePartialBlock(field, sides);
}

/** Reads an operation on a ResourceQuota's `spec.hard`, or else searches the operation's value for blocks. */
function readOtherOperation(pointer: string, value: Field): void {
  const [intoQuota, key] = POINTER_INTO_QUOTA.exec(pointer) ?? [];
  if (intoQuota === undefined) readFragments(value, { customKinds: [] });
  else if (key === undefined) for (const member of value.members()) readAmount(member, 'hard', member.key);
  else readAmount(value, 'hard', unescapePointer(key));
}

export function unescapePointer(segment: string): string {
  return segment.replaceAll('~1', '/').replaceAll('~0', '~');
}
