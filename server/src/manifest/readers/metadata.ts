import type { Text } from '../../kubernetes/objects/origin';
import type { Metadata } from '../../kubernetes/objects/pod';
import type { Field } from '../field';
import { readTextAmount } from './amounts';

const NONE: ReadonlyMap<string, Text> = new Map();

/** Later maps win. New annotations would go into the last. */
export function readMetadata(labels: readonly Field[], annotations: readonly Field[]): Metadata {
  for (const map of annotations) noteSizeAnnotations(map);
  return { labels: textsIn(labels), annotations: textsIn(annotations), annotationsOrigin: annotations.at(-1)?.origin };
}

export function readOwnMetadata(object: Field): Metadata {
  const metadata = object.get('metadata');
  return readMetadata([metadata.get('labels')], [metadata.get('annotations')]);
}

/** The annotations that size a sidecar are quantities like any other. */
export function noteSizeAnnotations(map: Field): void {
  const { notes, node } = map;
  if (!node || notes.claimed.has(node)) return;
  const { sizes } = notes.injectorKeys;
  for (const key of map.keys()) {
    const annotation = sizes.get(key);
    if (!annotation || map.get(key).string() === undefined) continue;
    readTextAmount(map.get(key), annotation.side, annotation.resource, annotation);
    notes.claimed.add(node);
  }
}

function textsIn(maps: readonly Field[]): ReadonlyMap<string, Text> {
  const fields = maps.flatMap((map) => {
    const { all } = map.notes.injectorKeys;
    return map.keys().flatMap((key) => (all.has(key) ? map.get(key) : []));
  });
  if (fields.length === 0) return NONE;
  return new Map(
    fields.map((field) => [field.key, field.text() ?? { value: '', origin: field.origin, unknown: false }]),
  );
}
