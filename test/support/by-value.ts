import { quantityOf } from '../../server/src/kubernetes/quantity';

/** Converts each quantity to a number, so that 1Gi equals 1024Mi in a comparison. */
export function byValue(quantities = {}) {
  return Object.fromEntries(
    Object.entries(quantities).map(([name, text]) => [name, quantityOf(String(text))?.nanos ?? text]),
  );
}
