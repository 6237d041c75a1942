import type { Subject } from '../../capacity/predictions';
import type { QosGap } from '../../kubernetes/admission/qos';
import { exceeds, isUnreadable, SIDES, type Amount, type Side } from '../../kubernetes/objects/amount';
import { childOf } from '../../kubernetes/objects/origin';
import { largest, quantityOf, smallest } from '../../kubernetes/quantity';
import { spell } from '../../kubernetes/units';
import { storedText } from '../../kubernetes/validation/requirements';
import type { Manifest } from '../../manifest/manifest';
import { set, unsafe, type Edit, type Fix, type StartingValues } from '../fix';
import { meantBy } from '../quantity/unit-slips';
import { boundsOf } from './policy-bounds';
import { startingValue } from './supply-values';

/** The two ways to close every gap: requests go up to their limits, or limits come down to their requests. */
export function makeGuaranteed(subject: Subject, starting: StartingValues): Fix[] {
  const { admission } = subject.prediction;
  if (!admission?.qos.class || admission.qos.gaps.length === 0) return [];
  const gaps = admission.qos.gaps.map((gap) => ({ ...gap, request: asMeant(gap.request), limit: asMeant(gap.limit) }));
  if (gaps.some(({ request, limit }) => isUnreadable(request) || isUnreadable(limit))) return [];
  const closing = (kept: Side): Edit[] => gaps.flatMap((gap) => close(subject, gap, kept, starting));
  const raising = unsafe('Make this pod Guaranteed', ...closing('limits'));
  const hasChoice = gaps.some(({ request, limit }) => isPositive(request) && exceeds(limit, request));
  return hasChoice
    ? [raising, unsafe('Make this pod Guaranteed by lowering its limits', ...closing('requests'))]
    : [raising];
}

function close(
  subject: Subject,
  { container, resource, request, limit }: QosGap,
  kept: Side,
  starting: StartingValues,
): Edit[] {
  const { admission } = subject.prediction;
  const block = container?.resources ?? admission?.pod.resources;
  if (!block) return [];
  const model = (kept === 'limits' && !exceeds(request, limit) ? [limit, request] : [request, limit]).find(isPositive);
  const { min, max } = boundsOf(subject, container ? 'Container' : 'Pod', resource);
  const containersTogether = container ? undefined : admission?.requests.get(resource)?.nanos;
  const preferred =
    model?.quantity?.nanos ?? largest(startingValue(starting, { side: 'requests', resource }), containersTogether);
  const nanos = largest(smallest(preferred, max), min);
  const text = model?.quantity?.nanos === nanos ? storedText(model) : spell(resource, nanos);
  return SIDES.filter((side) => {
    const amount = block[side].get(resource);
    return amount?.via !== undefined || amount?.quantity?.nanos !== nanos;
  }).map((side) => set(childOf(block.origin, side, resource), text));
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
