import type { Amount } from '../../kubernetes/objects/amount';
import { getPodSets, type KubernetesObject } from '../../kubernetes/objects/objects';
import { isWithin, type Origin } from '../../kubernetes/objects/origin';
import type { ValueRole } from '../../manifest/manifest';
import { podWith, toExample } from '../examples';
import { set, unsafeFix } from '../fix';
import { OBJECT_TRAITS, type Finding, type Rule } from '../rule';

/** The API server accepts a negative value in a LimitRange, and storage-request reports one in a PVC. */
const SIGN_CHECKED: ValueRole[] = ['requests', 'limits', 'overhead', 'size-limit', 'memory-volume', 'hard', 'node'];

export const negativeQuantity: Rule = {
  id: 'negative-quantity',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'A quantity is below zero.',
  reason: 'Kubernetes rejects negative quantities. -1 does not mean unlimited. To set no limit, remove the key.',
  example: toExample(podWith('limits: { cpu: «-1→1», memory: 1Gi }')),
  checkValue({ amount, key, role, certainty }, { objects }) {
    if (!isNegative(amount) || !SIGN_CHECKED.includes(role)) return undefined;
    if (objects.some((object) => isAtPodLevel(amount.origin, object))) return undefined;
    return { ...describeNegative(key, amount), uncertain: certainty === 'loose' };
  },
  // Pod-level values are checked after admission, because older versions of Kubernetes drop them.
  *checkWorkload({ prediction: { admission, podSet } }) {
    const { requests = [], limits = [] } = (podSet?.spec && admission?.pod.resources) ?? {};
    for (const [key, amount] of [...requests, ...limits])
      if (isNegative(amount) && !amount.via) yield describeNegative(key, amount);
  },
};

function isNegative({ quantity }: Amount): boolean {
  return quantity !== undefined && quantity.nanos < 0n;
}

function isAtPodLevel(origin: Origin, object: KubernetesObject): boolean {
  return getPodSets(object).some(({ spec }) => spec?.resources && isWithin(origin, spec.resources.origin));
}

function describeNegative(key: string, { origin, text }: Amount): Finding {
  return {
    key,
    origin,
    message: `${key}: ${text} is negative, so Kubernetes rejects it. If you mean unlimited, remove the key.`,
    fixes: () => {
      const size = text.trim().slice(1);
      // In other tools, -1 often means "no limit", so 1 is not suggested for it.
      const unsigned = size === '1' ? [] : [unsafeFix(`Change to ${size}`, set(origin, size))];
      return [...unsigned, unsafeFix(`Remove ${key}`, { ...origin, kind: 'remove' })];
    },
  };
}
