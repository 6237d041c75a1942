import type { Autoscaler, PodCount, UtilisationTarget } from '../../kubernetes/objects/objects';
import type { Field } from '../field';
import { readAmount, readTextAmount } from './amounts';
import { noteCount, readCount, wholeNumberIn } from './counts';
import { readReference, type Body } from './workload';

export function readHorizontalAutoscaler(object: Field): Body<Autoscaler> {
  const spec = object.get('spec');
  const metrics = spec.get('metrics');
  const legacyTarget = spec.get('targetCPUUtilizationPercentage');
  checkPercentage(legacyTarget);
  const hasLegacyMetrics = object.at(['metadata', 'annotations', 'autoscaling.alpha.kubernetes.io/metrics']).present;
  // With no metrics, Kubernetes aims at 80% of the CPU request.
  const implied = metrics.items().length === 0 && !metrics.unknown && (legacyTarget.present || !hasLegacyMetrics);
  const origin = (legacyTarget.present ? legacyTarget : spec.at(['scaleTargetRef', 'name'])).origin;
  // Behind a feature gate, a metric from outside the pods allows a minimum of 0.
  const mayReachZero =
    spec.notes.certainty !== 'whole' ||
    metrics.unknown ||
    metrics.items().some((one) => /^(?:External|Object)$/.test(one.get('type').string() ?? ''));
  return {
    type: 'autoscaler',
    scales: readReference(spec.get('scaleTargetRef')),
    ...inOrder(
      spec,
      readCount(spec.get('minReplicas'), 1, mayReachZero ? 0 : 1),
      readCount(spec.get('maxReplicas'), undefined, 1),
    ),
    scalesFromZero: false,
    ...byKind(
      implied
        ? [{ origin, resource: 'cpu', container: undefined, isAverage: false }]
        : metrics.items().flatMap(readMetric),
    ),
  };
}

function inOrder(spec: Field, min: PodCount, max: PodCount): Pick<Autoscaler, 'min' | 'max'> {
  const isWhole = spec.notes.certainty === 'whole' && !spec.open;
  if (isWhole && !max.written && spec.get('scaleTargetRef').present) noteCount(spec.get('maxReplicas'), 'is missing');
  if (isWhole && (min.value ?? 0) > (max.value ?? Infinity))
    noteCount(spec.get('minReplicas'), `is above maxReplicas: ${max.value ?? ''}`);
  return { min, max };
}

type Target = UtilisationTarget & { readonly isAverage: boolean };

function byKind(targets: readonly Target[]): Pick<Autoscaler, 'utilisation' | 'averages'> {
  return {
    utilisation: targets.filter(({ isAverage }) => !isAverage),
    averages: targets.filter(({ isAverage }) => isAverage),
  };
}

function readMetric(metric: Field): Target[] {
  const source = metric.get(metric.get('type').string() === 'ContainerResource' ? 'containerResource' : 'resource');
  const name = source.get('name').text();
  // The second of each is the spelling of autoscaling/v2beta1.
  const percentage = [source.at(['target', 'averageUtilization']), source.get('targetAverageUtilization')].find(
    isPresent,
  );
  const average = [source.at(['target', 'averageValue']), source.get('targetAverageValue')].find(isPresent);
  if (percentage) checkPercentage(percentage);
  if (!name || name.unknown || (!percentage && !average)) return [];
  const nanos = average && readAmount(average, 'target', average.key, name.value).quantity?.nanos;
  if (average && nanos !== undefined && nanos <= 0n) noteCount(average, 'is not above 0');
  return [
    { origin: name.origin, resource: name.value, container: source.get('container').string(), isAverage: !!average },
  ];
}

function isPresent({ present }: Field): boolean {
  return present;
}

/** People write 0.8 and 80% for 80. */
function checkPercentage(field: Field): void {
  const [, number, sign] = /^(-?\d{0,4}\.?\d{1,2}) ?(%?)$/.exec(field.string() ?? '') ?? [];
  if (number === undefined || (field.integer() ?? 0) > 0) return;
  const meant = Math.round(Number(number) * (Number(number) < 1 && !sign ? 100 : 1));
  noteCount(field, 'is not a whole percentage above 0, without a sign or quotes', meant > 0 ? meant : undefined);
}

function readTrigger(trigger: Field): Target[] {
  const [type, value] = [trigger.get('type'), trigger.at(['metadata', 'value'])];
  const resource = type.string();
  const metricType = trigger.get('metricType').string() ?? trigger.at(['metadata', 'type']).string();
  const isAverage = metricType === 'AverageValue';
  if ((resource !== 'cpu' && resource !== 'memory') || (metricType !== 'Utilization' && !isAverage)) return [];
  if (isAverage && value.present) readTextAmount(value, 'target', resource);
  return [{ origin: type.origin, resource, container: trigger.at(['metadata', 'containerName']).string(), isAverage }];
}

export function readScaledObject(object: Field): Body<Autoscaler> {
  const spec = object.get('spec');
  const pause = (key: string): Field => object.at(['metadata', 'annotations', `autoscaling.keda.sh/${key}`]);
  const pinnedAt = pause('paused-replicas');
  const pinned = pinnedAt.present
    ? { value: wholeNumberIn(pinnedAt), origin: pinnedAt.origin, written: false }
    : undefined;
  // KEDA takes any text but a false for a pause.
  const isPaused = !/^(?:0|f|false)$/i.test(pause('paused').string() ?? 'false');
  const idle = spec.get('idleReplicaCount');
  return {
    type: 'autoscaler',
    scales: isPaused && !pinned ? undefined : readReference(spec.get('scaleTargetRef'), 'Deployment'),
    min: pinned ?? readCount(idle.present ? idle : spec.get('minReplicaCount'), 0),
    max: pinned ?? readCount(spec.get('maxReplicaCount'), 100),
    scalesFromZero: true,
    ...byKind(spec.get('triggers').items().flatMap(readTrigger)),
  };
}
