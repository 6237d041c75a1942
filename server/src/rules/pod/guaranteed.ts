import type { Subject } from '../../capacity/predictions';
import { overheadOf, type Admission } from '../../kubernetes/admission/admit';
import { effectiveTotals } from '../../kubernetes/admission/aggregate';
import type { QosGap } from '../../kubernetes/admission/qos';
import { limitAboveHeaps } from '../../kubernetes/heaps/heap';
import { exceeds, isUnreadable, SIDES, type Amount, type Side, type Totals } from '../../kubernetes/objects/amount';
import { childOf } from '../../kubernetes/objects/origin';
import { distinctContainersOf, type Requirements } from '../../kubernetes/objects/pod';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { largest, quantityOf, smallest } from '../../kubernetes/quantity';
import { displayExactly, listed, spell } from '../../kubernetes/units';
import { storedText } from '../../kubernetes/validation/requirements';
import type { Manifest } from '../../manifest/manifest';
import { forItsTools } from '../estimates';
import { set, unsafe, type Edit, type Fix, type StartingValues } from '../fix';
import { meantBy } from '../quantity/unit-typos';
import { startingValue } from './choose-values';
import { boundsOf } from './policy-bounds';

/** One way to close every gap. */
export interface WayToGuaranteed {
  readonly fix: Fix;
  /** What one pod requests afterwards, which is also its limit. */
  readonly requests: Totals;
}

/** Requests go up to their limits. Where that differs, limits may come down to their requests instead. */
export function waysToGuaranteed(subject: Subject, starting: StartingValues): WayToGuaranteed[] {
  const { admission } = subject.prediction;
  if (!admission?.qos.class || admission.qos.gaps.length === 0) return [];
  const amounts = [admission.pod, ...admission.pod.containers].flatMap(({ resources }) =>
    SIDES.flatMap((side) => COMPUTE.map((resource) => resources?.[side].get(resource))),
  );
  // With a value that cannot be read, neither the class nor the size that results is known.
  if (amounts.some(isUnreadable)) return [];
  const written = listGaps(admission);
  const flagged = amounts.filter((amount) => asMeant(amount) !== amount);
  // Under a pod-level block, a container's value is not rewritten, and its wrong unit would stay.
  if (flagged.some((amount) => !written.some(({ request, limit }) => request === amount || limit === amount)))
    return [];
  const gaps = written.map((gap) => ({ ...gap, request: asMeant(gap.request), limit: asMeant(gap.limit) }));
  const readings = [...new Set(flagged.map((amount) => `${amount?.text ?? ''} as ${asMeant(amount)?.text ?? ''}`))];
  const note = readings.length > 0 ? ` (reading ${listed(readings)})` : '';
  const hasChoice = gaps.some(({ request, limit }) => isPositive(request) && exceeds(limit, request));
  const wayKeeping = (kept: Side): WayToGuaranteed[] => {
    const closings = gaps.flatMap((gap) => close(subject, gap, kept, starting) ?? []);
    const requests = requestsAfter(admission, closings);
    const size = (resource: string): string => displayExactly(resource, requests.get(resource)?.nanos ?? 0n);
    const how = hasChoice ? ` by ${kept === 'limits' ? 'raising its requests' : 'lowering its limits'} to` : ' at';
    const title = `Make this pod Guaranteed${how} ${size('cpu')} CPU and ${size('memory')}${note}`;
    return forItsTools(subject, unsafe(title, ...closings.flatMap(editsFor))).map((fix) => ({ fix, requests }));
  };
  return hasChoice ? [...wayKeeping('limits'), ...wayKeeping('requests')] : wayKeeping('limits');
}

type Gap = Omit<QosGap, 'reason'>;

/** The gaps of the class, and each request that equals its limit only because both have the same wrong unit. */
function listGaps({ pod, qos }: Admission): Gap[] {
  const owners = pod.resources ? [undefined] : distinctContainersOf(pod);
  return owners.flatMap((container) =>
    COMPUTE.flatMap((resource): Gap[] => {
      const [request, limit] = SIDES.map((side) => (container ?? pod).resources?.[side].get(resource));
      const isGap = qos.gaps.some((gap) => gap.container === container && gap.resource === resource);
      const isFlagged = asMeant(request) !== request || asMeant(limit) !== limit;
      return isGap || isFlagged ? [{ container, resource, request, limit }] : [];
    }),
  );
}

/** The value that both sides of a gap get. */
interface Closing {
  readonly block: Requirements;
  readonly resource: string;
  readonly text: string;
}

function close(
  subject: Subject,
  { container, resource, request, limit }: Gap,
  kept: Side,
  starting: StartingValues,
): Closing | undefined {
  const { admission } = subject.prediction;
  const block = container?.resources ?? admission?.pod.resources;
  if (!block) return undefined;
  const model = (kept === 'limits' && !exceeds(request, limit) ? [limit, request] : [request, limit]).find(isPositive);
  const { min, max } = boundsOf(subject, container ? 'Container' : 'Pod', resource);
  const containersTogether = container ? undefined : admission?.requests.get(resource)?.nanos;
  const preferred =
    model?.quantity?.nanos ?? largest(startingValue(starting, { side: 'requests', resource }), containersTogether);
  const allowed = largest(smallest(preferred, max), min);
  // A heap keeps its room, as far as the present limit gives it that.
  const forHeaps = container && resource === 'memory' ? limitAboveHeaps(container, allowed) : allowed;
  const nanos = largest(allowed, smallest(forHeaps, isPositive(limit) ? limit?.quantity?.nanos : undefined));
  const text = model?.quantity?.nanos === nanos ? storedText(model) : spell(resource, nanos);
  return { block, resource, text };
}

function editsFor({ block, resource, text }: Closing): Edit[] {
  return SIDES.filter((side) => {
    const amount = block[side].get(resource);
    return amount?.via !== undefined || amount?.quantity?.nanos !== quantityOf(text)?.nanos;
  }).map((side) => set(childOf(block.origin, side, resource), text));
}

function requestsAfter({ pod, runtimeClass }: Admission, closings: readonly Closing[]): Totals {
  const closed = (block: Requirements): Requirements => {
    const amounts = closings
      .filter((closing) => closing.block.origin === block.origin)
      .map(({ resource, text }) => [resource, { origin: block.origin, text, quantity: quantityOf(text) }] as const);
    return { ...block, requests: new Map([...block.requests, ...amounts]) };
  };
  const containers = pod.containers.map((container) => ({ ...container, resources: closed(container.resources) }));
  const after = { ...pod, containers, resources: pod.resources && closed(pod.resources) };
  return effectiveTotals(after, 'requests', overheadOf(pod, runtimeClass));
}

/** A value with the wrong unit is no model for another, but what it was meant to be is. */
function asMeant(amount: Amount | undefined): Amount | undefined {
  const values = (amount?.origin.document as Partial<Manifest> | undefined)?.values;
  const value = values?.find((one) => one.amount.origin === amount?.origin);
  const text = value && meantBy(value);
  return amount && text ? { ...amount, text, quantity: quantityOf(text) } : amount;
}

function isPositive(amount: Amount | undefined): boolean {
  return (amount?.quantity?.nanos ?? 0n) > 0n;
}
