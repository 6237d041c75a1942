import { getOrCreate } from '../../base/collections';
import type { AddressLookup } from '../../render/address';
import type { FileView } from '../../render/renderer';
import type { AnalysisContext } from '../context';
import { isUnsaved, verbatimTextOf } from '../inputs';
import { pathsBelow } from '../workspace/listing';
import { sourceAround, type Workspace } from '../workspace/workspace';

export function fileViewOf(context: AnalysisContext): FileView {
  return context.once(createView, undefined);
}

export function addressLookupIn(workspace: Workspace): AddressLookup {
  return ({ index, path, ...name }) => {
    const document = sourceAround(workspace, name)?.source.manifests[index]?.manifest;
    return document && { document, path };
  };
}

function createView({ workspace: { inputs, files } }: AnalysisContext): FileView {
  const listings = new Map<string, string[]>();
  return {
    fileAt: (path) => files.get(path)?.source,
    textOf: (path) => {
      const content = inputs.buffers.get(path)?.text ?? inputs.disk.get(path);
      return typeof content === 'string' ? content : verbatimTextOf(inputs, path);
    },
    exists: (path) => (inputs.disk.get(path) ?? inputs.digests.get(path) ?? inputs.buffers.get(path)) !== undefined,
    isUnsaved: (path) => isUnsaved(inputs, path),
    filesIn: (folder) =>
      getOrCreate(listings, folder, () =>
        [...new Set([...pathsBelow(inputs.disk, folder), ...pathsBelow(inputs.digests, folder)])].sort(),
      ),
  };
}
