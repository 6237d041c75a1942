import type { Origin } from '../../kubernetes/objects/origin';
import { locate } from '../../manifest/locate';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import type { Trace } from '../../render/trace';
import type { Place } from '../../rules/rule';
import type { Span } from '../../syntax/tree';
import type { AnalysisContext } from '../context';
import { tracerOf } from '../rendering/tracing';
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
  /** The rank of the file, which is lower if the file is more specific to the environment. */
  readonly layer: number;
}

/** Finds an origin in the user's files, tracing it to its source if it is in rendered output. */
export function sourceLocationOf(context: AnalysisContext, place: Place): SourceLocation | undefined {
  const traced = traceOrigin(context, place.origin);
  const source = traced && context.workspace.files.get(traced.origin.document.file)?.source;
  const placed = traced && source?.manifestOf(traced.origin.document);
  if (!source || !placed) return undefined;
  const { manifest, offset } = placed;
  const { origin, exact, layer } = traced;
  const { start, end } =
    (origin === place.origin ? place.span : undefined) ?? locate(manifest, origin.path, exact ? place : {});
  return { source, manifest, origin, exact, layer, span: { start: start + offset, end: end + offset } };
}

export function locationOf(context: AnalysisContext, place: Place): Location | undefined {
  const found = sourceLocationOf(context, place);
  return found && asLocation(found);
}

export function asLocation({ source, span }: SourceLocation): Location {
  return { file: source.path, range: source.lines.rangeOf(span) };
}

function traceOrigin(context: AnalysisContext, origin: Origin): Pick<Trace, 'origin' | 'exact' | 'layer'> | undefined {
  const { document, path } = origin;
  if (document.render === undefined) return { origin, exact: true, layer: 0 };
  const render = context.workspace.renders.get(document.render);
  const rendered = render?.output?.source.manifestOf(document)?.manifest;
  return rendered && tracerOf(context, render)(rendered, path);
}
