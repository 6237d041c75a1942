// Proposes the edits that give a pod the Guaranteed QoS class. A gap is a request that differs from its limit.
import type { Subject } from '../../capacity/predictions';
import { resolveOverhead, type Admission } from '../../kubernetes/admission/admit';
import { computeEffectiveTotals } from '../../kubernetes/admission/aggregate';
import type { QosGap } from '../../kubernetes/admission/qos';
import { displayExactly, joinWords } from '../../kubernetes/formatting';
import { raiseLimitAboveHeaps } from '../../kubernetes/heaps/heap';
import { exceeds, isUnreadable, SIDES, type Amount, type Side, type Totals } from '../../kubernetes/objects/amount';
import { childOrigin } from '../../kubernetes/objects/origin';
import { getDistinctContainers, type Requirements } from '../../kubernetes/objects/pod';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { largest, smallest, tryParseQuantity } from '../../kubernetes/quantity';
import { toFixText } from '../../kubernetes/round-values';
import { toPortableText } from '../../kubernetes/validation/requirements';
import type { Manifest } from '../../manifest/manifest';
import { adaptToTools } from '../estimates';
import { set, unsafeFix, type Edit, type Fix, type StartingValues } from '../fix';
import { findIntendedText } from '../quantity/unit-typos';
import { getStartingValue } from './choose-values';
import { getRangeBounds } from './policy-bounds';

/** One way to make every request equal to its limit. */
export interface WayToGuaranteed {
  readonly fix: Fix;
  /** What one pod requests afterwards, which is also its limit. */
  readonly requests: Totals;
}

/** Returns the fix that raises requests to their limits and, if it differs, the fix that lowers the limits instead. */
export function listGuaranteedFixes(subject: Subject, starting: StartingValues): WayToGuaranteed[] {
  const { admission } = subject.prediction;
  if (!admission?.qos.class || admission.qos.gaps.length === 0) return [];
  const amounts = [admission.pod, ...admission.pod.containers].flatMap(({ resources }) =>
    SIDES.flatMap((side) => COMPUTE.map((resource) => resources?.[side].get(resource))),
  );
  // With a value that cannot be read, neither the class nor the size that results is known.
  if (amounts.some(isUnreadable)) return [];
  const writtenGaps = listGaps(admission);
  const wrongUnits = amounts.filter((amount) => correctUnit(amount) !== amount);
  // Under a pod-level block, a container's value is not rewritten, and its wrong unit would stay.
  if (wrongUnits.some((amount) => !writtenGaps.some(({ request, limit }) => request === amount || limit === amount)))
    return [];
  const gaps = writtenGaps.map((gap) => ({ ...gap, request: correctUnit(gap.request), limit: correctUnit(gap.limit) }));
  const readings = [
    ...new Set(wrongUnits.map((amount) => `${amount?.text ?? ''} as ${correctUnit(amount)?.text ?? ''}`)),
  ];
  const note = readings.length > 0 ? ` (treating ${joinWords(readings)})` : '';
  const hasChoice = gaps.some(({ request, limit }) => isPositive(request) && exceeds(limit, request));
  const buildFix = (kept: Side): WayToGuaranteed[] => {
    const closings = gaps.flatMap((gap) => closeGap(subject, gap, kept, starting) ?? []);
    const requests = computeRequests(admission, closings);
    const size = (resource: string): string => displayExactly(resource, requests.get(resource)?.nanos ?? 0n);
    const how = hasChoice ? ` by ${kept === 'limits' ? 'raising its requests' : 'lowering its limits'} to` : ' at';
    const title = `Make this pod Guaranteed${how} ${size('cpu')} CPU and ${size('memory')}${note}`;
    return adaptToTools(subject, unsafeFix(title, ...closings.flatMap(buildEdits))).map((fix) => ({ fix, requests }));
  };
  return hasChoice ? [...buildFix('limits'), ...buildFix('requests')] : buildFix('limits');
}

type UnequalPair = Omit<QosGap, 'reason'>;

