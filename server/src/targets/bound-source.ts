import type { KubernetesObject } from '../kubernetes/objects/objects';
import type { SourceDocument } from '../kubernetes/objects/origin';
import { isPlainRole, type Manifest } from '../manifest/manifest';
import type { SourceFile } from '../manifest/source-file';
import { areSameBindings } from './bindings';
import { createTargetObject, type TargetBinding, type TargetObject } from './target-object';

/** A file or a render's output, with its objects bound to their targets. */
export interface BoundSource {
  readonly source: SourceFile;
  readonly bindings: readonly TargetBinding[];
  /** The objects of each of the source's manifests, in the same order. */
  readonly objects: readonly (readonly TargetObject[])[];
}

/** Binds a source's objects. Unchanged objects of `previous` are reused, so their memoized results stay valid. */
export function bindSource(
  source: SourceFile,
  newBindings: readonly TargetBinding[],
  previous: BoundSource | undefined,
): BoundSource {
  const reusable = previous && areSameBindings(previous.bindings, newBindings) ? previous : undefined;
  if (reusable?.source === source) return reusable;
  const bindings = reusable?.bindings ?? newBindings;
  const countByName = new Map<string | undefined, number>();
  const countOccurrence = ({ name }: KubernetesObject): number => {
    const earlierCount = countByName.get(name) ?? 0;
    countByName.set(name, earlierCount + 1);
    return earlierCount;
  };
  const objects = source.manifests.map(({ manifest }) => {
    const manifestObjects =
      manifest.parts.length > 0 ? [...manifest.objects, ...listBrokenPolicies(manifest, source)] : manifest.objects;
    const occurrences = manifestObjects.map(countOccurrence);
    const previousObjects = reusable && getBoundObjects(reusable, manifest);
    const isApplied = (object: KubernetesObject, { skipsNonSyncHooks }: TargetBinding): boolean =>
      !(skipsNonSyncHooks && object.isNonSyncHook);
    const expected = bindings.flatMap((binding) =>
      manifestObjects.flatMap((object, index) => (isApplied(object, binding) ? [occurrences[index]] : [])),
    );
    // The previous objects are reused only if each still has the same position among the objects of its name.
    if (previousObjects?.length && previousObjects.every(({ occurrence }, index) => occurrence === expected[index]))
      return previousObjects;
    return bindings.flatMap((binding) =>
      manifestObjects.flatMap((object, index) =>
        isApplied(object, binding)
          ? createTargetObject(object, binding, occurrences[index] ?? 0, index >= manifest.objects.length)
          : [],
      ),
    );
  });
  return { source, bindings, objects };
}

export function getBoundObjects({ source, objects }: BoundSource, document: SourceDocument): readonly TargetObject[] {
  return objects[source.findManifest(document)?.index ?? -1] ?? [];
}

/** Returns the objects of `bound` that another version of the same source does not have. */
export function listObjectsMissingFrom(
  otherVersion: BoundSource | undefined,
  bound: BoundSource | undefined,
): TargetObject[] {
  return (bound?.source.manifests ?? []).flatMap(({ manifest, index }) => {
    const objects = bound?.objects[index] ?? [];
    return otherVersion && getBoundObjects(otherVersion, manifest) === objects ? [] : objects;
  });
}

/** A LimitRange or quota that is half typed or templated still exists, although its contents are unknown. */
function listBrokenPolicies({ parts, syntaxError, directives }: Manifest, { options }: SourceFile): KubernetesObject[] {
  const isWholeDocument = syntaxError !== undefined || (directives.length > 0 && isPlainRole(options.role));
  return isWholeDocument ? parts.filter(({ type }) => type === 'limit-range' || type === 'quota') : [];
}
