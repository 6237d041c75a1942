// Builds the source map of values that a template has produced: where each field is written, and which state values
// it takes. Helm's tracer trusts a state value only if the rendered field equals it.
import { isDeepEqual, uniqueBy } from '../../../base/collections';
import type { FieldPath } from '../../../kubernetes/objects/origin';
import type { Address } from '../../../render/address';
import { findSizeFields, getSizeKind } from '../../../render/markers';
import type { PassedValue, SourceMap } from '../../../render/source-map';
import { childPlace, getData, type Place } from '../documents';
import { isActionScalar, type EvaluatedField, type FieldFinder } from './evaluated-fields';
import type { TrackedValue } from './tracked-values';
import { getMember, listEntries } from './written-fields';

export type MappedValues = Pick<PassedValue, 'address' | 'sourceMap'>;

interface Mapping {
  readonly finder: FieldFinder;
  readonly moved: SourceMap['moved'][number][];
  /** The passed values, grouped by their precedence. */
  readonly ranks: PassedValue[][];
  readonly operands: SourceMap['operands'][number][];
}

export function mapValues(finder: FieldFinder, place: Place, release?: string): MappedValues {
  const field = finder.findField(place, release);
  const mapping: Mapping = { finder, moved: [], ranks: [], operands: [] };
  addField(mapping, field, []);
  const [{ moved, operands }, passed] = [mapping, mapping.ranks.flat()];
  const isEmpty = moved.length + passed.length + operands.length === 0;
  return { address: field.written?.address, sourceMap: isEmpty ? undefined : { moved, passed, operands } };
}

function addField(mapping: Mapping, field: EvaluatedField, path: FieldPath): void {
  const { document, node, written, tracked } = field;
  if (tracked) {
    const isSize = node && (getSizeKind(node, path) ?? findSizeFields(node, 1)[0] ?? isActionScalar(node));
    if (isSize || path.length === 0) addStateValues(mapping, document.layers, tracked, path);
    return;
  }
  if (!node || node.kind === 'scalar') return;
  // The template has these keys only in branches that were not taken.
  for (const { key } of node.kind === 'map' ? listEntries(written) : [])
    if (!node.entries.has(key) && !String(key).includes('{{'))
      mapping.moved.push({ path: [...path, key], address: undefined });
  for (const key of node.entries.keys()) {
    const member = mapping.finder.getMember(field, key);
    const address = member.written?.address;
    if (!isDeepEqual(address, written && getMember(written, key).address))
      mapping.moved.push({ path: [...path, key], address });
    addField(mapping, member, [...path, key]);
  }
}

function addStateValues(mapping: Mapping, layers: readonly Place[], tracked: TrackedValue, mount: FieldPath): void {
  // Each part of a Helmfile may load the same file again.
  const distinct = uniqueBy(layers.toReversed(), ({ document, path }) =>
    [document.file, document.index, ...path].join('\0'),
  ).reverse();
  const paths = tracked.operands ?? tracked.copies ?? [];
  const places = paths.flatMap((path) => distinct.map((layer) => childPlace(layer, ...path)));
  for (const [rank, place] of places.entries()) {
    const { value } = getData(place);
    const mapped = mapValues(mapping.finder, place);
    const text = value === undefined ? undefined : JSON.stringify(value);
    if (!tracked.operands) (mapping.ranks[rank] ??= []).push({ mount, text, ...mapped });
    else for (const address of listPlaces(mapped)) mapping.operands.push({ path: mount, address });
  }
}

/** Lists the place of some values, and the places of all the state values that they take. */
export function listPlaces({ address, sourceMap }: MappedValues): Address[] {
  const { passed = [], operands = [] } = sourceMap ?? {};
  return [...(address ? [address] : []), ...passed.flatMap(listPlaces), ...operands.map((operand) => operand.address)];
}
