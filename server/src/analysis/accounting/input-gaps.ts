// Finds the gap (the reason why a render or a deployer is not counted) that a file or a document is an input of.
import { groupBy } from '../../base/collections';
import type { Manifest } from '../../manifest/manifest';
import type { Gap } from '../../render/gap';
import { listConfiguringDocuments, type Renderable } from '../../render/renderer';
import { listDocuments } from '../changes/gap-inputs';
import type { AnalysisContext } from '../context';
import { createAddressLookup } from '../rendering/file-view';
import { isNamedBy, isReadByRender } from '../rendering/named-files';
import { getUncounted, type Uncounted } from '../rendering/not-counted';

/** Returns a gap of the deployer in a document, or of one that takes values from it. The document may be rendered. */
export function findDocumentGap(context: AnalysisContext, document: Manifest): Gap | undefined {
  return context.once(indexByDocument, undefined).get(document);
}

/** Returns a gap of a render that reads a file, or else of a deployer that may name it. */
export function findFileGap(context: AnalysisContext, path: string): Gap | undefined {
  return context.once(searchGaps, path)?.gap;
}

function searchGaps(context: AnalysisContext, path: string): Uncounted | undefined {
  const { layout, renders } = context.workspace;
  const byRenderable = context.once(indexByRenderable, undefined);
  const readers = layout.listRendersWithInput(path).filter((reader) => isReadByRender(context, reader, path));
  const [ofReader] = readers.flatMap((reader) => byRenderable.get(reader) ?? []);
  // A failed render may have produced a deployer for nearly any file, which explains only a file that nothing else reads.
  const isRead = readers.some(({ id }) => renders.get(id)?.isActive);
  const others = isRead ? (byRenderable.get(undefined) ?? []) : getUncounted(context);
  return ofReader ?? others.find((uncounted) => isNamedBy(context, uncounted, path));
}

function indexByRenderable(context: AnalysisContext): Map<Renderable | undefined, Uncounted[]> {
  return groupBy(getUncounted(context), ({ renderable }) => renderable);
}

function indexByDocument(context: AnalysisContext): Map<unknown, Gap> {
  const resolve = createAddressLookup(context.workspace);
  return new Map(
    getUncounted(context).flatMap((uncounted) => {
      const { renderable, deployment, gap } = uncounted;
      const addresses = renderable ? listConfiguringDocuments(renderable) : (deployment?.takesFrom ?? []);
      const documents = [...listDocuments({ context, uncounted }), ...addresses.map((at) => resolve(at)?.document)];
      return documents.map((document) => [document, gap] as const);
    }),
  );
}
