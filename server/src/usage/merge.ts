import { COMPUTE } from '../kubernetes/objects/resource-names';
import { keyOfContainer, scarcityOf, type Measurement } from './measurement';

export interface Merged {
  readonly all: readonly Measurement[];
  /** Of the saved ones, those that stay. */
  readonly kept: readonly Measurement[];
}

/** A new measurement replaces the container's last, unless it can advise on less. What is not measured again stays. */
export function merged(saved: readonly Measurement[], fresh: readonly Measurement[]): Merged {
  const chosen = new Map(saved.map((one) => [keyOfContainer(one), one]));
  for (const one of fresh) {
    const last = chosen.get(keyOfContainer(one));
    if (!last || last.source === 'made-up' || worthOf(one) >= worthOf(last)) chosen.set(keyOfContainer(one), one);
  }
  return { all: [...chosen.values()], kept: saved.filter((one) => chosen.get(keyOfContainer(one)) === one) };
}

/** Grows with the resources that it has a say on. Enough runs count for half of a day of data, since they suit only an init container. */
function worthOf(measurement: Measurement): number {
  const resources = COMPUTE.filter((resource) => {
    const { p95, peak, recommended, scaledBy } = measurement[resource] ?? {};
    return (p95 ?? peak ?? recommended ?? scaledBy) !== undefined;
  });
  return resources.length * [false, true].filter((isInit) => !scarcityOf(measurement, isInit)).length;
}
