// Recognises quantities that are valid but off by a factor of thousands, such as `memory: 512m`.
import { formatExactNumber, formatWithNoun, joinWords } from '../../kubernetes/formatting';
import { isSameOrigin, parentOrigin } from '../../kubernetes/objects/origin';
import { isMeasuredInBytes } from '../../kubernetes/objects/resource-names';
import { MEBI, UNIT, type Quantity } from '../../kubernetes/quantity';
import type { Manifest, Value, ValueRole } from '../../manifest/manifest';
import { set, unsafeFix, type Fix } from '../fix';

export interface UnitTypo {
  /** What Kubernetes reads, in words that complete "memory: 512m is". */
  readonly meaning: string;
  readonly meant: readonly string[];
}

const NON_SIZE_ROLES: readonly ValueRole[] = ['node', 'maxLimitRequestRatio', 'divisor'];
const NUMBER_AND_SUFFIX = /^\s*\+?([\d.]+)([a-zA-Z]{0,2})\s*$/;

/** Returns the quantity of a positive size. A node's capacity, a ratio and a divisor are not sizes. */
export function getPositiveSize({ amount, role, state }: Value): Quantity | undefined {
  const isSize = state === 'known' && !NON_SIZE_ROLES.includes(role);
  return isSize && amount.quantity && amount.quantity.nanos > 0n ? amount.quantity : undefined;
}

export function splitQuantity({ amount }: Value): { number: string; suffix: string } | undefined {
  const [, number, suffix = ''] = NUMBER_AND_SUFFIX.exec(amount.text) ?? [];
  return number === undefined ? undefined : { number, suffix };
}

export function findUnitTypo(value: Value): UnitTypo | undefined {
  const quantity = getPositiveSize(value);
  if (!quantity) return undefined;
  if (value.resource === 'cpu') return quantity.nanos >= 100n * UNIT ? findCpuTypo(value, quantity) : undefined;
  return isMeasuredInBytes(value.resource) && quantity.nanos < MEBI ? findByteTypo(value, quantity) : undefined;
}

export function stripOctalZero({ form, amount }: Value): string | undefined {
  return form === 'number' ? /^\+?0+([1-7][0-7]+)$/.exec(amount.text)?.[1] : undefined;
}

/** Returns what a valid quantity was most likely meant to be, if Kubernetes reads it as something else. */
export function findIntendedText(value: Value): string | undefined {
  return findUnitTypo(value)?.meant[0] ?? stripOctalZero(value);
}

export function describeUnitTypo(value: Value, typo: UnitTypo): string {
  return `${explainUnitTypo(value, typo)} ${suggestUnits(typo)}`;
}

export function explainUnitTypo({ key, amount }: Value, { meaning }: UnitTypo): string {
  return `${key}: ${amount.text} is ${meaning}.`;
}

export function suggestUnits({ meant }: UnitTypo): string {
  return `Did you mean ${joinWords(meant, 'or')}?`;
}

function findCpuTypo(value: Value, { nanos }: Quantity): UnitTypo | undefined {
  const { number, suffix } = splitQuantity(value) ?? {};
  // A value in millicores or less has the right unit, however large it is.
  if (number === undefined || /^[mun]$/.test(suffix ?? '')) return undefined;
  const cores = `${formatExactNumber(nanos)} cores`;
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

function findByteTypo(value: Value, { nanos }: Quantity): UnitTypo | undefined {
  const { number, suffix } = splitQuantity(value) ?? {};
  const bytes = formatWithNoun(nanos, 'byte');
  if (suffix === 'm') return { meaning: `${bytes}, because m means thousandths`, meant: [`${number ?? ''}Mi`] };
  // A minimum of one byte is a way to say "anything but nothing".
  if (number === undefined || suffix || (value.role === 'min' && nanos === UNIT)) return undefined;
  // A small number more likely means Gi. Volumes and quotas are larger than one container's memory.
  const isGibibytes = Number(number) < (value.resource === 'storage' || value.role === 'hard' ? 1000 : 32);
  const units = isGibibytes ? ['Gi', 'Mi'] : ['Mi'];
  return { meaning: `${bytes}, because it has no unit`, meant: units.map((unit) => number + unit) };
}

/** Returns a fix for both the request and the limit. They often share a typo, and fixing one would cross them. */
export function changeBothSides(
  value: Value,
  { values }: Manifest,
  correct: (value: Value) => string | undefined,
  verb = 'Change',
): Fix[] {
  const { role, key, amount } = value;
  if (role !== 'requests' && role !== 'limits') return [];
  const otherSide = role === 'requests' ? 'limits' : 'requests';
  const opposite = { document: amount.origin.document, path: [...amount.origin.path.slice(0, -2), otherSide, key] };
  const partner = values.find((candidate) =>
    value.annotation
      ? candidate.role === otherSide &&
        candidate.resource === value.resource &&
        candidate.annotation?.injector === value.annotation.injector &&
        isSameOrigin(parentOrigin(candidate.amount.origin), parentOrigin(amount.origin))
      : isSameOrigin(candidate.amount.origin, opposite),
  );
  const [text, partnerText] = [correct(value), partner && correct(partner)];
  if (!text || !partnerText || !partner) return [];
  const title = `${verb} to ${text}, and the ${otherSide.slice(0, -1)} to ${partnerText}`;
  return [unsafeFix(title, set(amount.origin, text), set(partner.amount.origin, partnerText))];
}
