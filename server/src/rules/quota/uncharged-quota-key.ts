import { isExtended } from '../../kubernetes/objects/resource-names';
import { chargeKey, isQuotaName } from '../../kubernetes/quota/keys';
import { mended, quotaWith } from '../examples';
import { renameTo } from '../fix';
import { OBJECT_TRAITS, type Rule } from '../rule';
import { qualifiedCountOf } from './spellings';

/** OpenShift charges these itself. */
const CHARGED_ELSEWHERE = /^openshift\.io\//;

export const unchargedQuotaKey: Rule = {
  id: 'uncharged-quota-key',
  severity: 'warning',
  ...OBJECT_TRAITS,
  summary: 'A quota key is accepted, but nothing is ever charged to it.',
  reason:
    'An extended resource is charged only as requests.NAME, and an object outside the core API only as count/PLURAL.GROUP. Any other key with a slash limits nothing.',
  example: mended(quotaWith('{ limits.nvidia.com/gpu: 2 }'), 'limits', 'requests'),
  *alone({ prediction: { object } }) {
    if (object.type !== 'quota') return;
    for (const [key, { origin }] of object.hard) {
      if (!isQuotaName(key) || chargeKey(key) || CHARGED_ELSEWHERE.test(key)) continue;
      const meant = chargedFormOf(key);
      // Beside the key that works, it is redundant but harmless.
      if (meant && object.hard.has(meant)) {
        yield { origin, onKey: true, message: `Nothing is ever charged to ${key}. Only ${meant} counts.` };
      } else {
        const message = `Nothing is ever charged to ${key}, so it limits nothing.${meant ? ` Did you mean ${meant}?` : ''}`;
        // The renamed key starts to reject pods that are admitted today.
        const fixes = meant ? [{ ...renameTo(origin, meant, false), onRequest: true }] : [];
        yield { origin, onKey: true, message, fixes: () => fixes };
      }
    }
  },
};

function chargedFormOf(key: string): string | undefined {
  if (key.startsWith('count/')) return qualifiedCountOf(key.slice('count/'.length));
  const resource = key.replace(/^limits\./, '');
  return isExtended(resource) && !key.includes('.k8s.io/') ? `requests.${resource}` : undefined;
}
