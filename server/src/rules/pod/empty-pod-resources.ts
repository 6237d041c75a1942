import { computeQos } from '../../kubernetes/admission/qos';
import { hasPodLevelValues } from '../../kubernetes/objects/pod';
import { pod, resources, toExample } from '../examples';
import { unsafeFix } from '../fix';
import { OBJECT_TRAITS, type Rule } from '../rule';

export const emptyPodResources: Rule = {
  id: 'empty-pod-resources',
  severity: 'warning',
  ...OBJECT_TRAITS,
  summary: 'An empty pod-level resources block makes the pod BestEffort.',
  reason:
    "If a pod has its own resources block, even an empty one, Kubernetes derives the QoS class from that block and ignores the containers' values.",
  example: toExample(pod(resources('limits: { cpu: 1, memory: 1Gi }'), ['«resources: {}→»'])),
  *checkWorkload({ prediction }) {
    const admittedPod = prediction.admission?.pod;
    if (!admittedPod?.resources || hasPodLevelValues(admittedPod)) return;
    const classWithoutBlock = computeQos({ ...admittedPod, resources: undefined }).class;
    if (classWithoutBlock === 'BestEffort') return;
    const { origin } = admittedPod.resources;
    yield {
      origin,
      onKey: true,
      message: `This empty pod-level block makes the pod BestEffort, regardless of its containers' requests and limits.${classWithoutBlock ? ` Without the block, the pod is ${classWithoutBlock}.` : ''}`,
      fixes: () => [unsafeFix('Remove the empty block', { ...origin, kind: 'remove' })],
    };
  },
};
