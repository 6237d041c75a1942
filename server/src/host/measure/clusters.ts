// Detects a Prometheus that holds several clusters, and finds the labels that tell the clusters apart.
import { compareText, groupBy } from '../../base/collections';
import { joinBriefly } from '../../kubernetes/formatting';
import { ClusterError } from '../cluster/kubectl';
import type { PrometheusClient, Series, TimeSpan } from './prometheus-client';
import { buildSelector, SERIES } from './queries';
import { indexFigures } from './summarise';

export type ClusterLabels = Readonly<Record<string, string>>;

const CLUSTER_LABEL = /cluster/i;
/** Labels that describe the pod or its node. */
const POD_LABEL =
  /^(?:__name__|figure|namespace|pod|uid|owner_\w+)$|(?:^|_)node_?(?:name|ip|id|type|pool|group)?$|kubernetes_io_|availability_zone/i;
/** Labels that nearly always name a machine, or one replica of a highly available Prometheus. */
const MACHINE_LABEL = /(?:^|_)(?:host|instance)_?(?:name|ip|id|type|group)?$|replica/i;
/** Labels of a scrape configuration. Two scrape jobs often report the same pods. */
const SCRAPE_LABEL = /^(?:job|service|endpoint)$/;
/** Gaps in scraping can leave up to this share of a cluster's objects recorded only under another label value. */
const MAX_FOREIGN_SHARE = 0.1;

/** Nothing was saved. Measuring again with one of the `choices` as labels selects that cluster. */
export class SeveralClustersError extends ClusterError {
  constructor(
    serverName: string,
    readonly choices: readonly ClusterLabels[],
  ) {
    const names = choices.map((labels) => Object.values(labels).map((value) => value || '(no label)'));
    const flags = Object.entries(choices[0] ?? {}).map(([name, value]) => `--label ${name}=${value}`);
    super(
      `${serverName} contains metrics from several clusters: ${joinBriefly(names.map((values) => values.join('/')))}. Select a cluster by its labels, for example with ${flags.join(' ')}, or under prometheus in .kube-headroom.yaml.`,
    );
  }
}

/** A set of labels, and the pods that they select. */
interface Selection {
  readonly labels: ClusterLabels;
  readonly pods: readonly Series[];
}

/** The values of one label under which the same pods are reported. `value` is the one that has the most pods. */
interface ValueGroup {
  readonly value: string;
  readonly values: ReadonlySet<string>;
  readonly pods: readonly Series[];
}

/**
 * Throws if the series of `buildObjectsQuery` come from several clusters. A label separates clusters if its values have
 * different pods, and each pod's ReplicaSet and cAdvisor series have the pod's value. Prometheus replicas fail the
 * first test. Shards of kube-state-metrics and per-node agents fail the second.
 */
