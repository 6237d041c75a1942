// Rules on ResourceQuotas themselves, whichever objects they apply to.
import { isExtended } from '../../kubernetes/objects/resource-names';
import { isQuotaName, normalizeQuotaKey, STANDARD_QUOTA_NAMES } from '../../kubernetes/quota/keys';
import type { Problem } from '../../kubernetes/validation/problem';
import { findClosestSpelling } from '../../manifest/spelling';
import { validatePolicy } from '../../targets/policy/effective-policy';
import { quotaWith, toExample } from '../examples';
import { renameTo } from '../fix';
import { suggestRename, toFinding } from '../problems';
import { OBJECT_TRAITS, type Finding, type Rule } from '../rule';

export const invalidQuota: Rule = {
  id: 'invalid-quota',
  severity: 'error',
  ...OBJECT_TRAITS,
  summary: 'A ResourceQuota is not valid.',
  reason:
    'A key without a slash must be one of the standard names, counts must be whole numbers, and each scope supports only certain keys.',
  example: toExample(quotaWith('{ «request→requests».cpu: 2 }')),
  checkWorkload({ prediction: { object } }) {
    const problems = object.type === 'quota' ? validatePolicy(object) : [];
    return problems.filter(({ code }) => code === 'policy').map(suggestKey);
  },
};

function suggestKey(problem: Problem): Finding {
  const { resource: key, message } = problem;
  if (key === undefined) return toFinding(problem);
  const meant =
    key === 'storage' ? 'requests.storage' : (toCountKey(key) ?? findClosestSpelling(key, STANDARD_QUOTA_NAMES));
  return meant ? suggestRename(problem, message, meant, false) : toFinding(problem);
}

/** OpenShift charges these quota keys itself. */
const CHARGED_ELSEWHERE = /^openshift\.io\//;

export const unchargedQuotaKey: Rule = {
  id: 'uncharged-quota-key',
  severity: 'warning',
  ...OBJECT_TRAITS,
  summary: 'Kubernetes accepts a quota key, but the key limits nothing.',
  reason:
    'A quota limits an extended resource only with the key requests.NAME, and objects outside the core API only with the key count/PLURAL.GROUP. Any other key with a slash limits nothing.',
  example: toExample(quotaWith('{ «limits→requests».nvidia.com/gpu: 2 }')),
  *checkWorkload({ prediction: { object } }) {
    if (object.type !== 'quota') return;
    for (const [key, { origin }] of object.hard) {
      if (!isQuotaName(key) || normalizeQuotaKey(key) || CHARGED_ELSEWHERE.test(key)) continue;
      const meant = findChargedKey(key);
      // If the quota also has the key that works, this key is redundant but harmless.
      if (meant && object.hard.has(meant)) {
        yield { origin, onKey: true, message: `The key ${key} has no effect. Kubernetes enforces only ${meant}.` };
      } else {
        const message = `The key ${key} has no effect, because Kubernetes counts nothing against it.${meant ? ` Did you mean ${meant}?` : ''}`;
        // The renamed key starts to reject pods that are admitted today.
        const fixes = meant ? [{ ...renameTo(origin, meant, false), explicitOnly: true }] : [];
        yield { origin, onKey: true, message, fixes: () => fixes };
      }
    }
  },
};

function findChargedKey(key: string): string | undefined {
  if (key.startsWith('count/')) return toCountKey(key.slice('count/'.length));
  const resource = key.replace(/^limits\./, '');
  return isExtended(resource) && !key.includes('.k8s.io/') ? `requests.${resource}` : undefined;
}

const GROUPS = {
  apps: ['deployments', 'replicasets', 'statefulsets', 'daemonsets'],
  batch: ['jobs', 'cronjobs'],
  'networking.k8s.io': ['ingresses', 'networkpolicies'],
  autoscaling: ['horizontalpodautoscalers'],
  policy: ['poddisruptionbudgets'],
  'rbac.authorization.k8s.io': ['roles', 'rolebindings'],
};

/** Returns the quota key that counts a resource, such as `count/deployments.apps` for `deployments`. */
function toCountKey(plural: string): string | undefined {
  const [group] = Object.entries(GROUPS).find(([, plurals]) => plurals.includes(plural)) ?? [];
  return group && `count/${plural}.${group}`;
}
