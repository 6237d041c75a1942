import { formatTitle, type KubernetesObject } from '../kubernetes/objects/objects';
import type { Container } from '../kubernetes/objects/pod';
import { findContainerPolicy } from '../kubernetes/vertical-scaling';
import type { Use } from './measurement';

/** Returns the titles of the HPA that scales on a container's resource, and of the VPA that sets the resource. */
export function findAutoscalersForResource(
  autoscalers: readonly KubernetesObject[],
  container: Pick<Container, 'name' | 'role' | 'addedBy'>,
  resource: string,
): Pick<Use, 'scaledBy' | 'setBy'> {
  const horizontal = autoscalers.find(
    (autoscaler) =>
      autoscaler.type === 'autoscaler' &&
      container.role !== 'init' &&
      [...autoscaler.utilisation, ...autoscaler.averages].some(
        (target) => target.resource === resource && (target.container ?? container.name) === container.name,
      ),
  );
  const vertical = autoscalers.find(
    (autoscaler) => autoscaler.type === 'vertical-autoscaler' && findContainerPolicy(autoscaler, container, resource),
  );
  return { scaledBy: horizontal && formatTitle(horizontal), setBy: vertical && formatTitle(vertical) };
}
