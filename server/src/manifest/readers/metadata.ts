import type { Text } from '../../kubernetes/objects/origin';
import type { Metadata } from '../../kubernetes/objects/pod';
import type { Field } from '../field';
import { readTextAmount } from './amounts';

const NO_TEXTS: ReadonlyMap<string, Text> = new Map();

/** Reads the labels and annotations that injectors use. Later maps win, and a fix adds annotations to the last. */
export function readMetadata(labels: readonly Field[], annotations: readonly Field[]): Metadata {
  for (const map of annotations) noteSizeAnnotations(map);
  return {
    labels: readInjectorKeys(labels),
    annotations: readInjectorKeys(annotations),
    annotationsOrigin: annotations.at(-1)?.origin,
  };
}

export function readOwnMetadata(object: Field): Metadata {
  const metadata = object.get('metadata');
  return readMetadata([metadata.get('labels')], [metadata.get('annotations')]);
}

/** Notes the annotations that size a sidecar as quantities, so that they are checked like any other. */
export function noteSizeAnnotations(map: Field): void {
  const { notes, node } = map;
  if (!node || notes.handled.has(node)) return;
  const { sizes } = notes.injectorKeys;
  for (const key of map.keys()) {
    const annotation = sizes.get(key);
    if (!annotation || map.get(key).string() === undefined) continue;
    readTextAmount(map.get(key), annotation.side, annotation.resource, annotation);
    notes.handled.add(node);
  }
}

function readInjectorKeys(maps: readonly Field[]): ReadonlyMap<string, Text> {
  const fields = maps.flatMap((map) =>
    map.keys().flatMap((key) => (map.notes.injectorKeys.all.has(key) ? map.get(key) : [])),
  );
  if (fields.length === 0) return NO_TEXTS;
  return new Map(fields.map((field) => [field.key, field.textOrEmpty()]));
}
