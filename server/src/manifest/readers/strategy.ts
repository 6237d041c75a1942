import type { PodsOrPercent, RollingUpdate } from '../../kubernetes/objects/objects';
import type { Field } from '../field';
import type { WorkloadKind } from '../kinds';
import { noteCount, readCount } from './counts';

const QUARTER = { percent: 25 };
const SECOND_SET: RollingUpdate = {
  surge: { percent: 100 },
  unavailable: 0,
  unavailableOrigin: undefined,
  keepsOldPods: true,
};

/** Undefined where an update adds no pods, or where it is not known how many. */
export function readRollingUpdate(spec: Field, { strategy }: WorkloadKind): RollingUpdate | undefined {
  if (!strategy) return undefined;
  const field = spec.get(strategy === 'daemon-set' ? 'updateStrategy' : 'strategy');
  if (strategy === 'rollout') return readArgoStrategy(field);
  if (!(field.get('type').string() ?? 'Rolling').startsWith('Rolling')) return undefined;
  if (strategy === 'deployment-config') return readRollingParams(field.get('rollingParams'));
  const settings = field.get('rollingUpdate');
  const isDaemon = strategy === 'daemon-set';
  const update = isDaemon ? readSurge(settings, 0, 1) : readSurge(settings, QUARTER, QUARTER);
  // A patch shows only half of the pair.
  if (update && settings.notes.certainty === 'whole') checkPair(settings, update, isDaemon);
  return update;
}

function checkPair(settings: Field, { surge, unavailable }: RollingUpdate, isDaemon: boolean): void {
  const [maxSurge, maxUnavailable] = [settings.get('maxSurge'), settings.get('maxUnavailable')];
  const isOverAll = (value: PodsOrPercent): boolean => typeof value !== 'number' && value.percent > 100;
  if (isOverAll(unavailable)) noteCount(maxUnavailable, 'is above 100%');
  else if (isDaemon && isOverAll(surge)) noteCount(maxSurge, 'is above 100%');
  else if (isZero(surge) && isZero(unavailable)) noteCount(maxUnavailable, 'needs a maxSurge above 0');
  else if (isDaemon && !isZero(surge) && !isZero(unavailable))
    noteCount(maxSurge, 'needs maxUnavailable: 0 in a DaemonSet');
}

function readArgoStrategy(strategy: Field): RollingUpdate | undefined {
  if (strategy.get('blueGreen').present) return SECOND_SET;
  const canary = strategy.get('canary');
  // Argo takes a number in quotes too.
  if (!canary.get('trafficRouting').present) return readSurge(canary.unnoted(), QUARTER, QUARTER);
  // The stable pods then go as the traffic does, which depends on the router.
  const dynamic = canary.get('dynamicStableScale');
  return dynamic.boolean() || dynamic.unknown ? undefined : SECOND_SET;
}

/** OpenShift fills in 25% only while the other value is absent or 0. */
function readRollingParams(params: Field): RollingUpdate | undefined {
  const defaultBeside = (other: string): PodsOrPercent =>
    /^0%?$/.test(params.get(other).string() ?? '0') ? QUARTER : 0;
  return readSurge(params, defaultBeside('maxUnavailable'), defaultBeside('maxSurge'));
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
