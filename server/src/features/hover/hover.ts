import type { Engine } from '../../analysis/engine';
import { childOf } from '../../kubernetes/objects/origin';
import type { Position, Range } from '../../syntax/lines';
import type { Span } from '../../syntax/tree';
import { containerUnder, cursorAt, objectUnder, touched, type Cursor } from '../cursor';
import type { Block } from '../markup';
import { viewsOf } from '../views';
import { describeHelmReference } from './helm';
import { describePolicy, describeQuotaLine } from './policy';
import { describeValue } from './value';
import { describeAcrossTargets, describeWorkload, valueAcrossTargets } from './workload';

export interface Described {
  readonly span: Span;
  readonly blocks: readonly Block[];
}

export function hover(
  engine: Engine,
  path: string,
  position: Position,
): { range: Range; blocks: readonly Block[] } | undefined {
  const cursor = cursorAt(engine, path, position);
  const found =
    cursor && (describeHelmReference(engine, cursor) ?? onValue(engine, cursor) ?? onObject(engine, cursor));
  return found?.blocks.length ? { range: cursor?.rangeOf(found.span) as Range, blocks: found.blocks } : undefined;
}

function onValue(engine: Engine, cursor: Cursor): Described | undefined {
  const { manifest } = cursor;
  for (const value of manifest.values) {
    const span = touched(cursor, value.amount.origin);
    if (!span) continue;
    const object = objectUnder(cursor);
    const usage = object?.type === 'quota' ? describeQuotaLine(engine, manifest, object, value.key) : [];
    const elsewhere =
      object?.type === 'workload' ? valueAcrossTargets(engine, viewsOf(engine, manifest, object), object, value) : [];
    return { span, blocks: [...describeValue(value, usage), ...elsewhere] };
  }
  return undefined;
}

function onObject(engine: Engine, cursor: Cursor): Described | undefined {
  const object = objectUnder(cursor);
  if (!object) return undefined;
  const inContainer = containerUnder(cursor, object);
  const podLevel = object.type === 'workload' ? object.pod?.resources?.origin : undefined;
  const span =
    inContainer?.span ?? touched(cursor, childOf(object.origin, 'kind')) ?? (podLevel && touched(cursor, podLevel));
  if (!span) return undefined;
  const { principal, rendered } = viewsOf(engine, cursor.manifest, object);
  if (object.type === 'limit-range' || object.type === 'quota')
    return { span, blocks: principal ? describePolicy(principal) : [] };
  if (object.type !== 'workload') return undefined;
  const name = inContainer?.container.name;
  const across = rendered.length > 1 ? describeAcrossTargets(engine, rendered, name) : [];
  return { span, blocks: [...across, ...(principal ? describeWorkload(engine, principal, name) : [])] };
}
