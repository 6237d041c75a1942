import type { Location } from '../analysis/diagnostics/locations';
import type { Engine } from '../analysis/engine';
import { groupBy } from '../base/collections';
import { scaled } from '../kubernetes/objects/amount';
import type { ResourceQuota, Workload } from '../kubernetes/objects/objects';
import { childOf, type Origin } from '../kubernetes/objects/origin';
import { chargeKey } from '../kubernetes/quota/keys';
import { locate } from '../manifest/locate';
import type { Manifest } from '../manifest/manifest';
import type { Position, Range } from '../syntax/lines';
import { entriesAlong, nodeAt } from '../syntax/tree';
import type { Member } from '../targets/target-object';
import { describeTotals, percentOf } from './figures';
import { injectedInto } from './injected';
import { printable } from './markup';
import { describeUse, scopeOfUse, usesOfWritten } from './quota-usage';
import { viewsOf } from './views';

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
      .map(({ after, parts }) => ({ at: endOfField(manifest, after) + offset, parts }))
      .filter(({ at }) => from <= at && at <= to)
      .map(({ at, parts }) => ({
        position: source.lines.positionAt(at),
        parts: parts.map((part) => ({ ...part, text: printable(part.text.slice(0, LONGEST_PART)) })),
      })),
  );
}

/** After a value, or after the colon of a key. */
function endOfField(manifest: Manifest, { path }: Origin): number {
  const { end } = locate(manifest, path);
  return manifest.text[end] === ':' ? end + 1 : end;
}

function onWorkload(engine: Engine, manifest: Manifest, object: Workload): FieldHint[] {
  const { principal, rendered } = viewsOf(engine, manifest, object);
  const [shared, ...differing] = new Set(rendered.map((member) => summaryOf(engine, member)));
  const text = (differing.length === 0 ? shared : undefined) ?? (principal && summaryOf(engine, principal));
  const hints: FieldHint[] = text ? [{ after: childOf(object.origin, 'kind'), parts: [{ text }] }] : [];
  for (const container of object.pod?.containers ?? []) {
    const injected = principal ? injectedInto(engine, principal, container.name) : [];
    for (const [side, values] of groupBy(injected, (one) => one.side)) {
      const parts = values.flatMap(({ resource, text: value, location }, index): HintPart[] => [
        { text: index === 0 ? `default ${side}: ` : ', ' },
        { text: `${resource} ${value}`, location },
      ]);
      // VS Code shows 43 characters of hints on a line, so each side gets its own where it can.
      const places = [
        childOf(container.resources.origin, side),
        ...(side === 'limits' ? [container.resources.origin, childOf(container.origin, 'image')] : []),
      ];
      const isOwnText = ({ path }: Origin): boolean => {
        const entries = entriesAlong(manifest.root, path);
        return entries.length === path.length && entries.every(({ alias, merged }) => !alias && !merged);
      };
      hints.push({ after: places.find(isOwnText) ?? container.origin, parts });
    }
  }
  return hints;
}

function summaryOf({ forecast }: Engine, member: Member): string | undefined {
  const { admission, replicas } = forecast.predictionOf(member);
  if (!admission) return undefined;
  const pods = replicas !== undefined && replicas > 1 ? replicas : 1;
  const totals = describeTotals(scaled(admission.requests, pods)).replace(/(\d[A-Za-z]+) memory/, '$1');
  const qosClass = `${admission.qos.class ?? 'QoS unknown'}${member.target.kind === 'listed' ? ' before overlays' : ''}`;
  if (totals === 'nothing') return qosClass;
  return `${qosClass} · ${pods > 1 ? `${pods} pods: ` : replicas === 1 ? '' : 'each pod: '}${totals}`;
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
