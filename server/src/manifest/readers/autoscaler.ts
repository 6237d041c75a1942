import type { Autoscaler, UtilisationTarget } from '../../kubernetes/objects/objects';
import type { Field } from '../field';
import { readCount } from './counts';
import { readReference, type Body } from './workload';

export function readHorizontalAutoscaler(object: Field): Body<Autoscaler> {
  const spec = object.get('spec');
  const metrics = spec.get('metrics');
  const legacyTarget = spec.get('targetCPUUtilizationPercentage');
  const hasLegacyMetrics = object.at(['metadata', 'annotations', 'autoscaling.alpha.kubernetes.io/metrics']).present;
  // With no metrics, Kubernetes aims at 80% of the CPU request.
  const implied = metrics.items().length === 0 && !metrics.unknown && (legacyTarget.present || !hasLegacyMetrics);
  const origin = (legacyTarget.present ? legacyTarget : spec.at(['scaleTargetRef', 'name'])).origin;
  return {
    type: 'autoscaler',
    scales: readReference(spec.get('scaleTargetRef')),
    min: readCount(spec.get('minReplicas'), 1),
    max: readCount(spec.get('maxReplicas'), undefined),
    utilisation: implied ? [{ origin, resource: 'cpu', container: undefined }] : metrics.items().flatMap(readMetric),
  };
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
  return {
    type: 'autoscaler',
    scales: readReference(spec.get('scaleTargetRef'), 'Deployment'),
    min: readCount(spec.get('minReplicaCount'), 0),
    max: readCount(spec.get('maxReplicaCount'), 100),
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
