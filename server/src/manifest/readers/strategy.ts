import type { PodsOrPercent, RollingUpdate } from '../../kubernetes/objects/objects';
import type { Field } from '../field';
import type { WorkloadKind } from '../kinds';
import { readCount } from './counts';

const QUARTER = { percent: 25 };

export function readRollingUpdate(spec: Field, { strategy }: WorkloadKind): RollingUpdate | undefined {
  if (!strategy) return undefined;
  const field = spec.get(strategy === 'daemon-set' ? 'updateStrategy' : 'strategy');
  if (strategy === 'rollout') {
    if (field.get('blueGreen').present)
      return { surge: { percent: 100 }, unavailable: 0, unavailableOrigin: undefined };
    // With traffic routing, Argo sizes the canary by other means.
    return field.at(['canary', 'trafficRouting']).present
      ? undefined
      : readSurge(field.get('canary'), QUARTER, QUARTER);
  }
  if (!(field.get('type').string() ?? 'Rolling').startsWith('Rolling')) return undefined;
  if (strategy === 'daemon-set') return readSurge(field.get('rollingUpdate'), 0, 1);
  return readSurge(field.get(strategy === 'deployment' ? 'rollingUpdate' : 'rollingParams'), QUARTER, QUARTER);
}

function readSurge(
  field: Field,
  defaultSurge: PodsOrPercent,
  defaultUnavailable: PodsOrPercent,
): RollingUpdate | undefined {
  const maxUnavailable = field.get('maxUnavailable');
  const surge = readPodsOrPercent(field.get('maxSurge'), defaultSurge);
  const unavailable = readPodsOrPercent(maxUnavailable, defaultUnavailable);
  if (surge === undefined || unavailable === undefined) return undefined;
  return { surge, unavailable, unavailableOrigin: maxUnavailable.origin };
}

function readPodsOrPercent(field: Field, fallback: PodsOrPercent): PodsOrPercent | undefined {
  if (!field.present && !field.unknown) return fallback;
  const percent = /^(\d{1,6})%$/.exec(field.string() ?? '')?.[1];
  return percent === undefined ? readCount(field, undefined).value : { percent: Number(percent) };
}
