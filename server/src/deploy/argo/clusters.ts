// The clusters that Argo CD knows, from its cluster Secrets and from `environments` in the config. Only a Secret's
// name, server, project, labels and annotations are read, so its credentials reach no parameter and no message.
import { compareText, uniqueBy } from '../../base/collections';
import { removeLogin } from '../../base/redact';
import { childAddress, type Address } from '../../render/address';
import type { Data } from '../../render/data';
import type { ConfiguredEnvironment } from '../../targets/project';
import { readData } from '../declared-object';
import type { DeployerObject, DeploySpec, Setting } from '../tool';
import { CHART_VALUES, SECRET_PATHS, TYPE_LABEL } from './settings';

type TextMap = Readonly<Record<string, string>>;

export interface Cluster {
  readonly name: string;
  /** Differs from `name` if an entry in the config has the Secret's server. */
  readonly environment: string;
  /** If the real address is not known, this one only stands for the cluster. */
  readonly server: string;
  readonly project: string;
  readonly labels: TextMap;
  readonly annotations: TextMap;
  /** The Secret's `metadata`, unless the config has overridden any of it. */
  readonly address?: Address | undefined;
  /** Whether the deployer's own Argo CD has the cluster. `named` clusters are tied to that deployer by the config. */
  readonly reach: Setting['reach'] | 'named';
  /** The config gives the cluster's labels. */
  readonly isLabelled?: boolean;
  readonly assumption?: string | undefined;
}

export const IN_CLUSTER_SERVER = 'https://kubernetes.default.svc';

