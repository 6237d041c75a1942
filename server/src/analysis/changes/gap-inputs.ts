// The inputs of a target that is not counted: its objects, its files, and the chart or revision that it names.
import type { Declaration, StoreReference } from '../../deploy/tool';
import type { Manifest } from '../../manifest/manifest';
import { listSettings } from '../../manifest/sizes/settings';
import { findSizes, listVariables, type WrittenSize } from '../../manifest/sizes/written-sizes';
import { locateInFile } from '../accounting/unclaimed';
import type { AnalysisContext } from '../context';
import { findLocation } from '../diagnostics/locations';
import { createAddressLookup } from '../rendering/file-view';
import type { GapSubject } from '../rendering/gap-notices';
import { findDeployer, isNamedBy, isReadByRender, listDeclarationsAround } from '../rendering/named-files';
import type { Location, NotCounted } from '../results';
import { findManifest } from '../workspace/workspace';
import type { PlacedSize } from './written-size-changes';

/** Something that is not counted, on one side of a comparison. */
export interface GapVersion extends GapSubject {
  readonly context: AnalysisContext;
  readonly gap: NotCounted;
}

/** Returns the deployer or the custom resource, followed by the ConfigMaps and Secrets that it takes values from. */
export function listDocuments(version: GapVersion): Manifest[] {
  const { context, uncounted, document } = version;
  const by = uncounted?.deployment?.by;
  const first = (document ?? (by && createAddressLookup(context.workspace)(by.address)?.document)) as
    Manifest | undefined;
  if (!first) return [];
  const stores = listStoreReferences(version).flatMap(({ name }) => {
    const isStore = (object: Declaration): boolean => object.role === 'store' && object.name === name;
    const beside = listDeclarationsAround(context, first).filter(isStore);
    return beside.length > 0 ? beside : context.workspace.declared.values().flat().filter(isStore);
  });
  return [first, ...stores.flatMap(({ manifest }) => manifest ?? [])];
}

/** Whether a file is among the values, templates or resources of the target. */
export function readsFile({ context, gap, uncounted, document }: GapVersion, path: string): boolean {
  if (!uncounted) return !document && gap.location.file === path;
  const { renderable, deployment } = uncounted;
  if (renderable) return isReadByRender(context, renderable, path);
  return isNamedBy(context, uncounted, path) || (gap.cause === 'syntax' && deployment?.home === path);
}

/** Returns the sizes that are written in the documents of `listDocuments`. */
export function listDocumentSizes(version: GapVersion): PlacedSize[] {
  const { context, gap } = version;
  const documents = listDocuments(version);
  const deployerSizes = findSizes('', documents[0]?.text ?? '').flatMap(({ sizes }) => sizes);
  // An entry of a ConfigMap or a Secret is a size if the deployer puts it into one.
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
  return JSON.stringify([version.gap.remote, settings.sort()]);
}

function listStoreReferences(version: GapVersion): StoreReference[] {
  const deployer = findVersionDeployer(version);
  return deployer?.tool.listStoreReferences?.(deployer) ?? [];
}

function findVersionDeployer({ context, uncounted }: GapVersion): Declaration | undefined {
  return uncounted?.deployment && findDeployer(context, uncounted.deployment);
}
