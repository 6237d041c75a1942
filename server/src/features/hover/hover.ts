import type { Analysis } from '../../analysis/analysis';
import type { Task } from '../../base/task';
import { podSetsOf } from '../../kubernetes/objects/objects';
import { childOf } from '../../kubernetes/objects/origin';
import type { Position, Range } from '../../syntax/lines';
import { containerUnder, cursorAt, objectUnder, touched, viewsUnder, type Cursor } from '../cursor';
import type { Block } from '../markup';
import type { Described } from './described';
import { describeHelmReference } from './helm';
import { describePolicy, describeQuotaLine } from './policy';
import { describeValue } from './value';
import { describeAcrossTargets, describeWorkload, valueAcrossTargets } from './workload';

export function* hover(
  analysis: Analysis,
  path: string,
  position: Position,
): Task<{ range: Range; blocks: readonly Block[] } | undefined> {
  const cursor = cursorAt(analysis, path, position);
  if (!cursor) return undefined;
  const found =
    describeHelmReference(analysis, cursor) ?? (yield* onValue(analysis, cursor)) ?? onObject(analysis, cursor);
  return found?.blocks.length ? { range: cursor.rangeOf(found.span), blocks: found.blocks } : undefined;
}

function* onValue(analysis: Analysis, cursor: Cursor): Task<Described | undefined> {
  for (const value of cursor.manifest.values) {
    const span = touched(cursor, value.amount.origin);
    if (!span) continue;
    const object = objectUnder(cursor);
    const usage =
      object?.type === 'quota' ? describeQuotaLine(analysis, yield* analysis.usesOf(object), value.key) : [];
    const elsewhere =
      object?.type === 'workload'
        ? valueAcrossTargets(analysis, viewsUnder(analysis, cursor, object), object, value)
        : [];
    return { span, blocks: [...describeValue(value, usage), ...elsewhere] };
  }
  return undefined;
}

function onObject(analysis: Analysis, cursor: Cursor): Described | undefined {
  const object = objectUnder(cursor);
  if (!object) return undefined;
  const inContainer = containerUnder(cursor, object);
  const [podLevel] = podSetsOf(object).flatMap(
    ({ spec }) => (spec?.resources && touched(cursor, spec.resources.origin)) ?? [],
  );
  const span = inContainer?.span ?? touched(cursor, childOf(object.origin, 'kind')) ?? podLevel;
  if (!span) return undefined;
  const { principal, rendered } = viewsUnder(analysis, cursor, object);
  if (object.type === 'limit-range' || object.type === 'quota')
    return { span, blocks: principal ? describePolicy(principal) : [] };
  if (object.type !== 'workload') return undefined;
  const name = inContainer?.container.name;
  const across = rendered.length > 1 ? describeAcrossTargets(rendered, name) : [];
  return { span, blocks: [...across, ...(principal ? describeWorkload(analysis, principal, name) : [])] };
}
