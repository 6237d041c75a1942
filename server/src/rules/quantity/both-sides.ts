import { isSameOrigin, parentOf } from '../../kubernetes/objects/origin';
import type { Manifest, Value } from '../../manifest/manifest';
import { set, unsafe, type Fix } from '../fix';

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
