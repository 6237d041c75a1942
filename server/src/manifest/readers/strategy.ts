import type { PodsOrPercent, RollingUpdate } from '../../kubernetes/objects/objects';
import type { Field } from '../field';
import type { WorkloadKind } from '../kinds';
import { noteInvalidCount, readCount } from './counts';

const QUARTER = { percent: 25 };
const FULL_SURGE: RollingUpdate = {
  surge: { percent: 100 },
  unavailable: 0,
  unavailableOrigin: undefined,
  keepsOldPods: true,
};

/** Reads a workload's rolling update. Returns undefined if an update adds no pods, or an unknown number of them. */
export function readRollingUpdate(spec: Field, { strategy }: WorkloadKind): RollingUpdate | undefined {
  if (!strategy) return undefined;
  const field = spec.get(strategy === 'daemon-set' ? 'updateStrategy' : 'strategy');
  if (strategy === 'rollout') return readArgoStrategy(field);
  if (!(field.get('type').string() ?? 'Rolling').startsWith('Rolling')) return undefined;
  if (strategy === 'deployment-config') return readRollingParams(field.get('rollingParams'));
  const settings = field.get('rollingUpdate');
  const isDaemon = strategy === 'daemon-set';
  const update = isDaemon ? readSurge(settings, 0, 1) : readSurge(settings, QUARTER, QUARTER);
  // A patch may show only one of maxSurge and maxUnavailable.
  if (update && settings.notes.certainty === 'whole') checkSurgeAndUnavailable(settings, update, isDaemon);
  return update;
}

function checkSurgeAndUnavailable(settings: Field, { surge, unavailable }: RollingUpdate, isDaemon: boolean): void {
  const [maxSurge, maxUnavailable] = [settings.get('maxSurge'), settings.get('maxUnavailable')];
  const isAbove100Percent = (value: PodsOrPercent): boolean => typeof value !== 'number' && value.percent > 100;
  if (isAbove100Percent(unavailable)) noteInvalidCount(maxUnavailable, 'is above 100%');
  else if (isDaemon && isAbove100Percent(surge)) noteInvalidCount(maxSurge, 'is above 100%');
  else if (isZero(surge) && isZero(unavailable)) noteInvalidCount(maxUnavailable, 'needs a maxSurge above 0');
  else if (isDaemon && !isZero(surge) && !isZero(unavailable))
    noteInvalidCount(maxSurge, 'needs maxUnavailable: 0 in a DaemonSet');
}

function readArgoStrategy(strategy: Field): RollingUpdate | undefined {
  if (strategy.get('blueGreen').present) return FULL_SURGE;
  const canary = strategy.get('canary');
  // Argo Rollouts accepts a quoted number too.
  if (!canary.get('trafficRouting').present) return readSurge(canary.withoutNotes(), QUARTER, QUARTER);
  // With dynamicStableScale, the stable pods are removed as traffic shifts, which depends on the router.
  const dynamic = canary.get('dynamicStableScale');
  return dynamic.boolean() || dynamic.unknown ? undefined : FULL_SURGE;
}

/** OpenShift defaults each value to 25% only if the other value is absent or 0. */
function readRollingParams(params: Field): RollingUpdate | undefined {
  const getDefault = (otherKey: string): PodsOrPercent =>
    /^0%?$/.test(params.get(otherKey).string() ?? '0') ? QUARTER : 0;
  return readSurge(params, getDefault('maxUnavailable'), getDefault('maxSurge'));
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
  return { surge, unavailable, unavailableOrigin: maxUnavailable.origin, keepsOldPods: false };
}

function readPodsOrPercent(field: Field, fallback: PodsOrPercent): PodsOrPercent | undefined {
  if (!field.present && !field.unknown) return fallback;
  const percent = /^(\d{1,6})%$/.exec(field.string() ?? '')?.[1];
  return percent === undefined ? readCount(field, undefined).value : { percent: Number(percent) };
}

function isZero(value: PodsOrPercent): boolean {
  return (typeof value === 'number' ? value : value.percent) === 0;
}
