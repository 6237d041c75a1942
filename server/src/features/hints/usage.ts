// Hints such as "uses 200m", which show the measured use beside each request.
import type { Analysis } from '../../analysis/analysis';
import { groupBy } from '../../base/collections';
import type { Task } from '../../base/task';
import { SIDES } from '../../kubernetes/objects/amount';
import type { Workload } from '../../kubernetes/objects/objects';
import { childOrigin, type FieldPath } from '../../kubernetes/objects/origin';
import { isWritten } from '../../kubernetes/objects/pod';
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { hasSyntaxError, type Manifest } from '../../manifest/manifest';
import { getNode, isWrittenInPlace } from '../../syntax/tree';
import { describeUseBriefly, isOld } from '../../usage/wording';
import { appendNotes, appendNoun } from '../figures';
import { attachRecommendations, describeMeasured } from '../hover/usage';
import { describeWhere, findContainer, listMeasuredOutcomes, normalizeOutcomes, type Outcome } from '../outcomes';
import type { FieldHint } from './hint';

/** The field beside which one container's use of one resource is shown. */
interface UsageAnchor extends Outcome {
  readonly after: FieldPath;
  readonly resource: ComputeResource;
}

/** Returns one hint for each field and resource, covering all environments that the field reaches. */
export function* hintMeasuredUse(analysis: Analysis, manifest: Manifest): Task<FieldHint[]> {
  if (!analysis.hasUsageFiles || hasSyntaxError(manifest)) return [];
  const anchors = [...manifest.objects, ...manifest.parts]
    .flatMap((object) => (object.type === 'workload' ? listWorkloadAnchors(analysis, manifest, object) : []))
    .concat(yield* listValueAnchors(analysis, manifest));
  const byField = groupBy(anchors, ({ after, resource }) => [...after, resource].join('\0'));
  return [...byField.values()].flatMap((group) => buildUsageHint(analysis, group));
}

/** The hint goes beside the request, or the limit that the request defaults to, or else the container's name. */
function listWorkloadAnchors(analysis: Analysis, manifest: Manifest, object: Workload): UsageAnchor[] {
  const isWholeObject = !manifest.parts.includes(object);
  return object.podSets.flatMap((podSet) => {
    const subjects = analysis.listSubjects(object, podSet);
    return (podSet.spec?.containers ?? []).flatMap((container) =>
      COMPUTE.flatMap((resource) => {
        const writtenPath = SIDES.map((side) => container.resources[side].get(resource)?.origin.path).find(Boolean);
        const namePath = isWritten(container) && isWholeObject ? childOrigin(container.origin, 'name').path : undefined;
        const after = [writtenPath, namePath].find((path) => path && isOwnValue(manifest, path));
        if (!after) return [];
        const anchors = subjects.map((subject) => ({ subject, container: container.name, after, resource }));
        return anchors.filter((anchor) => after !== writtenPath || isEffective(manifest, anchor));
      }),
    );
  });
}

/** Finds the values, such as those in a values file, that set a container's request when they are rendered. */
function* listValueAnchors(analysis: Analysis, manifest: Manifest): Task<UsageAnchor[]> {
  return (yield* analysis.listValueFlows(manifest)).flatMap((flow) => {
    const [side, name] = flow.field.path.slice(-2);
    const resource = COMPUTE.find((candidate) => candidate === name);
    const anchor = resource && { ...flow, after: flow.place.path, resource };
    const setsRequest =
      resource && (side === 'requests' || findContainer(flow)?.resources.requests.get(resource)?.via === 'limit');
    return anchor && setsRequest && isOwnValue(manifest, anchor.after) && isEffective(manifest, anchor) ? [anchor] : [];
  });
}

function isOwnValue({ root }: Manifest, path: FieldPath): boolean {
  return getNode(root, path)?.kind === 'scalar' && isWrittenInPlace(root, path);
}

/** False if an environment overrides the written value, in which case its use would mislead beside that value. */
function isEffective({ values }: Manifest, anchor: UsageAnchor): boolean {
  const written = values.find(({ amount }) => amount.origin.path.join() === anchor.after.join())?.amount.quantity;
  const final = findContainer(anchor)?.resources.requests.get(anchor.resource)?.quantity;
  return !written || written.nanos === final?.nanos;
}

function buildUsageHint(analysis: Analysis, anchors: readonly [UsageAnchor, ...UsageAnchor[]]): FieldHint[] {
  const [{ after, resource }] = anchors;
  const outcomes = attachRecommendations(listMeasuredOutcomes(analysis, normalizeOutcomes(anchors)), resource);
  const outcomesByUse = outcomes
    .filter(({ advice }) => advice.used !== undefined)
    .sort((left, right) => Number((left.advice.used ?? 0n) - (right.advice.used ?? 0n)));
  const [least, most] = [outcomesByUse[0], outcomesByUse.at(-1)];
  if (!least || !most) return [];
  const range = [...new Set([least, most].map(({ advice }) => describeUseBriefly(advice)))].join('–');
  const { advice, measured } = most;
  // Beside a container's name, the hint must say which resource it is about.
  const figure = `${advice.use.recommended === undefined ? 'uses' : 'needs'} ${after.at(-1) === 'name' ? appendNoun(resource, range) : range}`;
  const { measurement, age } = measured;
  const notes = [
    outcomesByUse.some((outcome) => outcome.advice.use.kills) && 'OOMKilled',
    measurement.source === 'metrics-api' && 'one sample',
    measurement.source === 'made-up' && 'made up',
    isOld(measurement, age) && `${age} days ago`,
  ];
  const note = appendNotes('', notes);
  const where = describeWhere(outcomesByUse.map(({ subject }) => subject));
  return [{ after, wordings: [figure + where + note, figure + note, figure], hover: describeMeasured(outcomes) }];
}
