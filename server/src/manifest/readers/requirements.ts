import { SIDES, type Amount, type ResourceList, type Side } from '../../kubernetes/objects/amount';
import type { ClaimSpec } from '../../kubernetes/objects/objects';
import { childOrigin, type Origin } from '../../kubernetes/objects/origin';
import type { Requirements } from '../../kubernetes/objects/pod';
import { COMPUTE, isContainerResource } from '../../kubernetes/objects/resource-names';
import { isPlaceholderKey } from '../../syntax/parse/placeholders';
import type { Field } from '../field';
import type { ValueRole } from '../manifest';
import { findClosestSpelling } from '../spelling';
import { expectMap, isPatchDirective, readAmounts } from './amounts';

/** The role of the values under `requests`, and of those under `limits`. */
type Roles = Readonly<Record<Side, ValueRole>>;

const COMPUTE_KEYS = [...SIDES, 'claims'];
const COMPUTE_ROLES: Roles = { requests: 'requests', limits: 'limits' };
const CLAIM_ROLES: Roles = { requests: 'claim', limits: 'claim-limit' };

/** Reads the `resources` of a container or a pod, and notes sibling keys that belong inside it. */
export function readRequirements(owner: Field): Requirements {
  return readBlockAt(owner.get('resources'), owner);
}

/** Reads a `resources` block. Its sibling keys are checked only if `owner`, the map around it, is given. */
export function readBlockAt(field: Field, owner?: Field): Requirements {
  const block = readBlock(field, owner, COMPUTE_KEYS, COMPUTE_ROLES);
  // A misspelt name may be the very resource that seems absent.
  const isMisspelt = (name: string): boolean =>
    !isContainerResource(name) && findClosestSpelling(name.replace(/:.*/, ''), COMPUTE) !== undefined;
  const isPartlyUnknown = block.partlyUnknown || SIDES.some((side) => [...block[side].keys()].some(isMisspelt));
  const requirements = isPartlyUnknown ? markPartlyUnknown(block) : block;
  if (field.present) field.notes.blocks.push({ requirements, certainty: field.notes.certainty });
  return requirements;
}

export function readClaimSpec(claim: Field, ephemeral: boolean): ClaimSpec {
  const spec = claim.get('spec');
  const block = readBlock(spec.get('resources'), spec, SIDES, CLAIM_ROLES);
  const legacyClass = claim.at(['metadata', 'annotations', 'volume.beta.kubernetes.io/storage-class']).text();
  const storageClass = legacyClass ?? spec.get('storageClassName').text();
  const name = claim.at(['metadata', 'name']).string();
  const attributesClass = spec.get('volumeAttributesClassName').text();
  const { origin, requests, partlyUnknown } = block;
  return { origin, name, requests, partlyUnknown, storageClass, attributesClass, ephemeral };
}

function readBlock(field: Field, owner: Field | undefined, allowed: readonly string[], roles: Roles): Requirements {
  const { notes, origin } = field;
  const errorsBefore = notes.fieldErrors.length;
  field.markHandled();
  if (owner) noteStrayKeys(owner, origin, roles);
  if (expectMap(field)) noteUnknownKeys(field, allowed, roles);

  const requests = readSide(field.get('requests'), origin, roles.requests);
  const limits = readSide(field.get('limits'), origin, roles.limits);
  const partlyUnknown =
    notes.fieldErrors.length > errorsBefore ||
    owner?.partlyUnknown === true ||
    field.partlyUnknown ||
    SIDES.some((side) => field.get(side).partlyUnknown);
  return { origin, requests, limits, partlyUnknown };
}

function readSide(side: Field, block: Origin, role: ValueRole): ResourceList {
  for (const key of side.keys()) {
    if (COMPUTE_KEYS.includes(key)) noteMisplaced(side.get(key), 'directly under resources', [block], role);
  }
  return readAmounts(side, role, COMPUTE_KEYS);
}

/** Notes the keys next to `resources` that are a typo of it, or that belong inside it. */
function noteStrayKeys(owner: Field, block: Origin, roles: Roles): void {
  for (const key of owner.keys()) {
    if (key === 'resources' || !/^[rlcm]/i.test(key)) continue;
    if (findClosestSpelling(key, ['resources'])) {
      const misspeltField = owner.get(key);
      misspeltField.noteError({ kind: 'misspelt', meant: 'resources' });
      misspeltField.markHandled();
      noteUnknownKeys(misspeltField, COMPUTE_KEYS, roles);
      for (const side of SIDES) readAmounts(misspeltField.get(side), roles[side], COMPUTE_KEYS);
    } else if (findClosestSpelling(key, SIDES)) {
      noteMisplaced(owner.get(key), 'under resources', [block], roles[key === 'limits' ? 'limits' : 'requests']);
    } else if (key === 'cpu' || key === 'memory') {
      noteMisplaced(owner.get(key), 'under resources.requests or resources.limits', listSideOrigins(block));
    }
  }
}

function noteUnknownKeys(block: Field, allowed: readonly string[], roles: Roles): void {
  let emptySide: Origin | undefined;
  for (const member of block.members()) {
    const { key, origin } = member;
    if (isPlaceholderKey(key) || isPatchDirective(key)) continue;
    const meant = findClosestSpelling(key, allowed);
    if (meant === key) {
      emptySide = member.present ? undefined : origin;
    } else if (meant) {
      member.noteError({ kind: 'misspelt', meant });
      if (member.isMap) readAmounts(member, roles[meant === 'limits' ? 'limits' : 'requests'], COMPUTE_KEYS);
    } else if (key === 'storage' || isContainerResource(key)) {
      // An empty `requests:` just above shows which one was meant.
      noteMisplaced(member, 'under requests or limits', emptySide ? [emptySide] : listSideOrigins(block.origin));
    } else {
      member.noteError({ kind: 'unknown', allowed });
    }
  }
}

function listSideOrigins(block: Origin): Origin[] {
  return SIDES.map((side) => childOrigin(block, side));
}

/** Notes a key that `belongs` at one of the destinations. With a `role`, the quantities under it are checked too. */
function noteMisplaced(field: Field, belongs: string, destinations: readonly Origin[], role?: ValueRole): void {
  field.noteError({ kind: 'misplaced', belongs, destinations });
  field.markHandled();
  if (role && field.isMap) readAmounts(field, role, COMPUTE_KEYS);
}

/** Marks a block as partly unknown. Its hidden part may set cpu and memory, so they become unknown, not absent. */
export function markPartlyUnknown(block: Requirements): Requirements {
  const fill = (side: Side): ResourceList => {
    const toUnknownEntry = (name: string): [string, Amount] => [
      name,
      { origin: childOrigin(block.origin, side, name), text: '', quantity: undefined },
    ];
    return new Map([...COMPUTE.map(toUnknownEntry), ...block[side]]);
  };
  return { ...block, partlyUnknown: true, requests: fill('requests'), limits: fill('limits') };
}
