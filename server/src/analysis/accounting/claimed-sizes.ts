// Lists the sizes that are written in the inputs of a known tool, or in Kubernetes objects.
import { uniqueBy } from '../../base/collections';
import type { Manifest } from '../../manifest/manifest';
import { findSizes, type WrittenSize } from '../../manifest/sizes/written-sizes';
import type { AnalysisContext } from '../context';
import { isAccountedFor, isRenderSource } from './claims';

/** A size with the document that has it. Its offsets count from the start of that document. */
export interface SizeInDocument {
  readonly size: WrittenSize;
  readonly manifest: Manifest | undefined;
  readonly offset: number;
}

const SIZE_KEYS = /(?:^|\.)(?:requests|limits|hard)\.|replica[^.]*$|replicas\.count$/i;
const PROGRAM_SETTINGS = /(?:^|\.)\w*(?:conf(?:ig|iguration)?s?|settings|env)\.(?!.*resources\.)/i;

export function listClaimedSizes(context: AnalysisContext, path: string, text: string): SizeInDocument[] {
  const manifests = context.workspace.files.get(path)?.source.manifests ?? [];
  const isSource = isRenderSource(context, path);
  // A chart's helpers are not parsed.
  if (isSource && manifests.length === 0)
    return findLiteralSizes({ file: path, text }).map((size) => ({ size, manifest: undefined, offset: 0 }));
  return manifests
    .filter(({ manifest }) => isSource || isAccountedFor(context, manifest))
    .flatMap(({ manifest, offset }) =>
      context.services.memo.once(findManifestSizes, manifest).map((size) => ({ size, manifest, offset })),
    );
}

/** Whether a number is meant as a size even if it reaches no workload, unlike `replicas` among a program's settings. */
export function isCertainSize({ keys, value, isKubernetesShaped }: WrittenSize): boolean {
  const path = keys.join('.');
  return (isKubernetesShaped || SIZE_KEYS.test(path) || value.endsWith('i')) && !PROGRAM_SETTINGS.test(path);
}

function findManifestSizes(manifest: Manifest): WrittenSize[] {
  // The tree of a complete object has only the fields that were read, which are all the sizes if its kind is known.
  const isPruned = !manifest.opensEmbedded && manifest.objects.some((object) => object.uncountedBlock);
  return findLiteralSizes(manifest, isPruned ? undefined : manifest);
}

/** A template's expression, a null and a switch set no size themselves. An alias repeats the size at its anchor. */
function findLiteralSizes({ file, text }: Pick<Manifest, 'file' | 'text'>, parsed?: Manifest): WrittenSize[] {
  const sizes = findSizes(file, text, { parsed }).flatMap((document) => document.sizes);
  return uniqueBy(
    sizes.filter(({ value }) => /^\.?\d/.test(value)),
    ({ start, keys }) => `${start} ${keys.at(-1) ?? ''}`,
  );
}
