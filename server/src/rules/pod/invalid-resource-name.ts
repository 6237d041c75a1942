import { parentOrigin } from '../../kubernetes/objects/origin';
import { CONTAINER_RESOURCES, isContainerResource } from '../../kubernetes/objects/resource-names';
import type { Problem } from '../../kubernetes/validation/problem';
import { findClosestSpelling } from '../../manifest/spelling';
import { MISSING_SPACE } from '../../syntax/edit/value-edits';
import { podWith, toExample } from '../examples';
import { addSpace } from '../fix';
import { reportValidationErrors, suggestRename, toFinding } from '../problems';
import { OBJECT_TRAITS, type Finding, type Rule } from '../rule';

const SYNONYMS = {
  memory: ['mem', 'ram'],
  cpu: ['cores'],
  'ephemeral-storage': ['storage', 'disk'],
  'nvidia.com/gpu': ['gpu', 'gpus'],
};

export const invalidResourceName: Rule = {
  id: 'invalid-resource-name',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'A container uses a resource name that does not exist.',
  reason:
    'The valid names are cpu, memory, ephemeral-storage, hugepages-SIZE, and names with a domain, such as nvidia.com/gpu.',
  example: toExample(podWith('limits: { cpu: 1, «memroy→memory»: 1Gi }')),
  checkWorkload: reportValidationErrors('name', suggestName),
  checkValue({ role, key, certainty, amount: { origin } }) {
    if (role !== 'overhead' || certainty !== 'whole' || isContainerResource(key)) return undefined;
    const message = `${key} is not a resource name.`;
    return suggestName({ code: 'name', origin, onKey: true, resource: key, message });
  },
};

function suggestName(problem: Problem): Finding {
  const { resource = '', origin } = problem;
  if (MISSING_SPACE.test(resource)) {
    const message = `${resource} is read as one name. Put a space after the colon.`;
    return { ...toFinding(problem), message, fixes: () => [addSpace(parentOrigin(origin), 'respell', true)] };
  }
  const [synonym] = Object.entries(SYNONYMS).find(([, names]) => names.includes(resource.toLowerCase())) ?? [];
  const meant = synonym ?? findClosestSpelling(resource, CONTAINER_RESOURCES);
  if (!meant) return toFinding(problem);
  return suggestRename(problem, `${resource} is not a resource name.`, meant, synonym === undefined);
}
