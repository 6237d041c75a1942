import { relativeTo } from '../../base/paths';
import type { Origin } from '../../kubernetes/objects/origin';
import { locate } from '../../manifest/locate';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import { findEditablePin } from '../../render/chained-trace';
import { isFetchedPath } from '../../render/remotes';
import type { Trace } from '../../render/trace';
import type { FindingPlace } from '../../rules/rule';
import { getNode, type Span } from '../../syntax/tree';
import { splitPinnedPath } from '../../targets/pins';
import type { AnalysisContext } from '../context';
import { createAddressLookup } from '../rendering/file-view';
import { getTracer } from '../rendering/tracing';
import type { Location } from '../results';

/** A place in a file that the user can edit. */
export interface SourceLocation {
  readonly source: SourceFile;
  readonly manifest: Manifest;
  readonly origin: Origin;
  /** The offsets from the start of the file. */
  readonly span: Span;
  /** False if the location only represents a rendered field whose source was not found. */
  readonly exact: boolean;
  /** If the location is a pin, the place in the pinned revision that it represents. */
  readonly pinned?: Origin | undefined;
  /** The rank of the file, which is lower if the file is more specific to the environment. */
  readonly layer: number;
}

/** Finds an origin in the user's files, tracing it to its source if it is in rendered output. */
export function findSourceLocation(context: AnalysisContext, place: FindingPlace): SourceLocation | undefined {
  const traced = traceOrigin(context, place);
  const source = traced && context.workspace.files.get(traced.origin.document.file)?.source;
  const placed = traced && source?.findManifest(traced.origin.document);
  if (!source || !placed) return undefined;
  const { manifest, offset } = placed;
  const { origin, exact, layer, pinned } = traced;
  // A finding's own span applies only if tracing has not moved the finding to another place.
  const { start, end } =
    (origin === place.origin ? place.span : undefined) ?? locate(manifest, origin.path, exact ? place : {});
  return { source, manifest, origin, exact, layer, pinned, span: { start: start + offset, end: end + offset } };
}

/** Finds the field that sets a value in the user's files. Returns undefined if that is not certain. */
export function findSetter(context: AnalysisContext, origin: Origin): SourceLocation | undefined {
  const found = findSourceLocation(context, { origin });
  return found?.exact && getNode(found.manifest.root, found.origin.path) ? found : undefined;
}

export function findLocation(context: AnalysisContext, place: FindingPlace): Location | undefined {
  const found = findSourceLocation(context, place);
  return found && toFileLocation(found);
}

export function toFileLocation({ source, span }: SourceLocation): Location {
  return { file: source.path, range: source.lines.toRange(span) };
}

/** Returns a text such as "web/values.yaml:3" for a location that represents a place in a pinned revision. */
export function describePinnedPlace({ workspace }: AnalysisContext, { pinned }: SourceLocation): string | undefined {
  const source = pinned && workspace.files.get(pinned.document.file)?.source;
  const placed = pinned && source?.findManifest(pinned.document);
  const folder = source && splitPinnedPath(source.path)?.folder;
  if (!placed || folder === undefined || !source) return undefined;
  const { line } = source.lines.positionAt(placed.offset + locate(placed.manifest, pinned.path).start);
  return `${relativeTo(folder, source.path)}:${line + 1}`;
}

/** Returns the field of the pin from which a file is applied, in one of its deployments or else in the first. */
export function findPin(
  { workspace }: AnalysisContext,
  file: string,
  deployment = workspace.layout.getPlacements(file)[0],
): Origin | undefined {
  const isFetched = (path: string): boolean => isFetchedPath(workspace.inputs.cache, path);
  return findEditablePin(deployment, file, { isFetched, resolveAddress: createAddressLookup(workspace) });
}

function traceOrigin(
  context: AnalysisContext,
  { origin, onKey }: FindingPlace,
): Pick<Trace, 'origin' | 'exact' | 'layer' | 'pinned'> | undefined {
  const { document, path } = origin;
  if (document.render === undefined) {
    // A file that is applied from a pinned commit is represented by its pin.
    const pin = isFetchedPath(context.workspace.inputs.cache, document.file) && findPin(context, document.file);
    const trace = pin && traceOrigin(context, { origin: pin });
    return trace
      ? { origin: trace.origin, exact: false, layer: Infinity, pinned: origin }
      : { origin, exact: true, layer: 0 };
  }
  const render = context.workspace.renders.get(document.render);
  const rendered = render?.output?.source.findManifest(document)?.manifest;
  const trace = rendered && getTracer(context, render)(rendered, path);
  return onKey ? (trace?.keyTrace ?? trace) : trace;
}
