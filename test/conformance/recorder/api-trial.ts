import { podFields } from './pod-fields';
import { survivesRecount } from './quota-audit';
import { boundNodes, createdPods, podsWanted, WORKLOAD_KINDS } from './workloads';

/** Creates a case's last object. Returns nothing if timing spoilt the answer. */
export async function tryWithApi(api, { namespace, nodes, subject }) {
  const { ok, body, warnings } = await api.create(namespace, subject.object, subject.text);
  const warning = warnings.length > 0 && { warning: warnings.map((text) => `Warning: ${text}`).join('\n') };
  if (!ok) {
    if (![400, 403, 422].includes(body.code)) throw new Error(`No verdict: ${body.message ?? body}`);
    return { accepted: false, refusal: body.message, ...warning };
  }

  const isWorkload = WORKLOAD_KINDS.includes(body.kind);
  if (!isWorkload && (body.spec?.template || body.spec?.jobTemplate))
    throw new Error(`The recorder cannot tell how many pods a ${body.kind} wants.`);
  const { pods, refusal } = isWorkload ? await createdPods(api, body) : { pods: body.kind === 'Pod' ? [body] : [] };

  // A quota on trial has no use to report.
  const quotas = (await api.list(namespace, 'ResourceQuota')).filter(
    ({ metadata }) => metadata.uid !== body.metadata.uid,
  );
  if (isWorkload) {
    for (const quota of quotas) if (!(await survivesRecount(api, quota))) return undefined;
    if ((await api.list(namespace, 'Pod')).length !== pods.length) return undefined;
  }
  const quotaUsed = Object.fromEntries(quotas.map(({ metadata, status }) => [metadata.name, status.used ?? {}]));

  return {
    accepted: !refusal,
    ...(isWorkload && { replicas: podsWanted(body), admitted: pods.length }),
    ...(nodes.length > 0 && { schedulable: await countBound(api, namespace, nodes) }),
    ...(refusal && { refusal }),
    ...(pods.length > 0 && podFields(pods[0])),
    ...warning,
    ...(!refusal && quotas.length > 0 && { quotaUsed }),
  };
}

async function countBound(api, namespace, nodes) {
  const bound = await boundNodes(api, namespace);
  const foreign = bound.find((name) => !nodes.some(({ object }) => object.metadata.name === name));
  if (foreign) throw new Error(`A pod went to ${foreign}, the Node of another case. Give it a nodeSelector.`);
  return bound.length;
}
