// The part of a hover that shows a container's measured use, and the recommended request.
import { display, displayExactly, joinWords, plural } from '../../kubernetes/formatting';
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { getRequestAndLimit, resize } from '../../rules/usage/resize';
import type { Recommendation } from '../../usage/recommendation';
import { citeMeasurement, describeUse, describeUseBriefly } from '../../usage/wording';
import { appendNoun } from '../figures';
import { code, emphasis, line, strong, type Block, type Chart, type Line } from '../markup';
import { createLabeller, describeWhere, findContainer, type MeasuredOutcome } from '../outcomes';
import { MAX_ROWS } from './layout';

const CAPTIONS = { cpu: "each day's 95th percentile", memory: "each day's peak" };

/** A measured container, with the use and the recommendation for one resource. */
type ResourceUse = MeasuredOutcome & { readonly advice: Recommendation };

export function attachRecommendations(outcomes: readonly MeasuredOutcome[], resource: ComputeResource): ResourceUse[] {
  return outcomes.flatMap((outcome) => {
    const advice = outcome.measured[resource];
    return advice ? [{ ...outcome, advice }] : [];
  });
}

/** Describes one container in full, or several in a table. */
export function describeMeasured(outcomes: readonly ResourceUse[]): Block[] {
  const [only, second] = outcomes;
  if (!only) return [];
  if (second) return buildUsageTable(outcomes);
  const { subject, container, measured, advice } = only;
  const { resource, use, used, withheld } = advice;
  const where =
    describeWhere([subject]) ||
    (subject.targetObject.namespace ? '' : ` in namespace ${measured.measurement.namespace}`);
  const figures = [
    use.typical !== undefined && `typically ${display(resource, use.typical)}`,
    use.peak !== undefined && resource === 'cpu' && `peak ${display(resource, use.peak)}`,
  ].filter(Boolean);
  const extras = figures.length > 0 ? `: ${figures.join(', ')}` : '';
  const lead = used === undefined ? [] : line`${code(container)} ${strong(describeUse(advice))}${where}${extras}. `;
  const { request, heldBy } = computeRecommendedRequest(only);
  const heldByPhrase = heldBy.length > 0 ? `, limited by ${joinWords(heldBy)}` : '';
  const recommendation =
    request === undefined
      ? `No recommendation, because ${withheld ?? ''}.`
      : `Recommended request: ${displayExactly(resource, request)}${heldByPhrase}.`;
  return [
    [...lead, describeThrottlingAndKills(advice)],
    ...buildUsageChart(only),
    line`${recommendation} ${emphasis(toSentence(citeMeasurement(measured)))}`,
  ];
}

/** Returns a line such as "Uses 200m CPU and 300Mi." if there is exactly one measured container. */
export function summarizeMeasured([only, second]: readonly MeasuredOutcome[]): Block[] {
  const uses = COMPUTE.flatMap((resource) => {
    const advice = only?.measured[resource];
    return advice?.used === undefined ? [] : [appendNoun(resource, describeUseBriefly(advice))];
  });
  if (!only || second || uses.length === 0) return [];
  const where = describeWhere([only.subject]);
  return [line`Uses ${strong(joinWords(uses))}${where}. ${emphasis(toSentence(citeMeasurement(only.measured)))}`];
}

/** Returns the request that Right-size would write, before quotas and nodes are considered. */
function computeRecommendedRequest(outcome: ResourceUse): {
  request: bigint | undefined;
  heldBy: readonly string[];
} {
  const { subject, measured, advice } = outcome;
  const container = findContainer(outcome);
  if (!container || advice.request === undefined) return { request: undefined, heldBy: [] };
  const { changes, heldBy } = resize(subject, container, measured, [{ resource: advice.resource, side: 'requests' }]);
  return {
    request: (changes[0]?.to ?? getRequestAndLimit(container, advice.resource))?.request || advice.request,
    heldBy,
  };
}

function toSentence(phrase: string): string {
  return `${phrase.charAt(0).toUpperCase()}${phrase.slice(1)}.`;
}

function describeThrottlingAndKills({ resource, use: { throttled, kills, limit } }: Recommendation): string {
  const atLimit = limit === undefined ? '' : ` at a limit of ${displayExactly(resource, limit)}`;
  if (throttled) return `Throttled in ${throttled}% of CPU periods${atLimit}.`;
  if (kills) return `OOMKilled${atLimit} in ${plural(kills, 'pod')}.`;
  return throttled === 0 ? 'Not throttled.' : kills === 0 ? 'No OOM kills.' : '';
}

function buildUsageChart(outcome: ResourceUse): Block[] {
  const { resource, use } = outcome.advice;
  const container = findContainer(outcome);
  const { request, limit } = (container && getRequestAndLimit(container, resource)) ?? {};
  const buildLevel = (name: string, nanos: bigint | undefined, isCeiling: boolean): Chart['levels'] =>
    nanos ? [{ value: Number(nanos), label: `${name} ${displayExactly(resource, nanos)}`, isCeiling }] : [];
  const levels =
    request === limit
      ? buildLevel('request and limit', limit, true)
      : [...buildLevel('request', request, false), ...buildLevel('limit', limit, true)];
  const bars = use.days?.map((day) => (day === undefined ? undefined : Number(day))) ?? [];
  return bars.length > 1 ? [{ chart: { bars, levels, caption: CAPTIONS[resource] } }] : [];
}

function buildUsageTable(outcomes: readonly ResourceUse[]): Block[] {
  const getLabel = createLabeller(outcomes);
  const rows = outcomes.slice(0, MAX_ROWS).map((outcome): Line[] => {
    const { resource, use, withheld } = outcome.advice;
    const formatCell = (nanos: bigint | undefined): Line => [nanos === undefined ? '' : display(resource, nanos)];
    const incidents = use.throttled || use.kills ? describeThrottlingAndKills(outcome.advice) : '';
    const notes = `${incidents} ${withheld ? `No recommendation, because ${withheld}.` : ''}`.trim();
    const figures = [use.typical, use.peak, computeRecommendedRequest(outcome).request].map(formatCell);
    return [[getLabel(outcome)], [describeUseBriefly(outcome.advice)], ...figures, [notes]];
  });
  const sources = [...new Set(outcomes.map(({ measured }) => toSentence(citeMeasurement(measured))))].slice(0, 2);
  const head = ['', 'Uses', 'Typical', 'Peak', 'Recommended', ''].map((text) => [text]);
  const omittedNote = outcomes.length > MAX_ROWS ? `And ${outcomes.length - MAX_ROWS} more. ` : '';
  return [{ table: [head, ...rows], figuresFrom: 1, figuresTo: 5 }, [omittedNote, emphasis(sources.join(' '))]];
}
