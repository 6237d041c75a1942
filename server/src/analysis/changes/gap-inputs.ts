// Finds the inputs of a gap (a target that is not counted): its objects, its files, and its chart or revision.
import type { Declaration, StoreReference } from '../../deploy/tool';
import type { Manifest } from '../../manifest/manifest';
import { listSettings } from '../../manifest/sizes/settings';
import { findSizes, listVariables, type WrittenSize } from '../../manifest/sizes/written-sizes';
import type { GapSummary } from '../../render/deployment';
import type { InlineValues, Parameter } from '../../render/release-values';
import { EMPTY_SOURCE_MAP, ResolvedSourceMap } from '../../render/source-map';
import { findNode } from '../../render/trace';
import { locateInFile } from '../accounting/unclaimed';
import type { AnalysisContext } from '../context';
import { findLocation } from '../diagnostics/locations';
import { createAddressLookup } from '../rendering/file-view';
import type { GapSubject } from '../rendering/gap-notices';
import { findDeployer, isNamedBy, isReadByRender, listDeclarationsAround } from '../rendering/named-files';
import type { Location, NotCounted } from '../results';
import { findManifest } from '../workspace/workspace';
import type { PlacedSize } from './written-size-changes';

interface GapInContext extends GapSubject {
  readonly context: AnalysisContext;
}

/** A gap as it is on one side of a comparison: in the baseline or in the workspace. */
export interface GapVersion extends GapInContext {
  readonly gap: NotCounted;
}

/** Returns the custom resource or deployer (a HelmRelease, say), then the ConfigMaps and Secrets with its values. */
export function listDocuments(version: GapInContext): Manifest[] {
  const { context, uncounted, document } = version;
  const deployer = uncounted?.deployment?.by;
  const mainDocument = (document ??
    (deployer && createAddressLookup(context.workspace)(deployer.address)?.document)) as Manifest | undefined;
  if (!mainDocument) return [];
  const stores = listStoreReferences(version).flatMap(({ name }) => {
    const isStore = (object: Declaration): boolean => object.role === 'store' && object.name === name;
    const nearbyStores = listDeclarationsAround(context, mainDocument).filter(isStore);
    return nearbyStores.length > 0 ? nearbyStores : context.workspace.declared.values().flat().filter(isStore);
  });
  return [mainDocument, ...stores.flatMap(({ manifest }) => manifest ?? [])];
}

/** Returns the texts that define the target, apart from its files. */
export function listDefinitions(version: GapVersion): string[] {
  const { summary, namedPaths = [] } = version.uncounted?.deployment ?? {};
  if (!summary) return listDocuments(version).map(({ text }) => text.trim());
  return [[summary.source, ...namedPaths].join('\n'), ...listSummarizedValues(summary).map(({ text }) => text)];
}

/** Whether a file is among the values, templates or resources of the target. */
export function readsFile({ context, gap, uncounted, document }: GapVersion, path: string): boolean {
  if (!uncounted) return !document && gap.location.file === path;
  const { renderable, deployment } = uncounted;
  if (renderable) return isReadByRender(context, renderable, path);
  if (deployment?.summary?.evaluatedFiles.includes(path)) return false;
  // The paths that a pinned deployer names are those of its revision. Only its values may be in the working tree.
  if (deployment?.pins?.length && gap.cause === 'unfetched')
    return deployment.unfetchedValues?.values.some((source) => 'file' in source && source.file === path) ?? false;
  return isNamedBy(context, uncounted, path) || (gap.cause === 'syntax' && deployment?.home === path);
}

/** Returns the requests, limits and replica counts that are written in the documents of `listDocuments`. */
export function listDocumentSizes(version: GapVersion): PlacedSize[] {
  const { context, gap } = version;
  const summary = version.uncounted?.deployment?.summary;
  if (summary) return listSummarizedValues(summary).flatMap((values) => listInlineSizes(version, values));
  const documents = listDocuments(version);
  const deployerSizes = findSizes('', documents[0]?.text ?? '').flatMap(({ sizes }) => sizes);
  // An entry of a ConfigMap or a Secret counts as a size if the deployer's `targetPath` assigns it to a size field.
  const sizeKeys = listStoreReferences(version)
    .filter(({ targetPath }) => targetPath && findSizes('', `${JSON.stringify(targetPath)}: 1Gi`).length > 0)
    .map(({ key }) => key);
  const variables = new Set([...sizeKeys, ...deployerSizes.flatMap(listVariables)]);
  const locate = (document: Manifest, { start, end, path }: WrittenSize): Location => {
    const offset = document.render === undefined ? findManifest(context.workspace, document)?.offset : undefined;
    if (offset !== undefined) return locateInFile(context, document.file, { start: offset + start, end: offset + end });
    return (path && findLocation(context, { origin: { document, path } })) ?? gap.location;
  };
  return documents.flatMap((document, position) =>
    findSizes('', document.text, { variables })
      .flatMap(({ sizes }) => sizes)
      .map((size) => ({ holder: `object ${position}`, size, locate: () => locate(document, size) })),
  );
}

/** Returns a text that is equal for two versions of a target if they name the same chart, revision and folder. */
export function describeSource(version: GapVersion): string {
  const deployer = findVersionDeployer(version);
  const settings = listSettings(deployer?.text ?? '', 'template', () => false)
    .filter(({ keys }) => deployer?.tool.isSourceField(keys))
    .map(({ keys, value }) => `${keys.join('.')}=${value}`);
  // A pin may be written in another object, such as a Flux GitRepository.
  const missingPins = version.uncounted?.deployment?.pins?.filter(({ folder }) => folder === undefined) ?? [];
  return JSON.stringify([
    version.gap.remote,
    settings.sort(),
    missingPins,
    version.uncounted?.deployment?.summary?.source,
  ]);
}

/** A parameter is written as a map with its name as the only key. */
function listSummarizedValues({ values, parameters }: GapSummary): (InlineValues & { isParameter?: boolean })[] {
  const toText = ({ name, value }: Parameter): string => `${JSON.stringify(name)}: ${JSON.stringify(value)}`;
  return [...values, ...parameters.map((parameter) => ({ ...parameter, text: toText(parameter), isParameter: true }))];
}

function listInlineSizes({ context, gap }: GapVersion, values: InlineValues & { isParameter?: boolean }): PlacedSize[] {
  const { text, address, sourceMap, isParameter } = values;
  const locate = ({ path = [] }: WrittenSize): Location => {
    const resolveAddress = createAddressLookup(context.workspace);
    const map = new ResolvedSourceMap(sourceMap ?? EMPTY_SOURCE_MAP, resolveAddress);
    const field = isParameter ? [] : path;
    const origin = map.listSuppliers(field).find(findNode) ?? map.findPlace(address && resolveAddress(address), field);
    return (origin && findLocation(context, { origin })) ?? gap.location;
  };
  const sizes = findSizes('', text).flatMap((document) => document.sizes);
  return sizes.map((size) => ({ holder: 'values', size, locate: () => locate(size) }));
}

function listStoreReferences(version: GapInContext): StoreReference[] {
  const deployer = findVersionDeployer(version);
  return deployer?.tool.listStoreReferences?.(deployer) ?? [];
}

function findVersionDeployer({ context, uncounted }: GapInContext): Declaration | undefined {
  return uncounted?.deployment && findDeployer(context, uncounted.deployment);
}
