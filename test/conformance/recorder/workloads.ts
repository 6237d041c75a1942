// What a workload's controller and the scheduler make of it.
import { collectionPath } from '../../support/api-server';

export const WORKLOAD_KINDS = ['Deployment', 'ReplicaSet', 'ReplicationController', 'StatefulSet', 'Job'];

export const podsWanted = ({ kind, spec }) =>
  kind === 'Job' ? Math.min(spec.parallelism ?? 1, spec.completions ?? Infinity) : (spec.replicas ?? 1);

const podsCounted = ({ kind, status }) => (kind === 'Job' ? status.active : status.replicas) ?? 0;

/** A conflict or a timeout is not a verdict, and a refused claim is reported again for its pod. */
const isPodRefusal = ({ reason, message }) =>
  reason === 'FailedCreate' && / is (forbidden|invalid): /.test(message) && !message.startsWith('create Claim');

const withoutPodNames = (message, name) => message.replace(new RegExp(`\\b${name}(-[a-z0-9]+)+`, 'g'), `${name}-*`);

/** Waits until the controller has made every pod, or has been refused one and has counted the rest. */
export function createdPods(api, workload) {
  const { namespace, name } = workload.metadata;
  return api.waitFor(`the pods of ${namespace}/${name}`, async () => {
    const refused = (await api.list(namespace, 'Event')).find(isPodRefusal);
    const counted = podsCounted(await api.demand('GET', `${collectionPath(namespace, workload)}/${name}`));
    const pods = await api.list(namespace, 'Pod');
    if (counted !== pods.length) return undefined;
    if (pods.length === podsWanted(workload)) return { pods };
    return refused && { pods, refusal: withoutPodNames(refused.message, name) };
  });
}

const isJudged = ({ spec, status }) =>
  spec.nodeName || status.conditions?.some(({ type, reason }) => type === 'PodScheduled' && reason === 'Unschedulable');

/** Waits until the scheduler has bound or turned down each pod, and returns the Node of each bound one. */
export function boundNodes(api, namespace) {
  return api.waitFor(`the scheduler to judge the pods of ${namespace}`, async () => {
    const pods = await api.list(namespace, 'Pod');
    return pods.every(isJudged) && pods.flatMap(({ spec }) => spec.nodeName ?? []);
  });
}
