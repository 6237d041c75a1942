// A deployment tool may produce a release's values from a template. The source map says where each value is written.
import { startsWith } from '../base/collections';
import { childOrigin, type FieldPath, type Origin } from '../kubernetes/objects/origin';
import type { Address, AddressLookup } from './address';

/** All paths start at the top of the values that the map describes. */
export interface SourceMap {
  /** The fields that are not at the same path below their parent's place. Without an address, no edit can set one. */
  readonly moved: readonly { readonly path: FieldPath; readonly address: Address | undefined }[];
  /** The values that the template copies from elsewhere, lowest precedence first. */
  readonly passed: readonly PassedValue[];
  /** The values from which the template computes a field, so that changing one of them changes the field. */
  readonly operands: readonly { readonly path: FieldPath; readonly address: Address }[];
}

/** A place that supplies, or could supply, a value that a template copies. */
export interface PassedValue {
  readonly mount: FieldPath;
  /** The value as YAML, or undefined if this place does not set it. */
  readonly text: string | undefined;
  readonly address: Address | undefined;
  readonly sourceMap?: SourceMap | undefined;
}

export const EMPTY_SOURCE_MAP: SourceMap = { moved: [], passed: [], operands: [] };

/** A source map whose addresses can be looked up. */
export class ResolvedSourceMap {
  constructor(
    private readonly map: SourceMap,
    private readonly resolveAddress: AddressLookup,
  ) {}

  /** Returns the place of a field, given the place of the values as a whole. */
  findPlace(top: Origin | undefined, path: FieldPath): Origin | undefined {
    // A parent is listed before its fields.
    const nearest = this.map.moved.findLast((field) => startsWith(path, field.path));
    const origin = nearest ? nearest.address && this.resolveAddress(nearest.address) : top;
    return origin && childOrigin(origin, ...path.slice(nearest?.path.length));
  }

  /** Returns the places from which the template may copy a field, highest precedence first. */
  listSuppliers(path: FieldPath): Origin[] {
    return this.map.passed.toReversed().flatMap(({ mount, text, address, sourceMap }) => {
      if (text === undefined || !startsWith(path, mount)) return [];
      const inner = new ResolvedSourceMap(sourceMap ?? EMPTY_SOURCE_MAP, this.resolveAddress);
      return inner.findPlace(address && this.resolveAddress(address), path.slice(mount.length)) ?? [];
    });
  }

  listOperands(path: FieldPath): Origin[] {
    return this.map.operands.flatMap((operand) =>
      startsWith(path, operand.path) ? (this.resolveAddress(operand.address) ?? []) : [],
    );
  }
}
