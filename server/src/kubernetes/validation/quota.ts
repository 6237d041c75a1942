import type { QuotaScope, ResourceQuota } from '../objects/objects';
import { COMPUTE } from '../objects/resource-names';
import { isWhole } from '../quantity';
import { isQuotaName, isStandardQuotaName, mustBeWhole } from '../quota/keys';
import { toPolicyProblem, type Problem } from './problem';

const POD_KEYS = ['pods', ...COMPUTE.flatMap((name) => [name, `requests.${name}`, `limits.${name}`])];
const KEYS_BY_SCOPE = new Map<string, readonly string[]>([
  ['BestEffort', ['pods']],
  ['NotBestEffort', POD_KEYS],
  ['Terminating', POD_KEYS],
  ['NotTerminating', POD_KEYS],
  ['PriorityClass', POD_KEYS],
  ['CrossNamespacePodAffinity', POD_KEYS],
  ['VolumeAttributesClass', ['persistentvolumeclaims', 'requests.storage']],
]);

export function validateQuota(quota: ResourceQuota): Problem[] {
  const problems: Problem[] = [];
  for (const [key, { origin, quantity, text }] of quota.hard) {
    if (!isQuotaName(key)) {
      const message = `${key} is not something that a quota can limit.`;
      problems.push({ code: 'policy', origin, onKey: true, resource: key, message });
    } else if (quantity && quantity.nanos < 0n) {
      problems.push({ code: 'negative', origin, message: `${key}: ${text} is negative.` });
    } else if (quantity && mustBeWhole(key) && !isWhole(quantity)) {
      problems.push(toPolicyProblem(origin, `${key}: ${text} must be a whole number.`));
    }
  }
  for (const scope of quota.scopes) {
    const found = scope.name.unknown ? undefined : (checkScope(scope, quota) ?? checkOperator(scope));
    if (found) problems.push(found);
  }
  return problems;
}

function checkScope({ name, operator }: QuotaScope, { hard, scopes }: ResourceQuota): Problem | undefined {
  const allowed = KEYS_BY_SCOPE.get(name.value);
  if (!allowed) {
    const names = [...KEYS_BY_SCOPE.keys()].join(', ');
    return toPolicyProblem(name.origin, `${name.value} is not a quota scope. Use one of ${names}.`);
  }
  const disallowed = [...hard.keys()].find((key) => isStandardQuotaName(key) && !allowed.includes(key));
  if (disallowed)
    return toPolicyProblem(
      name.origin,
      `A quota with scope ${name.value} cannot limit ${disallowed}, only ${allowed.join(', ')}.`,
    );
  // Opposite scopes are rejected only if both are in `scopes`, or both in `scopeSelector`.
  const opposite = scopes.find((scope) => `Not${scope.name.value}` === name.value && !scope.operator === !operator);
  return opposite && toPolicyProblem(name.origin, `No pod is both ${opposite.name.value} and ${name.value}.`);
}

function checkOperator({ name, operator, values }: QuotaScope): Problem | undefined {
  if (!operator || operator.unknown) return undefined;
  const { value, origin } = operator;
  if (value !== 'Exists' && !name.value.endsWith('Class'))
    return toPolicyProblem(origin, `Scope ${name.value} takes only the operator Exists.`);
  if (value === 'In' || value === 'NotIn')
    return values.length > 0 ? undefined : toPolicyProblem(origin, `${value} needs at least one value.`);
  if (value === 'Exists' || value === 'DoesNotExist')
    return values.length === 0 ? undefined : toPolicyProblem(origin, `${value} takes no values.`);
  return toPolicyProblem(origin, 'operator must be In, NotIn, Exists or DoesNotExist.');
}
