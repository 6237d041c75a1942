import { tryParseQuantity } from '../../server/src/kubernetes/quantity';

/** Converts each quantity to a number, so that 1Gi equals 1024Mi in a comparison. */
export function toComparableQuantities(quantities = {}) {
  return Object.fromEntries(
    Object.entries(quantities).map(([name, text]) => [name, tryParseQuantity(String(text))?.nanos ?? text]),
  );
}
