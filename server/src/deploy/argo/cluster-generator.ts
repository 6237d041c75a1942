// The cluster generator of an ApplicationSet, which gives a set of parameters for each cluster that it selects.
import { childAddress } from '../../render/address';
import { Data } from '../../render/data';
import { unsupportedGap, type Gap } from '../../render/gap';
import { matchesSelector } from '../selectors';
import { IN_CLUSTER_SERVER, isInCluster, type Cluster } from './clusters';
import { normalizeName } from './dialect';
import { toParameters, type Parameters } from './parameters';
import { TYPE_LABEL } from './settings';

export interface SelectedClusters {
  readonly rows: readonly Parameters[];
  /** Says what to add, if the generator very likely selects clusters that are not known. */
  readonly gap: Gap | undefined;
}

/** Argo CD has no Secret for its own cluster, unless someone creates one. */
const DEFAULT_CLUSTER = { name: 'in-cluster', nameNormalized: 'in-cluster', server: IN_CLUSTER_SERVER, project: '' };

/** Matches `metadata.labels.KEY` and `index .metadata.labels "KEY"`, in JSON. */
const METADATA_REFERENCE = /\bmetadata\.(labels|annotations)(?:\.| +\\")([\w./-]*\w)/g;

export function selectClusters(selector: Data, clusters: readonly Cluster[], set: Data): SelectedClusters {
  const visible = clusters.filter(({ reach }) => reach !== 'foreign');
  const selected = visible.filter(({ labels }) => matchesSelector(selector, (key) => labels[key]));
  const hasSelector = selector.entries('matchLabels').length + selector.items('matchExpressions').length > 0;
  const addsDefault = !hasSelector && !selected.some(isInCluster);
  const needed = listNeededLabels(selector);
  // Clusters are often registered with the command line, so the Secrets in a repository need not be all of them.
  const hasUnknownLabel = Object.keys(needed).some((key) => !visible.some(({ labels }) => Object.hasOwn(labels, key)));
  const isListed = clusters.some(({ isLabelled }) => isLabelled);
  return {
    rows: [...selected.map(toClusterParameters), ...(addsDefault ? [toParameters(new Data(DEFAULT_CLUSTER))] : [])],
    gap: !isListed && (visible.length === 0 || hasUnknownLabel) ? describeUnknownClusters(needed, set) : undefined,
  };
}

function toClusterParameters(cluster: Cluster): Parameters {
  const { name, server, project, labels, annotations, address } = cluster;
  const metadata = { labels, ...(Object.keys(annotations).length > 0 && { annotations }) };
  const parameters = toParameters(
    new Data({ name, nameNormalized: normalizeName(name), server, project, metadata }),
    ([key, ...path]) => (key === 'metadata' && address ? childAddress(address, path) : undefined),
  );
  return { ...parameters, cluster };
}

/** Returns labels that satisfy a selector, as far as it asks for any. */
function listNeededLabels(selector: Data): Record<string, string> {
  const labels = [
    ...selector.entries('matchLabels').map(([key, value]) => [key, value.string() ?? ''] as const),
    ...selector
      .items('matchExpressions')
      .filter((term) => !term.string('operator')?.includes('Not'))
      .map((term) => [term.string('key') ?? '', term.string('values', 0) ?? 'true'] as const),
  ];
  return Object.fromEntries(labels.filter(([key]) => key !== TYPE_LABEL));
}

/** The entry to add has the labels that the generator selects, and the labels and annotations that the set uses. */
function describeUnknownClusters(clusterLabels: Record<string, string>, set: Data): Gap {
  const used = [...JSON.stringify(set.get('spec').value).matchAll(METADATA_REFERENCE)];
  const format = (map: string, selected: Record<string, string>): string[] => {
    const keys = new Set([
      ...Object.keys(selected),
      ...used.flatMap(([, usedMap, key = '']) => (usedMap === map ? key : [])),
    ]);
    const entries = [...keys].map(
      (key) => `${key}: ${Object.hasOwn(selected, key) ? JSON.stringify(selected[key]) : 'VALUE'}`,
    );
    return entries.length > 0 ? [`${map}: { ${entries.join(', ')} }`] : [];
  };
  const fields = [...format('labels', clusterLabels), ...format('annotations', {})];
  const entry = `{ name: NAME, ${fields.join(', ') || 'server: URL'} }`;
  const remedy = `List each cluster under environments in .kube-headroom.yaml, as ${entry}`;
  return { ...unsupportedGap(`its clusters generator selects clusters that were not found. ${remedy}`), clusterLabels };
}
