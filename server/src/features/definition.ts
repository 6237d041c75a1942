import type { Analysis } from '../analysis/analysis';
import type { Location } from '../analysis/results';
import type { Position } from '../syntax/lines';
import { containerUnder, cursorAt, objectUnder, viewsUnder } from './cursor';
import { referenceUnder } from './hover/helm';
import { injectedInto } from './injected';

/** From a container to the defaults that it is given, and from a template to its values. */
export function definitionsAt(analysis: Analysis, path: string, position: Position): Location[] {
  const cursor = cursorAt(analysis, path, position);
  if (!cursor) return [];
  const reference = referenceUnder(analysis, cursor);
  if (reference)
    return reference.definitions.flatMap(({ origin }) => analysis.locationOf({ origin, onKey: true }) ?? []);
  const object = objectUnder(cursor);
  const container = object && containerUnder(cursor, object)?.container;
  const subject = container && viewsUnder(analysis, cursor, object).principal;
  const locations = subject
    ? injectedInto(analysis, subject, container.name).flatMap(({ location }) => location ?? [])
    : [];
  return [...new Map(locations.map((location) => [JSON.stringify(location), location])).values()];
}
