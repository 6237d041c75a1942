import { isSameOrigin, parentOf } from '../../kubernetes/objects/origin';
import { isMeasuredInBytes } from '../../kubernetes/objects/resource-names';
import { MEBI, UNIT, type Quantity } from '../../kubernetes/quantity';
import { counted, exactNumber, listed } from '../../kubernetes/units';
import type { Manifest, Value, ValueRole } from '../../manifest/manifest';
import { set, unsafe, type Fix } from '../fix';

export interface UnitSlip {
  /** Completes "memory: 512m is". */
  readonly meaning: string;
  readonly meant: readonly string[];
}

const NO_SIZES: readonly ValueRole[] = ['node', 'maxLimitRequestRatio', 'divisor'];
const NUMBER_AND_SUFFIX = /^\s*\+?([\d.]+)([a-zA-Z]{0,2})\s*$/;

/** The quantity of a positive value that a person chose, and that has a unit. */
export function chosenQuantity({ amount, role, state }: Value): Quantity | undefined {
  const isChosen = state === 'known' && !NO_SIZES.includes(role);
  return isChosen && amount.quantity && amount.quantity.nanos > 0n ? amount.quantity : undefined;
}

export function partsOf({ amount }: Value): { number: string; suffix: string } | undefined {
  const [, number, suffix = ''] = NUMBER_AND_SUFFIX.exec(amount.text) ?? [];
  return number === undefined ? undefined : { number, suffix };
}

export function unitSlipOf(value: Value): UnitSlip | undefined {
  const quantity = chosenQuantity(value);
  if (!quantity) return undefined;
  if (value.resource === 'cpu') return quantity.nanos >= 100n * UNIT ? cpuSlip(value, quantity) : undefined;
  return isMeasuredInBytes(value.resource) && quantity.nanos < MEBI ? byteSlip(value, quantity) : undefined;
}

export function withoutOctalZero({ form, amount }: Value): string | undefined {
  return form === 'number' ? /^\+?0+([1-7][0-7]+)$/.exec(amount.text)?.[1] : undefined;
}

/** For a valid quantity that Kubernetes does not read as it was meant, what it most likely stands for. */
export function meantBy(value: Value): string | undefined {
  return unitSlipOf(value)?.meant[0] ?? withoutOctalZero(value);
}

export function describeSlip({ key, amount }: Value, { meaning, meant }: UnitSlip): string {
  return `${key}: ${amount.text} is ${meaning}. Did you mean ${listed(meant, 'or')}?`;
}

function cpuSlip(value: Value, { nanos }: Quantity): UnitSlip | undefined {
  const { number, suffix } = partsOf(value) ?? {};
  // A fraction of a core is the right unit, however many are asked for.
  if (number === undefined || /^[mun]$/.test(suffix ?? '')) return undefined;
  const cores = `${exactNumber(nanos)} cores`;
  if (suffix === 'M') return { meaning: `${cores}, because M means millions`, meant: [`${number}m`] };
  if (suffix && suffix !== 'k') {
    const meant = suffix.startsWith('G') ? number : `${number}m`;
    return { meaning: `${cores}, because ${suffix} is a unit for memory`, meant: [meant] };
  }
  // A namespace may have hundreds of cores, and a few machines have 128 or 192.
  const isCeiling = value.role === 'hard' || value.role === 'max';
  if (suffix === 'k' && !isCeiling && value.certainty === 'whole')
    return { meaning: `${cores}, because k means thousands`, meant: [number] };
  const isLikeMillicores = nanos % (50n * UNIT) === 0n || nanos >= 256n * UNIT;
  return !suffix && !isCeiling && isLikeMillicores
    ? { meaning: `${cores}, not millicores`, meant: [`${number}m`] }
    : undefined;
}

function byteSlip(value: Value, { nanos }: Quantity): UnitSlip | undefined {
  const { number, suffix } = partsOf(value) ?? {};
  const bytes = counted(nanos, 'byte');
  if (suffix === 'm') return { meaning: `${bytes}, because m means thousandths`, meant: [`${number ?? ''}Mi`] };
  // A minimum of one byte is a way to say "anything but nothing".
  if (number === undefined || suffix || (value.role === 'min' && nanos === UNIT)) return undefined;
  const isGibibytes = Number(number) < (value.resource === 'storage' || value.role === 'hard' ? 1000 : 32);
  const units = isGibibytes ? ['Gi', 'Mi'] : ['Mi'];
  return { meaning: `${bytes}, because it has no unit`, meant: units.map((unit) => number + unit) };
}

/** A slip is often made in the request and the limit alike, and mending one alone would put the request above the limit. */
export function onBothSides(
  value: Value,
  { values }: Manifest,
  mend: (value: Value) => string | undefined,
  verb = 'Change',
): Fix[] {
  const { role, key, amount } = value;
  if (role !== 'requests' && role !== 'limits') return [];
  const otherSide = role === 'requests' ? 'limits' : 'requests';
  const opposite = { document: amount.origin.document, path: [...amount.origin.path.slice(0, -2), otherSide, key] };
  const partner = values.find((other) =>
    value.annotation
      ? other.role === otherSide &&
        other.resource === value.resource &&
        other.annotation?.injector === value.annotation.injector &&
        isSameOrigin(parentOf(other.amount.origin), parentOf(amount.origin))
      : isSameOrigin(other.amount.origin, opposite),
  );
  const [own, theirs] = [mend(value), partner && mend(partner)];
  if (!own || !theirs || !partner) return [];
  const title = `${verb} to ${own}, and the ${otherSide.slice(0, -1)} to ${theirs}`;
  return [unsafe(title, set(amount.origin, own), set(partner.amount.origin, theirs))];
}
