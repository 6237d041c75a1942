import type { Subject } from '../../capacity/predictions';
import type { Container } from '../../kubernetes/objects/pod';
import { listed } from '../../kubernetes/units';
import { mended, podWith } from '../examples';
import { blockOf } from '../places';
import type { Finding, Rule } from '../rule';
import { addMissingRequests, judgedContainers, lacking } from './supply-values';

export const missingRequest: Rule = {
  id: 'missing-request',
  severity: 'warning',
  summary: 'A container requests no CPU or no memory.',
  reason:
    'The scheduler reserves only what is requested, so the pod may land on a full node, get the least CPU there and be among the first evicted. A limit, a pod-level value or a LimitRange default also supplies a request.',
  example: mended(podWith('requests: { cpu: 100m }'), '100m', '100m, memory: 128Mi'),
  alone: (subject) =>
    judgedContainers(subject).flatMap((one) => describe(subject, one, lacking(subject, one, 'requests')) ?? []),
};

function describe(subject: Subject, container: Container, missing: readonly string[]): Finding | undefined {
  if (missing.length === 0) return undefined;
  return {
    origin: container.origin,
    causes: [blockOf(container)],
    message: `Container ${container.name} has no ${listed(missing, 'or')} request, so the scheduler reserves none for it.`,
    excess: Object.fromEntries(missing.map((resource) => [resource, 1])),
    fixes: (context) => addMissingRequests(subject, container, context),
    excusing: (values) =>
      describe(
        subject,
        container,
        missing.filter((resource) => !values.includes(`requests.${resource}`)),
      ),
  };
}
