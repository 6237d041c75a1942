import { quantityOf } from '../../server/src/kubernetes/quantity';

/** So that 1Gi equals 1024Mi. */
export function byValue(quantities = {}) {
  return Object.fromEntries(
    Object.entries(quantities).map(([name, text]) => [name, quantityOf(String(text))?.nanos ?? text]),
  );
}
