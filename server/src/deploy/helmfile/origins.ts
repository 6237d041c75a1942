// Says where the values of a release are written, so that findings and fixes can go there.
import type { Address } from '../../render/address';
import type { InlineValues, Parameter } from '../../render/helm/release';
import type { Place } from './documents';
import type { Release } from './releases';

/** Returns the address of a place. A template's output has other paths than its text, so that is the whole document. */
export function toAddress({ document, path }: Place): Address {
  return { file: document.file, index: document.index, path: document.segments.length > 0 ? [] : path };
}

/** `place` is a map in a Helmfile, or the root of a values file that is a template. */
export function toInlineValues(text: string, place: Place, _release: Release): InlineValues {
  return { text, address: place.document.segments.length > 0 ? undefined : toAddress(place) };
}

export function toParameter(parameter: Omit<Parameter, 'address'>, place: Place, _release: Release): Parameter {
  return { ...parameter, address: place.document.segments.length > 0 ? undefined : toAddress(place) };
}

/** Returns the documents, other than plain values files, from which a release takes values. */
export function listOrigins(places: readonly Place[], _release: Release): Address[] {
  return places.map(toAddress);
}
