import type { Autoscaler, PodCount, UtilisationTarget } from '../../kubernetes/objects/objects';
import type { Field } from '../field';
import { noteCount, readCount, wholeNumberIn } from './counts';
import { readReference, type Body } from './workload';

export function readHorizontalAutoscaler(object: Field): Body<Autoscaler> {
  const spec = object.get('spec');
  const metrics = spec.get('metrics');
  const legacyTarget = spec.get('targetCPUUtilizationPercentage');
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
    utilisation: implied ? [{ origin, resource: 'cpu', container: undefined }] : metrics.items().flatMap(readMetric),
  };
}

function inOrder(spec: Field, min: PodCount, max: PodCount): Pick<Autoscaler, 'min' | 'max'> {
  const isWhole = spec.notes.certainty === 'whole' && !spec.open;
  if (isWhole && !max.written && spec.get('scaleTargetRef').present) noteCount(spec.get('maxReplicas'), 'is missing');
  if (isWhole && (min.value ?? 0) > (max.value ?? Infinity))
    noteCount(spec.get('minReplicas'), `is above maxReplicas: ${max.value ?? ''}`);
  return { min, max };
}

function readMetric(metric: Field): UtilisationTarget[] {
  const source = metric.get(metric.get('type').string() === 'ContainerResource' ? 'containerResource' : 'resource');
  const name = source.get('name').text();
  const isUtilisation =
    source.at(['target', 'averageUtilization']).present || source.get('targetAverageUtilization').present;
  if (!name || name.unknown || !isUtilisation || source.at(['target', 'averageValue']).present) return [];
  return [{ origin: name.origin, resource: name.value, container: source.get('container').string() }];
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
    utilisation: spec
      .get('triggers')
      .items()
      .flatMap((trigger) => {
        const type = trigger.get('type');
        const resource = type.string();
        const metricType = trigger.get('metricType').string() ?? trigger.at(['metadata', 'type']).string();
        if ((resource !== 'cpu' && resource !== 'memory') || metricType !== 'Utilization') return [];
        return [{ origin: type.origin, resource, container: trigger.at(['metadata', 'containerName']).string() }];
      }),
  };
}