/** Lists the QoS gaps, and each request or limit with a wrong unit, even where the two are equal. */
function listGaps({ pod, qos }: Admission): UnequalPair[] {
  const owners = pod.resources ? [undefined] : getDistinctContainers(pod);
  return owners.flatMap((container) =>
    COMPUTE.flatMap((resource): UnequalPair[] => {
      const [request, limit] = SIDES.map((side) => (container ?? pod).resources?.[side].get(resource));
      const isGap = qos.gaps.some((gap) => gap.container === container && gap.resource === resource);
      const isFlagged = correctUnit(request) !== request || correctUnit(limit) !== limit;
      return isGap || isFlagged ? [{ container, resource, request, limit }] : [];
    }),
  );
}

/** The value that both the request and the limit of a gap get. */
interface Closing {
  readonly block: Requirements;
  readonly resource: string;
  readonly text: string;
}

/** Chooses the value for a gap: that of the `kept` side if there is one, within the bounds of the LimitRanges. */
function closeGap(
  subject: Subject,
  { container, resource, request, limit }: UnequalPair,
  kept: Side,
  starting: StartingValues,
): Closing | undefined {
  const { admission } = subject.prediction;
  const block = container?.resources ?? admission?.pod.resources;
  if (!block) return undefined;
  // The limit is copied if limits are kept and the request is not above it. Either side stands in for a missing one.
  const copiedAmount = (kept === 'limits' && !exceeds(request, limit) ? [limit, request] : [request, limit]).find(
    isPositive,
  );
  const { min, max } = getRangeBounds(subject, container ? 'Container' : 'Pod', resource);
  const containersTogether = container ? undefined : admission?.requests.get(resource)?.nanos;
  const preferred =
    copiedAmount?.quantity?.nanos ??
    largest(getStartingValue(starting, { side: 'requests', resource }), containersTogether);
  const allowed = largest(smallest(preferred, max), min);
  // A runtime's heap keeps the room that it needs, up to the present limit.
  const forHeaps = container && resource === 'memory' ? raiseLimitAboveHeaps(container, allowed) : allowed;
  const nanos = largest(allowed, smallest(forHeaps, isPositive(limit) ? limit?.quantity?.nanos : undefined));
  const text = copiedAmount?.quantity?.nanos === nanos ? toPortableText(copiedAmount) : toFixText(resource, nanos);
  return { block, resource, text };
}

function buildEdits({ block, resource, text }: Closing): Edit[] {
  return SIDES.filter((side) => {
    const amount = block[side].get(resource);
    return amount?.via !== undefined || amount?.quantity?.nanos !== tryParseQuantity(text)?.nanos;
  }).map((side) => set(childOrigin(block.origin, side, resource), text));
}

function computeRequests({ pod, runtimeClass }: Admission, closings: readonly Closing[]): Totals {
  const applyClosings = (block: Requirements): Requirements => {
    const amounts = closings
      .filter((closing) => closing.block.origin === block.origin)
      .map(
        ({ resource, text }) => [resource, { origin: block.origin, text, quantity: tryParseQuantity(text) }] as const,
      );
    return { ...block, requests: new Map([...block.requests, ...amounts]) };
  };
  const containers = pod.containers.map((container) => ({
    ...container,
    resources: applyClosings(container.resources),
  }));
  const after = { ...pod, containers, resources: pod.resources && applyClosings(pod.resources) };
  return computeEffectiveTotals(after, 'requests', resolveOverhead(pod, runtimeClass));
}

/** Returns the value that was most likely meant, if an amount has a wrong unit, so that the typo is not copied. */
function correctUnit(amount: Amount | undefined): Amount | undefined {
  const values = (amount?.origin.document as Partial<Manifest> | undefined)?.values;
  const value = values?.find((written) => written.amount.origin === amount?.origin);
  const text = value && findIntendedText(value);
  return amount && text ? { ...amount, text, quantity: tryParseQuantity(text) } : amount;
}

function isPositive(amount: Amount | undefined): boolean {
  return (amount?.quantity?.nanos ?? 0n) > 0n;
}
