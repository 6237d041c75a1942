import type { KubernetesObject } from '../kubernetes/objects/objects';
import type { SourceDocument } from '../kubernetes/objects/origin';
import { isPlain, type Manifest } from '../manifest/manifest';
import type { SourceFile } from '../manifest/source-file';
import { areSameBindings } from './bindings';
import { targetObjectOf, type TargetBinding, type TargetObject } from './target-object';

/** A file or a render's output, with its objects in their targets. */
export interface BoundSource {
  readonly source: SourceFile;
  readonly bindings: readonly TargetBinding[];
  /** For each of the source's manifests, in their order. */
  readonly objects: readonly (readonly TargetObject[])[];
}

/** What is as it was in `previous` stays the very same value, so that all that was derived from it holds. */
export function bindSource(
  source: SourceFile,
  wanted: readonly TargetBinding[],
  previous: BoundSource | undefined,
): BoundSource {
  const kept = previous && areSameBindings(previous.bindings, wanted) ? previous : undefined;
  if (kept?.source === source) return kept;
  const bindings = kept?.bindings ?? wanted;
  const seen = new Map<string | undefined, number>();
  const occurrenceOf = ({ name }: KubernetesObject): number => {
    const before = seen.get(name) ?? 0;
    seen.set(name, before + 1);
    return before;
  };
  const objects = source.manifests.map(({ manifest }) => {
    const all =
      manifest.parts.length > 0 ? [...manifest.objects, ...brokenPolicyIn(manifest, source)] : manifest.objects;
    const occurrences = all.map(occurrenceOf);
    const known = kept && objectsIn(kept, manifest);
    const isApplied = (object: KubernetesObject, { isByArgo }: TargetBinding): boolean =>
      !(isByArgo && object.isSkippedByArgo);
    const expected = bindings.flatMap((binding) =>
      all.flatMap((object, index) => (isApplied(object, binding) ? [occurrences[index]] : [])),
    );
    if (known?.length && known.every(({ occurrence }, index) => occurrence === expected[index])) return known;
    return bindings.flatMap((binding) =>
      all.flatMap((object, index) =>
        isApplied(object, binding)
          ? targetObjectOf(object, binding, occurrences[index] ?? 0, index >= manifest.objects.length)
          : [],
      ),
    );
  });
  return { source, bindings, objects };
}

export function objectsIn({ source, objects }: BoundSource, document: SourceDocument): readonly TargetObject[] {
  return objects[source.manifestOf(document)?.index ?? -1] ?? [];
}

/** The objects of one version that the other lacks. */
export function objectsNotIn(other: BoundSource | undefined, bound: BoundSource | undefined): TargetObject[] {
  return (bound?.source.manifests ?? []).flatMap(({ manifest, index }) => {
    const objects = bound?.objects[index] ?? [];
    return other && objectsIn(other, manifest) === objects ? [] : objects;
  });
}

/** Half-typed or templated policy still exists, though what it says is unknown. */
function brokenPolicyIn({ parts, fault, directives }: Manifest, { options }: SourceFile): KubernetesObject[] {
  const isWholeDocument = fault !== undefined || (directives.length > 0 && isPlain(options.role));
  return isWholeDocument ? parts.filter(({ type }) => type === 'limit-range' || type === 'quota') : [];
}
