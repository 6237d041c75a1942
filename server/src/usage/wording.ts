// The wording for measurements that diagnostics, hovers and the report share.
import { display, plural } from '../kubernetes/formatting';
import type { ComputeResource } from '../kubernetes/objects/resource-names';
import { DAY_HOURS, OLD_DAYS, type Measurement, type Source } from './measurement';
import type { MeasuredContainer, Recommendation } from './recommendation';

export const SOURCE_NAMES: Record<Source, string> = {
  prometheus: 'Prometheus',
  vpa: 'the VPA',
  krr: 'KRR',
  'metrics-api': 'the metrics API',
  'made-up': 'made-up data',
};

/** Returns "7 days from Prometheus, 2026-12-28, context prod". An old measurement has its age in place of the date. */
export function citeMeasurement({ measurement, context, age }: MeasuredContainer): string {
  const window = describeWindow(measurement);
  return `${window && `${window} `}from ${citeSource(measurement, age)}, context ${context}`;
}

export function citeSource({ source, date }: Pick<Measurement, 'source' | 'date'>, age: number): string {
  if (source === 'made-up') return SOURCE_NAMES[source];
  return `${SOURCE_NAMES[source]}, ${isOld({ source }, age) ? `${age} days ago` : date.slice(0, 10)}`;
}

export function isOld({ source }: Pick<Measurement, 'source'>, age: number): boolean {
  return age >= OLD_DAYS && source !== 'made-up';
}

function describeWindow({ source, hours, runs }: Measurement): string {
  if (source === 'metrics-api') return 'one sample';
  if (runs !== undefined) return plural(runs, 'run');
  if (hours === undefined) return '';
  if (hours >= 2 * DAY_HOURS) return plural(Math.round(hours / DAY_HOURS), 'day');
  return hours > 0 ? plural(hours, 'hour') : 'less than an hour';
}

/** "200m", "≥500m" or "≤250Mi". */
export function describeUseBriefly({ resource, used, bound }: Recommendation): string {
  return used === undefined ? 'unknown' : (bound ? { least: '≥', most: '≤' }[bound] : '') + display(resource, used);
}

/** "200m CPU" or "300Mi". */
export function describeAmount(resource: ComputeResource, nanos: bigint): string {
  return display(resource, nanos) + (resource === 'cpu' ? ' CPU' : '');
}

/** "uses 200m CPU", "peaks at 300Mi" or "needs at most 250Mi", to follow a container's name. */
export function describeUse({ resource, use, used = 0n, bound }: Recommendation): string {
  const amount = `${bound ? `at ${bound} ` : ''}${describeAmount(resource, used)}`;
  if (use.recommended !== undefined) return `needs ${amount}`;
  return resource === 'cpu' || bound || use.peak === undefined ? `uses ${amount}` : `peaks at ${amount}`;
}
