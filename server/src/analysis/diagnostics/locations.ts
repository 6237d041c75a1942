import { getOrCreate } from '../../base/collections';
import type { Origin } from '../../kubernetes/objects/origin';
import { locate } from '../../manifest/locate';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import type { Place } from '../../rules/rule';
import type { Range } from '../../syntax/lines';
import type { Span } from '../../syntax/tree';
import type { Workspace } from '../workspace/workspace';

export interface Location {
  readonly file: string;
  readonly range: Range;
}

/** A place in a file that the user can edit. */
export interface Site {
  readonly source: SourceFile;
  readonly manifest: Manifest;
  readonly origin: Origin;
  /** From the start of the file. */
  readonly span: Span;
  /** False when it only stands for a rendered field whose source was not found. */
  readonly exact: boolean;
}

/** Findings outlive an edit to another document of their file, and so do their places in their own. */
const spans = new WeakMap<Place, Span>();

/** Turns an origin into a range, by way of its source if it was rendered. */
export function siteOf({ placements, renders }: Workspace, place: Place): Site | undefined {
  const { document, path } = place.origin;
  const render = renders.at(document.file);
  const output = render && placements.placeOf(document);
  const traced = render
    ? output && renders.tracerOf(render)(output.manifest, path)
    : { origin: place.origin, exact: true };
  const source = traced && placements.sourceAt(traced.origin.document.file);
  const placed = traced && source?.placeOf(traced.origin.document);
  if (!source || !placed) return undefined;
  const { manifest, offset } = placed;
  const { origin, exact } = traced;
  const { start, end } = render
    ? locate(manifest, origin.path, exact && place.onKey)
    : (place.span ?? getOrCreate(spans, place, () => locate(manifest, path, place.onKey)));
  return { source, manifest, origin, exact, span: { start: start + offset, end: end + offset } };
}

export function locationOf(workspace: Workspace, place: Place): Location | undefined {
  const site = siteOf(workspace, place);
  return site && { file: site.source.path, range: site.source.lines.rangeOf(site.span) };
}
