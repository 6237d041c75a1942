import type { Engine } from '../analysis/engine';
import type { Location } from '../analysis/locations';
import { scaled } from '../kubernetes/amount';
import type { ResourceQuota, Workload } from '../kubernetes/objects';
import { childOf, type Origin } from '../kubernetes/origin';
import { chargeKey } from '../kubernetes/quota-keys';
import { locate } from '../manifest/locate';
import type { Manifest } from '../manifest/manifest';
import type { Position, Range } from '../syntax/lines';
import { nodeAt } from '../syntax/tree';
import type { Member } from '../targets/member';
import { describeTotals, percentOf } from './figures';
import { injectedInto } from './injected';
import { printable } from './markup';
import { describeUse, scopeOfUse, usesOfWritten } from './quota-usage';
import { scopeOf, viewsOf } from './views';

export interface HintPart {
  readonly text: string;
  readonly location?: Location | undefined;
}

export interface Hint {
  readonly position: Position;
  readonly parts: readonly HintPart[];
}

interface FieldHint {
  readonly after: Origin;
  readonly parts: readonly HintPart[];
}

const LONGEST_PART = 120;

export function hintsIn(engine: Engine, path: string, range: Range): Hint[] {
  const source = engine.workspace.sourceAt(path);
  if (!source) return [];
  const [from, to] = [source.lines.offsetAt(range.start), source.lines.offsetAt(range.end)];
  const visible = source.manifests.filter(
    ({ manifest, offset }) => offset <= to && offset + manifest.text.length >= from,
  );
  return visible.flatMap(({ manifest, offset }) =>
    [...manifest.objects, ...manifest.parts]
      .flatMap((object) => {
        if (object.type === 'workload') return onWorkload(engine, manifest, object);
        return object.type === 'quota' ? onQuota(engine, manifest, object) : [];
      })
      .map(({ after, parts }) => ({ at: locate(manifest, after.path).end + offset, parts }))
      .filter(({ at }) => from <= at && at <= to)
      .map(({ at, parts }) => ({
        position: source.lines.positionAt(at),
        parts: parts.map((part) => ({ ...part, text: printable(part.text.slice(0, LONGEST_PART)) })),
      })),
  );
}

function onWorkload(engine: Engine, manifest: Manifest, object: Workload): FieldHint[] {
  const { principal, rendered } = viewsOf(engine, manifest, object);
  const summaries = new Set(rendered.map((member) => summaryOf(engine, member)));
  const scope = principal && scopeOf(principal);
  const own = principal && summaryOf(engine, principal);
  const text =
    rendered.length > 1 && summaries.size === 1 ? [...summaries][0] : own && (scope ? `${own} (${scope})` : own);
  const hints: FieldHint[] = text ? [{ after: childOf(object.origin, 'kind'), parts: [{ text }] }] : [];
  for (const container of object.pod?.containers ?? []) {
    const injected = principal ? injectedInto(engine, principal, container.name) : [];
    const parts = injected.flatMap(({ side, resource, text: value, location }, index): HintPart[] => [
      { text: injected[index - 1]?.side === side ? ', ' : `${index === 0 ? 'default' : ';'} ${side} ` },
      { text: `${value} ${resource}`, location },
    ]);
    if (parts.length > 0) hints.push({ after: container.origin, parts });
  }
  return hints;
}

function summaryOf({ forecast }: Engine, member: Member): string | undefined {
  const { admission, replicas } = forecast.predictionOf(member);
  if (!admission) return undefined;
  const pods = replicas !== undefined && replicas > 1 ? replicas : 1;
  const totals = describeTotals(scaled(admission.requests, pods));
  const isEach = replicas === undefined || replicas === 0;
  return `${admission.qos.class ?? 'QoS unknown'} · ${pods > 1 ? `${pods} pods request` : isEach ? 'each pod requests' : 'requests'} ${totals}`;
}

function onQuota(engine: Engine, manifest: Manifest, quota: ResourceQuota): FieldHint[] {
  const uses = usesOfWritten(engine, manifest, quota);
  return [...quota.hard].flatMap(([key, { origin }]) => {
    const lines = uses.flatMap((use) => {
      const hard = use.quota.object.hard.get(key);
      const used = use.ledger.total(key);
      return hard
        ? [
            {
              text: describeUse(key, used, hard) + scopeOfUse(use),
              full: percentOf(used.nanos, hard.quantity?.nanos ?? 0n),
            },
          ]
        : [];
    });
    const [fullest] = lines.sort((left, right) => right.full - left.full);
    return fullest && chargeKey(key) && nodeAt(manifest.root, origin.path)
      ? [{ after: origin, parts: [{ text: fullest.text }] }]
      : [];
  });
}
