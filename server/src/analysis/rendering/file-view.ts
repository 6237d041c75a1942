import { getOrCreate } from '../../base/collections';
import type { AddressLookup } from '../../render/address';
import type { FileView, Renderable } from '../../render/renderer';
import { isPinnedPath } from '../../targets/pins';
import type { AnalysisContext } from '../context';
import { getVerbatimText, isUnsaved, type Inputs } from '../inputs';
import { findSource, listPathsBelow, type Workspace } from '../workspace/workspace';

/** Returns the files as a renderer sees them, with the text of open documents in place of the text on disk. */
export function getFileView(context: AnalysisContext): FileView {
  return context.once(createView, undefined);
}

export function createAddressLookup(workspace: Workspace): AddressLookup {
  return ({ index, path, ...name }) => {
    const document = findSource(workspace, name)?.source.manifests[index]?.manifest;
    return document && { document, path };
  };
}

/** The files on disk, with lookup tables. Typing does not change this value, so the tables last until a save. */
export interface SavedFiles {
  readonly view: Pick<FileView, 'getText' | 'listFiles'>;
  readonly inputPaths: WeakMap<Renderable, readonly string[]>;
}

export function getSavedFiles({ workspace: { inputs }, services: { memo } }: AnalysisContext): SavedFiles {
  return memo.get(inputs.disk, indexSaved, { disk: inputs.disk, digests: inputs.digests });
}

function indexSaved({ disk, digests }: Pick<Inputs, 'disk' | 'digests'>): SavedFiles {
  const listings = new Map<string, string[]>();
  const view: SavedFiles['view'] = {
    getText: (path) => {
      const content = disk.get(path);
      return typeof content === 'string' ? content : getVerbatimText({ digests }, path);
    },
    listFiles: (folder) =>
      getOrCreate(listings, folder, () =>
        [...new Set([...listPathsBelow(disk, folder), ...listPathsBelow(digests, folder)])].sort(),
      ),
  };
  return { view, inputPaths: new WeakMap() };
}

function createView(context: AnalysisContext): FileView {
  const { inputs, files } = context.workspace;
  const { getText, listFiles } = getSavedFiles(context).view;
  return {
    memo: context.services.memo,
    getFile: (path) => files.get(path)?.source,
    getText: (path) => inputs.buffers.get(path)?.text ?? getText(path),
    exists: (path) => (inputs.disk.get(path) ?? inputs.digests.get(path) ?? inputs.buffers.get(path)) !== undefined,
    needsStaging: (path) => inputs.isBaseline || isPinnedPath(path) || isUnsaved(inputs, path),
    listFiles,
  };
}