export async function requireOneCluster(
  client: PrometheusClient,
  objects: readonly Series[],
  { labels, namespace }: { readonly labels: ClusterLabels; readonly namespace: string | undefined },
  span: TimeSpan,
): Promise<void> {
  const figures = indexFigures(objects);
  const replicaSets = groupBy(figures('ReplicaSet'), (replicaSet) => getNamespacedName(replicaSet, 'replicaset'));

  /** Whether the ReplicaSets of a group's pods have the group's value of the label too. */
  const agreesWithReplicaSets = (name: string, { values, pods }: ValueGroup): boolean => {
    const owners = pods.flatMap((pod) =>
      pod.labels.owner_kind === 'ReplicaSet' ? [replicaSets.get(getNamespacedName(pod, 'owner_name'))] : [],
    );
    const found = owners.filter((series) => series !== undefined);
    const matching = found.filter((series) => series.some((replicaSet) => values.has(replicaSet.labels[name] ?? '')));
    return found.length - matching.length <= MAX_FOREIGN_SHARE * found.length;
  };
  /** Whether cAdvisor reports the group's pods, and hardly any others, under the group's value of the label. */
  const agreesWithCadvisor = async (within: Selection, name: string, group: ValueGroup): Promise<boolean> => {
    const scope = { labels: { ...within.labels, ...(namespace && { namespace }), [name]: group.value } };
    const selector = buildSelector('', scope, `__name__=~"${SERIES.cpu}|${SERIES.memory}"`);
    const reported = await client.listLabelValues('pod', selector, span);
    const [matching = 0, total = 0] = [group, within].map(({ pods }) => {
      const names = new Set(pods.map((pod) => pod.labels.pod));
      return reported.filter((pod) => names.has(pod)).length;
    });
    return matching > 0 && total - matching <= MAX_FOREIGN_SHARE * total;
  };
  const splitByLabel = async (within: Selection, name: string): Promise<Selection[]> => {
    const groups = groupValues(within.pods, name);
    if (groups.length < 2) return [within];
    // A label needs two values that pass both tests, unless its name contains "cluster".
    let confirmedCount = CLUSTER_LABEL.test(name) ? groups.length : 0;
    for (const group of groups)
      if (confirmedCount < 2 && agreesWithReplicaSets(name, group) && (await agreesWithCadvisor(within, name, group)))
        confirmedCount++;
    if (confirmedCount < 2) return [within];
    return groups.map(({ value, pods }) => ({ labels: { ...within.labels, [name]: value }, pods }));
  };

  const splitByEach = async (names: readonly string[]): Promise<Selection[]> => {
    let clusters: Selection[] = [{ labels, pods: figures('Pod') }];
    for (const name of names) {
      const parts: Selection[][] = [];
      for (const cluster of clusters) parts.push(await splitByLabel(cluster, name));
      clusters = parts.flat();
    }
    return clusters;
  };

  const candidates = listCandidateLabels(figures('Pod'));
  let clusters = await splitByEach(candidates.filter((name) => CLUSTER_LABEL.test(name) || !MACHINE_LABEL.test(name)));
  // Two running pods with one name prove that there are several clusters, so even an unlikely label may name them.
  const [duplicate] = figures('duplicates');
  if (clusters.length === 1 && duplicate) clusters = await splitByEach(candidates);
  const choices = clusters.map((cluster) => cluster.labels);
  if (choices.length > 1) throw new SeveralClustersError(client.name, choices);
  if (duplicate)
    throw new ClusterError(
      `${client.name} contains metrics from several clusters: two running pods are both named ${duplicate.labels.pod ?? ''}. No label identifies the cluster in both the kube-state-metrics and cAdvisor metrics. Add an external label to each cluster's Prometheus.`,
    );
}

/** Returns the likeliest labels first: those named after clusters, and then those with the fewest values. */
function listCandidateLabels(pods: readonly Series[]): string[] {
  const names = [...new Set(pods.flatMap(({ labels }) => Object.keys(labels)))];
  return names
    .filter((name) => CLUSTER_LABEL.test(name) || !POD_LABEL.test(name))
    .map((name) => ({
      name,
      isNamed: CLUSTER_LABEL.test(name),
      count: new Set(pods.map(({ labels }) => labels[name])).size,
    }))
    .filter(({ count }) => count > 1)
    .sort(
      (left, right) =>
        Number(right.isNamed) - Number(left.isNamed) || left.count - right.count || compareText(left.name, right.name),
    )
    .map(({ name }) => name);
}

/** Merges the values of a label that report the same pod. Only a UID proves that, except for a scrape job's label. */
function groupValues(pods: readonly Series[], name: string): ValueGroup[] {
  const getValue = ({ labels }: Series): string => labels[name] ?? '';
  const byValue = groupBy(pods, getValue);
  const groups = new Map([...byValue.keys()].map((value) => [value, new Set([value])]));
  const identify = (pod: Series): string | undefined =>
    (pod.labels.uid ?? SCRAPE_LABEL.test(name))
      ? `${getNamespacedName(pod, 'pod')}/${pod.labels.uid ?? ''}`
      : undefined;
  for (const [identity, [first, ...copies]] of groupBy(pods, identify))
    for (const copy of identity === undefined ? [] : copies) {
      const [kept, joined] = [first, copy].map((pod) => groups.get(getValue(pod)));
      if (!kept || !joined || kept === joined) continue;
      for (const value of joined) groups.set(value, kept.add(value));
    }
  const countPods = (value: string): number => byValue.get(value)?.length ?? 0;
  return [...new Set(groups.values())]
    .map((values) => ({
      value: [...values].reduce((best, value) => (countPods(value) > countPods(best) ? value : best)),
      values,
      pods: [...values].flatMap((value) => byValue.get(value) ?? []),
    }))
    .sort((left, right) => compareText(left.value, right.value));
}

function getNamespacedName({ labels }: Series, label: string): string {
  return `${labels.namespace ?? ''}/${labels[label] ?? ''}`;
}
