// Without a remote base, a patch for one of its objects would fail the build, and so hide all that is local.
import { resolveFrom } from '../../base/paths';
import { plainDataIn } from '../../syntax/parse/plain-values';
import { documentsIn } from '../../syntax/scan/split';
import { Data } from '../data';
import type { FileView } from '../renderer';
import type { Kustomization } from './kustomization';

/** A kustomization without what it says about objects that are not here. `texts` gets the patch files that are cut down. */
export function withoutOrphans(
  written: Record<string, unknown>,
  { folder }: Kustomization,
  closure: readonly Kustomization[],
  { fileAt, textOf }: FileView,
  texts: Map<string, string>,
): Record<string, unknown> {
  const objects = closure
    .flatMap(({ resources }) => resources)
    .flatMap((path) => fileAt(path)?.manifests.flatMap(({ manifest }) => manifest.objects) ?? []);
  const isHere = (name: string | undefined, kind?: string): boolean =>
    objects.some((object) => (kind ?? object.kind) === object.kind && name?.includes(object.name ?? '\0'));
  const forLocalObjects = (text: string): string =>
    [...documentsIn(text)]
      .map(({ start, end }) => text.slice(start, end).replace(/^---.*\n/, ''))
      .filter((document) => {
        const patch = new Data(plainDataIn(document));
        return isHere(patch.get('metadata', 'name').string(), patch.get('kind').string());
      })
      .join('\n---\n');
  const keptPatch = (entry: Data): unknown[] => {
    if (entry.get('target').present) return [entry.value];
    const text = entry.get('patch').string() ?? (entry.string()?.includes('\n') ? entry.string() : undefined);
    if (text !== undefined) return forLocalObjects(text) === '' ? [] : [entry.value];
    const file = resolveFrom(folder, entry.get('path').string() ?? entry.string() ?? '');
    const kept = forLocalObjects(textOf(file) ?? '');
    texts.set(file, kept);
    return kept === '' ? [] : [entry.value];
  };
  const keptIf = (isKept: (entry: Data) => boolean) => (entry: Data) => (isKept(entry) ? [entry.value] : []);
  const keepers: Record<string, (entry: Data) => unknown[]> = {
    patches: keptPatch,
    patchesStrategicMerge: keptPatch,
    replicas: keptIf((entry) => isHere(entry.get('name').string())),
    configMapGenerator: (entry) => [{ ...(entry.value as object), ...asNew(entry, closure, textOf) }],
    secretGenerator: (entry) => [{ ...(entry.value as object), ...asNew(entry, closure, textOf) }],
  };
  const kept = Object.entries(keepers)
    .filter(([key]) => key in written)
    .map(([key, keep]): [string, unknown] => [key, new Data(written[key]).items().flatMap(keep)]);
  return { ...written, ...Object.fromEntries(kept) };
}

/** A generator that would merge into an object of the remote base makes its own instead. */
function asNew(generator: Data, closure: readonly Kustomization[], textOf: FileView['textOf']): object {
  const name = `name: ${generator.get('name').string() ?? ''}`;
  const naming = closure
    .flatMap(({ file, resources }) => [file, ...resources])
    .filter((path) => textOf(path)?.includes(name));
  return naming.length > 1 ? {} : { behavior: 'create' };
}
