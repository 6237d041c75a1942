import { mended, pod, resources } from '../examples';
import { problemsOfKind } from '../problems';
import { OBJECT_TRAITS, type Rule } from '../rule';

const DECLARED = ['resourceClaims:', '  - { name: gpu, resourceClaimTemplateName: one-gpu }'];

export const resourceClaim: Rule = {
  id: 'resource-claim',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: "A container's claims do not match the pod's resourceClaims.",
  reason: 'Each claim that a container uses must be declared by the pod, once, with exactly one source.',
  example: mended(pod(resources('claims: [{ name: card }]'), DECLARED), 'card', 'gpu'),
  alone: problemsOfKind('claim'),
};
