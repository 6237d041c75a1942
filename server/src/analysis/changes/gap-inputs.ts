// What a target that is not counted is made from: its objects, its files, and the chart or revision that it names.
import { groupBy } from '../../base/collections';
import { declaredIn } from '../../deploy/declared';
import type { Manifest } from '../../manifest/manifest';
import { listSettings } from '../../manifest/sizes/settings';
import { findSizes, listVariables } from '../../manifest/sizes/written-sizes';
import { listStoreNames } from '../accounting/claims';
import { locateInFile } from '../accounting/file-sizes';
import type { AnalysisContext } from '../context';
import { locationOf } from '../diagnostics/locations';
import { addressLookupIn } from '../rendering/file-view';
import type { GapSubject } from '../rendering/gap-notices';
import { isNamedBy } from '../rendering/named-files';
import type { Location, NotCounted } from '../results';
import { manifestOf, sourceAround } from '../workspace/workspace';
import type { PlacedSize } from './written-size-changes';

/** Something that is not counted, on one side of a comparison. */
export interface GapVersion extends GapSubject {
  readonly context: AnalysisContext;
  readonly gap: NotCounted;
}

const SOURCE_KEY = /^(?:repoURL|targetRevision|revision|chart|version|path|sourceRef|chartRef|generators)$/;
const OTHER_SECTION =
  /^(?:metadata|status|values|valuesObject|helm|kustomize|plugin|patches|postRenderers|postBuild|ignoreDifferences|driftDetection|info|elements)$/;

/** The deployer or the custom resource, and then the ConfigMaps and Secrets that it takes values from. */
export function listDocuments({ context: { workspace }, uncounted, document }: GapVersion): Manifest[] {
  const address = uncounted?.deployment?.by?.address;
  const own = (document ?? (address && addressLookupIn(workspace)(address)?.document)) as Manifest | undefined;
  const source = own && /(?:values|substitute)From/.test(own.text) ? sourceAround(workspace, own)?.source : undefined;
  if (!own || !source) return own ? [own] : [];
  const neighbours = declaredIn(source);
  const stores = neighbours
    .filter(({ manifest }) => manifest === own)
    .flatMap(listStoreNames)
    .flatMap((name) => {
      const isIt = (one: (typeof neighbours)[number]): boolean => one.role === 'store' && one.name === name;
      return neighbours.some(isIt) ? neighbours.filter(isIt) : workspace.declared.values().flat().filter(isIt);
    });
  return [own, ...stores.map(({ manifest }) => manifest)];
}

/** Whether a file is among the values, templates or resources of the target. */
export function readsFile({ context, gap, uncounted, document }: GapVersion, path: string): boolean {
  if (!uncounted) return !document && gap.location.file === path;
  const { renderable, deployment } = uncounted;
  if (renderable)
    return context.workspace.layout.withSource(path).includes(renderable) || renderable.data.files.includes(path);
  return isNamedBy(context, uncounted, path) || (gap.cause === 'syntax' && deployment?.home === path);
}

export function placeSizesOfDocuments(version: GapVersion): PlacedSize[] {
  const { context, gap } = version;
  const documents = listDocuments(version);
  const variables = new Set(
    documents
      .slice(0, 1)
      .flatMap((deployer) => [
        ...listKeysReadAsSizes(deployer),
        ...findSizes('', deployer.text).flatMap(({ sizes }) => sizes.flatMap(listVariables)),
      ]),
  );
  return documents.flatMap((document, position) =>
    findSizes('', document.text, { variables })
      .flatMap(({ sizes }) => sizes)
      .map((size) => {
        const locate = (): Location => {
          const offset = document.render === undefined ? manifestOf(context.workspace, document)?.offset : undefined;
          if (offset !== undefined)
            return locateInFile(context, document.file, { start: offset + size.start, end: offset + size.end });
          return (size.path && locationOf(context, { origin: { document, path: size.path } })) ?? gap.location;
        };
        return { holder: `object ${position}`, size, locate };
      }),
  );
}

/** The keys of ConfigMaps and Secrets whose `targetPath` in a HelmRelease is a size. */
function listKeysReadAsSizes({ text }: Manifest): string[] {
  const settings = text.includes('targetPath') ? listSettings(text, 'template', () => false) : [];
  const references = groupBy(settings, ({ path = [] }) => path.slice(0, -1).join('.'));
  return [...references.values()].flatMap((fields) => {
    const [target, key] = ['targetPath', 'valuesKey'].map((name) => fields.find(({ keys }) => keys.at(-1) === name));
    const isSize = target && findSizes('', `${JSON.stringify(target.value)}: 1Gi`).length > 0;
    return isSize ? (key?.value ?? 'values.yaml') : [];
  });
}

/** Equal for two versions of a target that name the same chart, revision and folder. */
export function describeSource(version: GapVersion): string {
  const [deployer] = version.uncounted ? listDocuments(version) : [];
  const settings = listSettings(deployer?.text ?? '', 'template', () => false).filter(
    ({ keys }) => keys.some((key) => SOURCE_KEY.test(key)) && !keys.some((key) => OTHER_SECTION.test(key)),
  );
  return JSON.stringify([version.gap.remote, settings.map(({ keys, value }) => `${keys.join('.')}=${value}`).sort()]);
}
