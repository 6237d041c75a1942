// Admission charges a quota before the object is stored. A StatefulSet controller whose cache lags creates a pod twice,
// and the charge for the second stays until the next recount. An answer from such a run depends on timing.
import { isDeepStrictEqual } from 'node:util';
import { collectionPath } from '../../support/api-server';
import { toComparableQuantities } from '../../support/by-value';

const QUOTA = { apiVersion: 'v1', kind: 'ResourceQuota' };

/** Whether a quota's use is what the quota controller counts from nothing, for a copy of it. */
export async function survivesRecount(api, { metadata: { namespace, name }, spec, status }) {
  const path = collectionPath(namespace, QUOTA);
  const copy = `${name}-recount`;
  await api.demand('POST', path, { ...QUOTA, metadata: { name: copy }, spec });
  const recount = await api.waitFor(`a recount of ${namespace}/${name}`, async () => {
    const { status } = await api.demand('GET', `${path}/${copy}`);
    return status.hard && status;
  });
  return isDeepStrictEqual(toComparableQuantities(recount.used), toComparableQuantities(status.used));
}
