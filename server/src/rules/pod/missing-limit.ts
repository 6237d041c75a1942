import type { Subject } from '../../capacity/predictions';
import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import { blockOf } from '../places';
import type { Finding } from '../rule';
import { addLimit, judgedContainers, lacking } from './supply-values';

export function missingLimitOf(resource: ComputeResource, consequence: string): (subject: Subject) => Finding[] {
  return (subject) =>
    judgedContainers(subject)
      .filter((container) => lacking(subject, container, 'limits').includes(resource))
      .map((container) => {
        const finding: Finding = {
          origin: container.origin,
          causes: [blockOf(container)],
          message: `Container ${container.name} has no ${resource} limit, so ${consequence}.`,
          fixes: (context) => addLimit(subject, container, resource, context),
          excusing: (values) => (values.includes(`limits.${resource}`) ? undefined : finding),
        };
        return finding;
      });
}
