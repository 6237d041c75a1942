import { COMPUTE } from '../kubernetes/objects/resource-names';
import { daysBetween, keyOfContainer, OLD_DAYS, scarcityOf, type Measurement } from './measurement';

export interface Merged {
  readonly all: readonly Measurement[];
  /** Of the saved ones, those that stay. */
  readonly kept: readonly Measurement[];
}

/** What is not measured again stays. */
export function merged(saved: readonly Measurement[], fresh: readonly Measurement[]): Merged {
  const chosen = new Map(saved.map((one) => [keyOfContainer(one), one]));
  for (const one of fresh) {
    const last = chosen.get(keyOfContainer(one));
    if (!last || replaces(one, last)) chosen.set(keyOfContainer(one), one);
  }
  return { all: [...chosen.values()], kept: saved.filter((one) => chosen.get(keyOfContainer(one)) === one) };
}

function replaces(next: Measurement, last: Measurement): boolean {
  if (last.source === 'made-up') return true;
  const gain = worthOf(next) - worthOf(last);
  if (gain !== 0) return gain > 0;
  const daysLater = Math.trunc(daysBetween(last.date, next.date));
  // Only Prometheus tells of throttling and of each kill, and the VPA is read whenever Prometheus is down.
  const isLesser = next.source === 'vpa' || (next.source === 'krr' && Boolean(last.memory?.kills));
  return daysLater >= (last.source === 'prometheus' && isLesser ? OLD_DAYS : 0);
}

/** How much it can advise on: each resource, for a lasting container and for an init container, which needs less data. */
function worthOf(measurement: Measurement): number {
  const resources = COMPUTE.filter((resource) => {
    const { p95, peak, recommended, scaledBy } = measurement[resource] ?? {};
    return (p95 ?? peak ?? recommended ?? scaledBy) !== undefined;
  });
  return resources.length * [false, true].filter((isInit) => !scarcityOf(measurement, isInit)).length;
}
