// What a container was measured to use, beside its request or its limit.
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { display, displayExactly, listed, plural } from '../../kubernetes/units';
import { resize, sizeOf } from '../../rules/usage/resize';
import type { Advice } from '../../usage/advice';
import { briefUse, citeMeasurement, describeUse } from '../../usage/words';
import { appendNoun } from '../figures';
import { code, emphasis, line, strong, type Block, type Chart, type Line } from '../markup';
import type { MeasuredOutcome } from '../measured';
import { containerOf, inEnvironments, labellerOf, targetsOf } from '../outcomes';
import { MOST_ROWS } from './described';

const CAPTIONS = { cpu: "each day's 95th percentile", memory: "each day's peak" };

type Advised = MeasuredOutcome & { readonly advice: Advice };

export function advisedAmong(outcomes: readonly MeasuredOutcome[], resource: ComputeResource): Advised[] {
  return outcomes.flatMap((one) => {
    const advice = one.measured[resource];
    return advice ? [{ ...one, advice }] : [];
  });
}

/** One container in full, or a row for each of several. */
export function describeMeasured(all: readonly Advised[]): Block[] {
  const [only, second] = all;
  if (!only) return [];
  if (second) return compared(all);
  const { subject, container, measured, advice } = only;
  const { resource, use, used, withheld } = advice;
  const where =
    inEnvironments(targetsOf([subject])) ||
    (subject.targetObject.namespace ? '' : ` in namespace ${measured.measurement.namespace}`);
  const figures = [
    use.typical !== undefined && `typically ${display(resource, use.typical)}`,
    use.peak !== undefined && resource === 'cpu' && `peak ${display(resource, use.peak)}`,
  ].filter(Boolean);
  const lead =
    used === undefined
      ? []
      : line`${code(container)} ${strong(describeUse(advice))}${where}${figures.length > 0 ? `: ${figures.join(', ')}` : ''}. `;
  const { request, heldBy } = advisedFor(only);
  const held = heldBy.length > 0 ? `, held by ${listed(heldBy)}` : '';
  const verdict =
    request === undefined
      ? `No advice: ${withheld ?? ''}.`
      : `Advised request: ${displayExactly(resource, request)}${held}.`;
  return [
    [...lead, troubleOf(advice)],
    ...chartOf(only),
    line`${verdict} ${emphasis(sentence(citeMeasurement(measured)))}`,
  ];
}

/** For a container's hover: "Uses 200m CPU and 300Mi." */
export function describeBriefly([only, second]: readonly MeasuredOutcome[]): Block[] {
  const uses = COMPUTE.flatMap((resource) => {
    const advice = only?.measured[resource];
    return advice?.used === undefined ? [] : [appendNoun(resource, briefUse(advice))];
  });
  if (!only || second || uses.length === 0) return [];
  const where = inEnvironments(targetsOf([only.subject]));
  return [line`Uses ${strong(listed(uses))}${where}. ${emphasis(sentence(citeMeasurement(only.measured)))}`];
}

/** What Right-size would write, before quotas and nodes have a say. */
function advisedFor(outcome: Advised): { request: bigint | undefined; heldBy: readonly string[] } {
  const { subject, measured, advice } = outcome;
  const container = containerOf(outcome);
  if (!container || advice.request === undefined) return { request: undefined, heldBy: [] };
  const { changes, heldBy } = resize(subject, container, measured, [{ resource: advice.resource, side: 'requests' }]);
  return { request: (changes[0]?.to ?? sizeOf(container, advice.resource))?.request || advice.request, heldBy };
}

function sentence(phrase: string): string {
  return `${phrase.charAt(0).toUpperCase()}${phrase.slice(1)}.`;
}

function troubleOf({ resource, use: { throttled, kills, limit } }: Advice): string {
  const at = limit === undefined ? '' : ` at a limit of ${displayExactly(resource, limit)}`;
  if (throttled) return `Throttled in ${throttled}% of periods${at}.`;
  if (kills) return `Killed${at}, in ${plural(kills, 'pod')}.`;
  return throttled === 0 ? 'Not throttled.' : kills === 0 ? 'No kill seen.' : '';
}

function chartOf(outcome: Advised): Block[] {
  const { resource, use } = outcome.advice;
  const container = containerOf(outcome);
  const { request, limit } = (container && sizeOf(container, resource)) ?? {};
  const level = (name: string, nanos: bigint | undefined, isCeiling: boolean): Chart['levels'] =>
    nanos ? [{ value: Number(nanos), label: `${name} ${displayExactly(resource, nanos)}`, isCeiling }] : [];
  const levels =
    request === limit
      ? level('request and limit', limit, true)
      : [...level('request', request, false), ...level('limit', limit, true)];
  const bars = use.days?.map((day) => (day === undefined ? undefined : Number(day))) ?? [];
  return bars.length > 1 ? [{ chart: { bars, levels, caption: CAPTIONS[resource] } }] : [];
}

function compared(all: readonly Advised[]): Block[] {
  const labelOf = labellerOf(all);
  const rows = all.slice(0, MOST_ROWS).map((one): Line[] => {
    const { resource, use, withheld } = one.advice;
    const shown = (nanos: bigint | undefined): Line => [nanos === undefined ? '' : display(resource, nanos)];
    const notes = [use.throttled || use.kills ? troubleOf(one.advice) : '', withheld ? `No advice: ${withheld}.` : ''];
    return [
      [labelOf(one)],
      [briefUse(one.advice)],
      shown(use.typical),
      shown(use.peak),
      shown(advisedFor(one).request),
      [notes.join(' ').trim()],
    ];
  });
  const sources = [...new Set(all.map(({ measured }) => sentence(citeMeasurement(measured))))].slice(0, 2);
  const head = ['', 'Uses', 'typical', 'peak', 'Advised', ''].map((text) => [text]);
  const rest = all.length > MOST_ROWS ? `And ${all.length - MOST_ROWS} more. ` : '';
  return [{ table: [head, ...rows], figuresFrom: 1, figuresTo: 5 }, [rest, emphasis(sources.join(' '))]];
}
