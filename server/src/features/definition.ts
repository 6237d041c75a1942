import type { Analysis } from '../analysis/analysis';
import type { Location } from '../analysis/results';
import { uniqueBy } from '../base/collections';
import type { Task } from '../base/task';
import { SIDES } from '../kubernetes/objects/amount';
import type { Origin } from '../kubernetes/objects/origin';
import type { Position } from '../syntax/lines';
import { createCursor } from './cursor';
import { findFocus, type Focus } from './focus';
import { findValueReference } from './hover/template-values';
import { findContainer, type Outcome } from './outcomes';

/** Leads from a template to its values, and from a quantity or a replica count to the field that sets it last. */
export function* findDefinitions(analysis: Analysis, path: string, position: Position): Task<Location[]> {
  const cursor = createCursor(analysis, path, position);
  if (!cursor) return [];
  const reference = findValueReference(analysis, cursor);
  if (reference) return reference.definitions.flatMap(({ origin }) => analysis.locate({ origin, onKey: true }) ?? []);
  const focus = yield* findFocus(analysis, cursor);
  const origins = focus?.outcomes.flatMap((outcome) => listFinalFields(outcome, focus)) ?? [];
  const setters = uniqueBy(
    origins.flatMap((origin) => analysis.locateSetter(origin) ?? []),
    ({ file, range }) => `${file}\n${range.start.line}`,
  );
  const elsewhere = setters.filter(({ file, range }) => file !== path || !focus?.containsLine(range.start.line));
  return elsewhere.length > 0 ? elsewhere : setters;
}

/** Lists the fields that decide the final values at the cursor, for one workload or container in one environment. */
function listFinalFields(outcome: Outcome, { about, quantity }: Focus): Origin[] {
  const { count } = outcome.subject.prediction;
  if (about === 'count') return count?.written ? [count.origin] : [];
  const block = findContainer(outcome)?.resources;
  if (!block) return [];
  const amounts = quantity
    ? [block[quantity.side].get(quantity.resource)]
    : SIDES.flatMap((side) => [...block[side].values()]);
  return amounts.flatMap((amount) => amount?.origin ?? []);
}
