import type { Analysis } from '../analysis/analysis';
import type { Location } from '../analysis/results';
import { groupBy } from '../base/collections';
import { flatMapTask, type Task } from '../base/task';
import type { Subject } from '../capacity/predictions';
import { scaled } from '../kubernetes/objects/amount';
import type { PodSet, ResourceQuota, Workload } from '../kubernetes/objects/objects';
import { childOf, type Origin } from '../kubernetes/objects/origin';
import type { Quantity } from '../kubernetes/quantity';
import { chargeKey } from '../kubernetes/quota/keys';
import { display } from '../kubernetes/units';
import { locate } from '../manifest/locate';
import type { Manifest } from '../manifest/manifest';
import type { Position, Range } from '../syntax/lines';
import { entriesAlong, nodeAt } from '../syntax/tree';
import { amountsIn, describeUse, inWhichTarget, percentOf } from './figures';
import { injectedInto } from './injected';
import { printable } from './markup';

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

export function* hintsIn(analysis: Analysis, path: string, range: Range): Task<Hint[]> {
  const source = analysis.fileAt(path);
  if (!source) return [];
  const [from, to] = [source.lines.offsetAt(range.start), source.lines.offsetAt(range.end)];
  const visible = source.manifests.filter(
    ({ manifest, offset }) => offset <= to && offset + manifest.text.length >= from,
  );
  return yield* flatMapTask(visible, function* ({ manifest, offset }) {
    const hints = yield* flatMapTask([...manifest.objects, ...manifest.parts], function* (object) {
      yield;
      if (object.type === 'quota') return yield* onQuota(analysis, manifest, object);
      return object.type === 'workload'
        ? object.podSets.flatMap((podSet) => onPodSet(analysis, manifest, object, podSet))
        : [];
    });
    return hints
      .map(({ after, parts }) => ({ at: endOfField(manifest, after) + offset, parts }))
      .filter(({ at }) => from <= at && at <= to)
      .map(({ at, parts }) => ({
        position: source.lines.positionAt(at),
        parts: parts.map((part) => ({ ...part, text: printable(part.text.slice(0, LONGEST_PART)) })),
      }));
  });
}

/** After a value, or after the colon of a key. */
function endOfField(manifest: Manifest, { path }: Origin): number {
  const { end } = locate(manifest, path);
  return manifest.text[end] === ':' ? end + 1 : end;
}

function onPodSet(analysis: Analysis, manifest: Manifest, object: Workload, podSet: PodSet): FieldHint[] {
  const { principal, rendered } = analysis.viewsOf(object, podSet);
  const [shared, ...differing] = new Set(rendered.map(summaryOf));
  const text = (differing.length === 0 ? shared : undefined) ?? (principal && summaryOf(principal));
  const after = object.podSets.length > 1 ? podSet.origin : childOf(object.origin, 'kind');
  const hints: FieldHint[] = text ? [{ after, parts: [{ text }] }] : [];
  for (const container of podSet.spec?.containers ?? []) {
    const injected = principal ? injectedInto(analysis, principal, container.name) : [];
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

function summaryOf({ prediction: { admission, replicas }, targetObject }: Subject): string | undefined {
  if (!admission) return undefined;
  const pods = replicas !== undefined && replicas > 1 ? replicas : 1;
  // A hint is short, and a unit such as Mi says that it is memory.
  const amounts = amountsIn(scaled(admission.requests, pods)).map(({ resource, total, text }) =>
    resource === 'memory' && hasSuffix(total) ? text : `${text} ${resource}`,
  );
  const qosClass = `${admission.qos.class ?? 'QoS unknown'}${targetObject.binding.target.kind === 'listed' ? ' before overlays' : ''}`;
  if (amounts.length === 0) return qosClass;
  return `${qosClass} · ${pods > 1 ? `${pods} pods: ` : replicas === 1 ? '' : 'each pod: '}${amounts.join(', ')}`;
}

function hasSuffix(memory: Quantity): boolean {
  return Number.isNaN(Number(display('memory', memory.nanos)));
}

function* onQuota(analysis: Analysis, manifest: Manifest, quota: ResourceQuota): Task<FieldHint[]> {
  const uses = yield* analysis.usesOf(quota);
  return [...quota.hard].flatMap(([key, { origin }]) => {
    const lines = uses.flatMap((use) => {
      const hard = use.quota.object.hard.get(key);
      const used = use.totals.total(key);
      return hard
        ? [
            {
              text:
                describeUse(key, used, hard, analysis.isComplete(use.target, use.quota)) + inWhichTarget(use.target),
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
