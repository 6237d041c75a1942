import { titleOf, type KubernetesObject } from '../kubernetes/objects/objects';
import type { Container } from '../kubernetes/objects/pod';
import { policyFor } from '../kubernetes/vertical-scaling';
import type { Use } from './measurement';

/** Of a workload's autoscalers, those that act on one resource of a container. */
export function autoscalersOn(
  autoscalers: readonly KubernetesObject[],
  container: Pick<Container, 'name' | 'role' | 'addedBy'>,
  resource: string,
): Pick<Use, 'scaledBy' | 'setBy'> {
  const horizontal = autoscalers.find(
    (one) =>
      one.type === 'autoscaler' &&
      container.role !== 'init' &&
      [...one.utilisation, ...one.averages].some(
        (target) => target.resource === resource && (target.container ?? container.name) === container.name,
      ),
  );
  const vertical = autoscalers.find((one) => one.type === 'vertical-autoscaler' && policyFor(one, container, resource));
  return { scaledBy: horizontal && titleOf(horizontal), setBy: vertical && titleOf(vertical) };
}
