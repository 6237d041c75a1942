import type {
  Autoscaler,
  ContainerPolicy,
  PodCount,
  UtilisationTarget,
  VerticalAutoscaler,
} from '../../kubernetes/objects/objects';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import type { Field } from '../field';
import { noteInvalidCount, parseWholeNumber, readAmount, readAmounts, readCount, readTextAmount } from './amounts';
import { readReference, type ObjectBody } from './workload';

export function readHorizontalAutoscaler(object: Field): ObjectBody<Autoscaler> {
  const spec = object.get('spec');
  const metrics = spec.get('metrics');
  const legacyTarget = spec.get('targetCPUUtilizationPercentage');
  checkPercentage(legacyTarget);
  const hasLegacyMetrics = object.at(['metadata', 'annotations', 'autoscaling.alpha.kubernetes.io/metrics']).present;
  // With no metrics, Kubernetes targets 80% of the CPU request.
  const hasDefaultMetric =
    metrics.items().length === 0 && !metrics.unknown && (legacyTarget.present || !hasLegacyMetrics);
  const origin = (legacyTarget.present ? legacyTarget : spec.at(['scaleTargetRef', 'name'])).origin;
  // With the HPAScaleToZero feature gate, an External or Object metric allows a minimum of 0.
  const mayReachZero =
    spec.notes.certainty !== 'whole' ||
    metrics.unknown ||
    metrics.items().some((metric) => /^(?:External|Object)$/.test(metric.get('type').string() ?? ''));
  const scales = readReference(spec.get('scaleTargetRef'));
  const min = readCount(spec.get('minReplicas'), 1, mayReachZero ? 0 : 1);
  const max = readCount(spec.get('maxReplicas'), undefined, 1);
  checkReplicaBounds(spec, min, max);
  const defaultTarget = { origin, resource: 'cpu', container: undefined, isAverage: false };
  const targets = hasDefaultMetric ? [defaultTarget] : metrics.items().flatMap(readMetric);
  return { type: 'autoscaler', scales, min, max, scalesFromZero: false, ...partitionTargets(targets) };
}

function checkReplicaBounds(spec: Field, min: PodCount, max: PodCount): void {
  const isWhole = spec.notes.certainty === 'whole' && !spec.partlyUnknown;
  if (isWhole && !max.written && spec.get('scaleTargetRef').present)
    noteInvalidCount(spec.get('maxReplicas'), 'is missing');
  if (isWhole && (min.value ?? 0) > (max.value ?? Infinity))
    noteInvalidCount(spec.get('minReplicas'), `is above maxReplicas: ${max.value ?? ''}`);
}

type MetricTarget = UtilisationTarget & { readonly isAverage: boolean };

function partitionTargets(targets: readonly MetricTarget[]): Pick<Autoscaler, 'utilisation' | 'averages'> {
  return {
    utilisation: targets.filter(({ isAverage }) => !isAverage),
    averages: targets.filter(({ isAverage }) => isAverage),
  };
}

function readMetric(metric: Field): MetricTarget[] {
  const source = metric.get(metric.get('type').string() === 'ContainerResource' ? 'containerResource' : 'resource');
  const name = source.get('name').text();
  // In each pair, the second field is the spelling of autoscaling/v2beta1.
  const percentage = [source.at(['target', 'averageUtilization']), source.get('targetAverageUtilization')].find(
    isPresent,
  );
  const average = [source.at(['target', 'averageValue']), source.get('targetAverageValue')].find(isPresent);
  if (percentage) checkPercentage(percentage);
  if (!name || name.unknown || (!percentage && !average)) return [];
  const nanos = average && readAmount(average, 'target', average.key, name.value).quantity?.nanos;
  if (average && nanos !== undefined && nanos <= 0n) noteInvalidCount(average, 'is not above 0');
  return [
    { origin: name.origin, resource: name.value, container: source.get('container').string(), isAverage: !!average },
  ];
}

function isPresent({ present }: Field): boolean {
  return present;
}

/** Notes an invalid target percentage. People often write 0.8 or 80% for 80. */
function checkPercentage(field: Field): void {
  const [, number, percentSign] = /^(-?\d{0,4}\.?\d{1,2}) ?(%?)$/.exec(field.string() ?? '') ?? [];
  if (number === undefined || (field.integer() ?? 0) > 0) return;
  const meant = Math.round(Number(number) * (Number(number) < 1 && !percentSign ? 100 : 1));
  noteInvalidCount(field, 'is not a plain positive integer (no % sign or quotes)', meant > 0 ? meant : undefined);
}

function readTrigger(trigger: Field): MetricTarget[] {
  const [type, value] = [trigger.get('type'), trigger.at(['metadata', 'value'])];
  const resource = type.string();
  const metricType = trigger.get('metricType').string() ?? trigger.at(['metadata', 'type']).string();
  const isAverage = metricType === 'AverageValue';
  if ((resource !== 'cpu' && resource !== 'memory') || (metricType !== 'Utilization' && !isAverage)) return [];
  if (isAverage && value.present) readTextAmount(value, 'target', resource);
  return [{ origin: type.origin, resource, container: trigger.at(['metadata', 'containerName']).string(), isAverage }];
}

export function readScaledObject(object: Field): ObjectBody<Autoscaler> {
  const spec = object.get('spec');
  const getKedaAnnotation = (key: string): Field =>
    object.at(['metadata', 'annotations', `autoscaling.keda.sh/${key}`]);
  const pausedReplicas = getKedaAnnotation('paused-replicas');
  const pinnedCount = pausedReplicas.present
    ? { value: parseWholeNumber(pausedReplicas), origin: pausedReplicas.origin, written: false }
    : undefined;
  // KEDA treats any value other than false as a pause.
  const isPaused = !/^(?:0|f|false)$/i.test(getKedaAnnotation('paused').string() ?? 'false');
  const idleReplicas = spec.get('idleReplicaCount');
  return {
    type: 'autoscaler',
    scales: isPaused && !pinnedCount ? undefined : readReference(spec.get('scaleTargetRef'), 'Deployment'),
    min: pinnedCount ?? readCount(idleReplicas.present ? idleReplicas : spec.get('minReplicaCount'), 0),
    max: pinnedCount ?? readCount(spec.get('maxReplicaCount'), 100),
    scalesFromZero: true,
    ...partitionTargets(spec.items('triggers').flatMap(readTrigger)),
  };
}

export function readVerticalAutoscaler(object: Field): ObjectBody<VerticalAutoscaler> {
  const spec = object.get('spec');
  object.notes.crdTypedPaths.push(spec.path);
  return {
    type: 'vertical-autoscaler',
    scales: mayBeOff(spec.at(['updatePolicy', 'updateMode'])) ? undefined : readReference(spec.get('targetRef')),
    policies: spec.at(['resourcePolicy', 'containerPolicies']).items().map(readPolicy),
  };
}

function readPolicy(policy: Field): ContainerPolicy {
  const controlled = policy.get('controlledResources');
  return {
    container: policy.get('containerName').string() ?? '',
    resources: mayBeOff(policy.get('mode')) ? [] : controlled.present ? controlled.strings() : COMPUTE,
    scalesLimits: policy.get('controlledValues').string() !== 'RequestsOnly',
    minAllowed: readAmounts(policy.get('minAllowed'), 'minAllowed'),
    maxAllowed: readAmounts(policy.get('maxAllowed'), 'maxAllowed'),
  };
}

function mayBeOff(mode: Field): boolean {
  return mode.unknown || mode.string() === 'Off';
}
