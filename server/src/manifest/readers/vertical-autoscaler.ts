import type { ContainerPolicy, VerticalAutoscaler } from '../../kubernetes/objects/objects';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import type { Field } from '../field';
import { readAmounts } from './amounts';
import { readReference, type Body } from './workload';

export function readVerticalAutoscaler(object: Field): Body<VerticalAutoscaler> {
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