/** Matches the name and the addresses of the cluster that Argo CD itself runs in. */
const IN_CLUSTER = /^(?:in-cluster|kubernetes\.default(?:\.svc(?:\.cluster\.local)?)?)$/;
/** Such a name for Argo CD's own cluster says less than the folder of its Applications. */
const GENERAL_NAME = /^(?:(?:in|local|cluster|default)[-_]?)+$/i;
/** This annotation repeats the whole Secret. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
/** Matches a value that is encrypted, or that something fills in later. */
const UNKNOWN_VALUE = /ENC\[|\{\{|\$\{|<[\w:/-]/;

/** Returns every cluster of the deployer's project, sorted by name. */
export function listClusters(deployer: DeployerObject): Cluster[] {
  const { workspace } = deployer.sources;
  const { root, grouping } = workspace.findProject(deployer.home);
  const isHidden = ({ reach }: Cluster): number => Number(reach === 'foreign');
  const all = deployer.settings.flatMap(readClusters).sort((left, right) => isHidden(left) - isHidden(right));
  const secrets = new Set(uniqueBy(all, ({ name }) => name));
  const configured = [...grouping.environments.values()].flatMap((entry) => {
    // Without a Secret, an environment would be named after its server, and an entry may use that name.
    const hasServer = ({ server }: Cluster): boolean => toHost(server) === toHost(entry.cluster?.server ?? entry.name);
    const secret = [...secrets].find(({ name }) => name === entry.name) ?? [...secrets].find(hasServer);
    if (secret) secrets.delete(secret);
    // An entry that only gives a context to an overlay or to a folder of plain files is no cluster of Argo CD.
    const isFolder = (): boolean =>
      entry.name === '.' || workspace.listManifestFiles(`${root}/${entry.name}`).length > 0;
    return secret || entry.cluster || (entry.deployed === undefined && !isFolder())
      ? applyEntry(entry, secret, deployer)
      : [];
  });
  return [...secrets, ...configured].sort((left, right) => compareText(left.name, right.name));
}

/** Returns the environment of an Application's `destination`. A known cluster gives it its name. */
export function resolveCluster(
  destination: Data,
  deployer: DeployerObject,
  clusters: readonly Cluster[],
  selected?: Cluster,
): Pick<DeploySpec, 'cluster' | 'clusterChoice'> {
  const [name, server] = destination.stringsAt('name', 'server');
  const written = name ?? (server === undefined ? undefined : toHost(server));
  if (written === undefined) return { cluster: undefined };
  const isOwn = IN_CLUSTER.test(written);
  const isDestination = (cluster: Cluster): boolean =>
    isOwn ? isInCluster(cluster) : name === undefined ? toHost(cluster.server) === written : cluster.name === name;
  // Every Argo CD has its own cluster under the same address.
  const matching = clusters.filter((cluster) => isDestination(cluster) && !(isOwn && cluster.reach === 'foreign'));
  const isSelected = selected !== undefined && isDestination(selected);
  const cluster = isSelected ? selected : isOwn && matching.length > 1 ? undefined : matching[0];
  if (!cluster) return { cluster: isOwn ? undefined : written };
  const isLocal = isInCluster(cluster);
  if (isLocal && (deployer.isClusterNamed || GENERAL_NAME.test(cluster.environment))) return { cluster: undefined };
  if (cluster.reach === 'named') return { cluster: cluster.environment };
  const isChosen = isSelected && !(isLocal && cluster.reach === 'own');
  return { cluster: cluster.environment, clusterChoice: isChosen ? 'selected' : isLocal ? 'own' : undefined };
}

export function isInCluster({ server }: Cluster): boolean {
  return IN_CLUSTER.test(toHost(server));
}

/** One host may serve several clusters, each on its own port or path. */
function toHost(server: string): string {
  return removeCredentials(server).replace(/^\w+:\/\/|:(?:443|6443)(?=\/|$)|\/+$/g, '');
}

function removeCredentials(server: string): string {
  return removeLogin(server).replace(/\?.*/, '');
}

function applyEntry(entry: ConfiguredEnvironment, secret: Cluster | undefined, deployer: DeployerObject): Cluster {
  const { server, labels = {}, annotations = {}, isDeployedBy } = entry.cluster ?? {};
  const cluster = secret ?? {
    ...createCluster(entry.name, undefined, 'shared'),
    assumption: entry.cluster
      ? undefined
      : `Assumes that environment ${entry.name} is registered as a cluster in Argo CD. To confirm this, set server or labels for the environment in .kube-headroom.yaml.`,
  };
  const isTied = [deployer.home, deployer.by.address.file].some((path) => isDeployedBy?.(path));
  return {
    ...cluster,
    environment: entry.name,
    server: server === undefined ? cluster.server : removeCredentials(server),
    labels: { ...cluster.labels, ...labels },
    annotations: { ...cluster.annotations, ...annotations },
    address: Object.keys({ ...labels, ...annotations }).length > 0 ? undefined : cluster.address,
    reach: isDeployedBy ? (isTied ? 'named' : 'foreign') : cluster.reach,
    isLabelled: Object.keys(labels).length > 0,
  };
}

function createCluster(name: string, server: string | undefined, reach: Cluster['reach']): Cluster {
  const address = server ?? (name === 'in-cluster' ? IN_CLUSTER_SERVER : `https://${name}`);
  const labels = { [TYPE_LABEL]: 'cluster' };
  return { name, environment: name, server: removeCredentials(address), project: '', labels, annotations: {}, reach };
}

function readClusters({ declaration, reach }: Setting): Cluster[] {
  const { kind, name: objectName, address } = declaration;
  const read = (name: string, metadata: Data, readField: (key: string) => string | undefined): Cluster => {
    const cluster = createCluster(name, readField('server'), reach);
    return {
      ...cluster,
      project: readField('project') ?? '',
      labels: { ...readTextMap(metadata.get('labels')), ...cluster.labels },
      annotations: readTextMap(metadata.get('annotations')),
      address: childAddress(address, metadata.path),
    };
  };
  if (kind === CHART_VALUES)
    return listChartEntries(readData(declaration)).map(([name, entry]) =>
      read(name, entry, (key) => entry.string(key)),
    );
  const secretPath = SECRET_PATHS[kind];
  if (!secretPath || !declaration.manifest) return [];
  const secret = readData(declaration).get(...secretPath);
  const readField = (key: string): string | undefined => {
    const stored = secret.string('data', key);
    const isEncoded = kind === 'Secret' && stored !== undefined && !UNKNOWN_VALUE.test(stored);
    const text = secret.string('stringData', key) ?? (isEncoded ? Buffer.from(stored, 'base64').toString() : stored);
    return text === undefined || UNKNOWN_VALUE.test(text) ? undefined : text.trim();
  };
  const name = readField('name');
  if (name !== undefined) return [read(name, secret.get('metadata'), readField)];
  if (UNKNOWN_VALUE.test(objectName)) return [];
  const assumption = `Assumes that the cluster in ${kind} ${objectName} is also named ${objectName}, because the name field cannot be read.`;
  return [{ ...read(objectName, secret.get('metadata'), readField), assumption }];
}

/** The chart may be a dependency of another. Its older versions take a list, and the newer ones a map by name. */
function listChartEntries(values: Data): [name: string, entry: Data][] {
  return [values, ...values.entries().map(([, member]) => member)].flatMap((chart) => {
    const entries = chart.get('configs', 'clusterCredentials');
    return [...entries.entries(), ...entries.items().map((item): [string, Data] => [item.string('name') ?? '', item])];
  });
}

function readTextMap(map: Data): TextMap {
  return Object.fromEntries(
    map.entries().flatMap(([key, member]) => (key === LAST_APPLIED ? [] : [[key, member.string() ?? '']])),
  );
}
