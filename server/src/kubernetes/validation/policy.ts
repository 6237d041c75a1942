import { exceeds, type Amount } from '../objects/amount';
import { BOUNDS, type LimitRange, type LimitRangeItem, type QuotaScope, type ResourceQuota } from '../objects/objects';
import { isSameOrigin, type Origin } from '../objects/origin';
import { allowsOvercommit, COMPUTE, isContainerResource, isQualifiedName } from '../objects/resource-names';
import { isWhole, MILLI, UNIT } from '../quantity';
import { isQuotaName, isStandardQuotaName, mustBeWhole } from '../quota/keys';
import { suggestChanges, toPolicyProblem, type Problem } from './problem';

const LIMIT_TYPES = ['Container', 'Pod', 'PersistentVolumeClaim'];
const ASCENDING = ['min', 'defaultRequest', 'default', 'max'] as const;

export function validateLimitRange({ items }: LimitRange): Problem[] {
  const problems: Problem[] = [];
  const seen = new Set<string>();
  for (const item of items) {
    const { appliesTo } = item;
    if (appliesTo?.unknown) continue;
    const type = appliesTo?.value ?? '';
    const origin = appliesTo?.origin ?? item.origin;
    if (!LIMIT_TYPES.includes(type) && !(type.includes('/') && isQualifiedName(type))) {
      const meant = LIMIT_TYPES.filter((name) => name.toLowerCase() === type.toLowerCase());
      const message = 'type must be Container, Pod or PersistentVolumeClaim.';
      problems.push({ code: 'policy', origin, message, remedies: suggestChanges(origin, meant) });
      continue;
    }
    if (seen.has(type)) problems.push(toPolicyProblem(origin, `This LimitRange already has an entry of type ${type}.`));
    seen.add(type);
    problems.push(...validateItem(item, type, origin));
  }
  return problems;
}

function* validateItem(item: LimitRangeItem, type: string, typeOrigin: Origin): Generator<Problem> {
  if (type === 'PersistentVolumeClaim' && !item.min.has('storage') && !item.max.has('storage')) {
    yield toPolicyProblem(typeOrigin, 'An entry of type PersistentVolumeClaim needs a min or a max for storage.');
  }
  const forPods = type === 'Container' || type === 'Pod';
  const resources = new Set<string>();
  for (const bound of BOUNDS) {
    for (const [resource, { origin, via }] of item[bound]) {
      // A derived default is checked only in the field that it was copied from.
      if (via) continue;
      if (type === 'Pod' && (bound === 'default' || bound === 'defaultRequest')) {
        const message = `An entry of type Pod cannot have a ${bound}. Use type Container.`;
        yield { code: 'policy', origin, onKey: true, message };
      } else if (forPods ? isContainerResource(resource) : resource === 'storage' || isQuotaName(resource)) {
        resources.add(resource);
      } else {
        const message = `${resource} is not a resource name for type ${type}.`;
        yield { code: 'policy', origin, onKey: true, resource, message };
      }
    }
  }
  for (const resource of resources) {
    const problem = checkOrder(item, resource) ?? checkRatio(item, resource);
    if (problem) yield problem;
  }
}

function checkOrder(item: LimitRangeItem, resource: string): Problem | undefined {
  // A derived default is named after the field that it was copied from.
  const describe = ({ origin, text }: Amount): string => `${String(origin.path.at(-2))} ${text}`;
  const amounts = ASCENDING.flatMap((bound) => item[bound].get(resource) ?? []);
  for (const [index, lower] of amounts.entries()) {
    const upper = amounts.slice(index + 1).find((amount) => exceeds(lower, amount));
    if (!upper) continue;
    const message = `For ${resource}, ${describe(lower)} is above ${describe(upper)}. The order must be min, defaultRequest, default, max.`;
    return { ...toPolicyProblem(lower.origin, message), against: upper };
  }
  const request = item.defaultRequest.get(resource);
  const limit = item.default.get(resource);
  if (allowsOvercommit(resource) || !request || !limit || isSameOrigin(request.origin, limit.origin)) return undefined;
  const message = `${resource} cannot be overcommitted, so ${describe(request)} must equal ${describe(limit)}.`;
  return exceeds(limit, request) ? { ...toPolicyProblem(request.origin, message), against: limit } : undefined;
}

function checkRatio(item: LimitRangeItem, resource: string): Problem | undefined {
  const ratio = item.maxLimitRequestRatio.get(resource);
  if (!ratio?.quantity) return undefined;
  if (ratio.quantity.nanos < UNIT)
    return toPolicyProblem(ratio.origin, `A ratio of ${ratio.text} is below 1, which no pod could meet.`);
  const min = item.min.get(resource);
  const max = item.max.get(resource);
  if (!min?.quantity || !max?.quantity) return undefined;
  // The API server divides in floating point, and this must too in order to agree at the boundary.
  const widestRatio = Number(max.quantity.nanos / MILLI) / Number(min.quantity.nanos / MILLI);
  if (!(Number(ratio.quantity.nanos / MILLI) > widestRatio * 1000)) return undefined;
  return toPolicyProblem(ratio.origin, `A ratio of ${ratio.text} is above max ${max.text} divided by min ${min.text}.`);
}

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
      const message = `${key} is not a valid ResourceQuota key.`;
      problems.push({ code: 'policy', origin, onKey: true, resource: key, message });
    } else if (quantity && quantity.nanos < 0n) {
      problems.push({ code: 'negative', origin, message: `${key}: ${text} is negative.` });
    } else if (quantity && mustBeWhole(key) && !isWhole(quantity)) {
      problems.push(toPolicyProblem(origin, `${key}: ${text} must be a whole number.`));
    }
  }
  for (const scope of quota.scopes) {
    const problem = scope.name.unknown ? undefined : (checkScope(scope, quota) ?? checkOperator(scope));
    if (problem) problems.push(problem);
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
      `A quota with scope ${name.value} cannot limit ${disallowed}. It can limit only ${allowed.join(', ')}.`,
    );
  // Opposite scopes are rejected only if both are in `scopes`, or both in `scopeSelector`.
  const opposite = scopes.find((scope) => `Not${scope.name.value}` === name.value && !scope.operator === !operator);
  return (
    opposite &&
    toPolicyProblem(
      name.origin,
      `The scopes ${opposite.name.value} and ${name.value} conflict, because no pod can match both.`,
    )
  );
}

function checkOperator({ name, operator, values }: QuotaScope): Problem | undefined {
  if (!operator || operator.unknown) return undefined;
  const { value, origin } = operator;
  if (value !== 'Exists' && !name.value.endsWith('Class'))
    return toPolicyProblem(origin, `Scope ${name.value} supports only the operator Exists.`);
  if (value === 'In' || value === 'NotIn')
    return values.length > 0 ? undefined : toPolicyProblem(origin, `The operator ${value} needs at least one value.`);
  if (value === 'Exists' || value === 'DoesNotExist')
    return values.length === 0 ? undefined : toPolicyProblem(origin, `The operator ${value} must have no values.`);
  return toPolicyProblem(origin, 'operator must be In, NotIn, Exists or DoesNotExist.');
}
