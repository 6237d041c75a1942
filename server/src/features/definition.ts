import { locationOf, type Location } from '../analysis/diagnostics/locations';
import type { Engine } from '../analysis/engine';
import type { Position } from '../syntax/lines';
import { containerUnder, cursorAt, objectUnder } from './cursor';
import { definitionsOfReference } from './hover/helm';
import { injectedInto } from './injected';
import { viewsOf } from './views';

/** From a container to the defaults that it is given, and from a template to its values. */
export function definitionsAt(engine: Engine, path: string, position: Position): Location[] {
  const cursor = cursorAt(engine, path, position);
  if (!cursor) return [];
  const reference = definitionsOfReference(engine, cursor);
  if (reference)
    return reference.definitions.flatMap(({ origin }) => locationOf(engine.workspace, { origin, onKey: true }) ?? []);
  const object = objectUnder(cursor);
  const container = object && containerUnder(cursor, object)?.container;
  const member = container && viewsOf(engine, cursor.manifest, object).principal;
  const locations = member
    ? injectedInto(engine, member, container.name).flatMap(({ location }) => location ?? [])
    : [];
  return [...new Map(locations.map((location) => [JSON.stringify(location), location])).values()];
}
