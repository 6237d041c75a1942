// "uses 200m", beside each request.
import type { Analysis } from '../../analysis/analysis';
import { groupBy } from '../../base/collections';
import type { Task } from '../../base/task';
import { SIDES } from '../../kubernetes/objects/amount';
import { childOf, type FieldPath } from '../../kubernetes/objects/origin';
import { isWritten } from '../../kubernetes/objects/pod';
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { isHalfTyped, type Manifest } from '../../manifest/manifest';
import { isOwnText, nodeAt } from '../../syntax/tree';
import { briefUse, isOld } from '../../usage/words';
import { appendNoun } from '../figures';
import { advisedAmong, describeMeasured } from '../hover/usage';
import { listMeasuredOutcomes } from '../measured';
import { containerOf, inEnvironments, outcomesOf, targetsOf, type Outcome } from '../outcomes';
import type { FieldHint } from './field-hint';

/** Where a container's use of one resource is shown. */
interface Spot extends Outcome {
  readonly after: FieldPath;
  readonly resource: ComputeResource;
}

export function* onMeasured(analysis: Analysis, manifest: Manifest): Task<FieldHint[]> {
  if (!analysis.hasUsageFiles || isHalfTyped(manifest)) return [];
  const spots = [...spotsInWorkloads(analysis, manifest), ...(yield* spotsInValues(analysis, manifest))];
  return [...groupBy(spots, ({ after, resource }) => [...after, resource].join('\0')).values()].flatMap((own) =>
    hintAt(analysis, own),
  );
}

/** Beside the request, the limit that stands for it, or else the container's name. */
function spotsInWorkloads(analysis: Analysis, manifest: Manifest): Spot[] {
  const workloads = [...manifest.objects, ...manifest.parts].filter((object) => object.type === 'workload');
  return workloads.flatMap((object) =>
    object.podSets.flatMap((podSet) => {
      const subjects = analysis.viewsOf(object, podSet);
      return (podSet.spec?.containers ?? []).flatMap((one) =>
        COMPUTE.flatMap((resource) => {
          const written = SIDES.map((side) => one.resources[side].get(resource)?.origin.path).find(Boolean);
          const name =
            isWritten(one) && !manifest.parts.includes(object) ? childOf(one.origin, 'name').path : undefined;
          const after = [written, name].find((path) => path && isOwnValue(manifest, path));
          const spots = after ? subjects.map((subject) => ({ subject, container: one.name, after, resource })) : [];
          return spots.filter((spot) => after !== written || isInForce(manifest, spot));
        }),
      );
    }),
  );
}

function* spotsInValues(analysis: Analysis, manifest: Manifest): Task<Spot[]> {
  return (yield* analysis.feedsIn(manifest)).flatMap((feed) => {
    const [side, name] = feed.field.path.slice(-2);
    const resource = COMPUTE.find((one) => one === name);
    const spot = resource && { ...feed, after: feed.place.path, resource };
    const sizesRequest =
      resource && (side === 'requests' || containerOf(feed)?.resources.requests.get(resource)?.via === 'limit');
    return spot && sizesRequest && isOwnValue(manifest, spot.after) && isInForce(manifest, spot) ? [spot] : [];
  });
}

function isOwnValue({ root }: Manifest, path: FieldPath): boolean {
  return nodeAt(root, path)?.kind === 'scalar' && isOwnText(root, path);
}

/** Beside a value that an environment replaces, its use there would mislead. */
function isInForce({ values }: Manifest, spot: Spot): boolean {
  const written = values.find(({ amount }) => amount.origin.path.join() === spot.after.join())?.amount.quantity;
  const final = containerOf(spot)?.resources.requests.get(spot.resource)?.quantity;
  return !written || written.nanos === final?.nanos;
}

function hintAt(analysis: Analysis, spots: readonly [Spot, ...Spot[]]): FieldHint[] {
  const [{ after, resource }] = spots;
  const all = advisedAmong(listMeasuredOutcomes(analysis, outcomesOf(spots)), resource);
  const known = all
    .filter(({ advice }) => advice.used !== undefined)
    .sort((left, right) => Number((left.advice.used ?? 0n) - (right.advice.used ?? 0n)));
  const [least, most] = [known[0], known.at(-1)];
  if (!least || !most) return [];
  const range = [...new Set([least, most].map(({ advice }) => briefUse(advice)))].join('–');
  const { advice, measured } = most;
  const figure = `${advice.use.recommended === undefined ? 'uses' : 'needs'} ${after.at(-1) === 'name' ? appendNoun(resource, range) : range}`;
  const { measurement, age } = measured;
  const notes = [
    known.some((one) => one.advice.use.kills) && 'killed',
    measurement.source === 'metrics-api' && 'one sample',
    measurement.source === 'made-up' && 'made up',
    isOld(measurement, age) && `${age} days ago`,
  ].filter(Boolean);
  const note = notes.length > 0 ? ` (${notes.join(', ')})` : '';
  const where = inEnvironments(targetsOf(known.map(({ subject }) => subject)));
  return [{ after, wordings: [figure + where + note, figure + note, figure], hover: describeMeasured(all) }];
}
