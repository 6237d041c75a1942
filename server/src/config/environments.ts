// The config's `environments`, each of which describes one cluster.
import { parseKubernetesVersion } from '../kubernetes/version';
import type { ConfiguredEnvironment } from '../targets/project';
import { compileMatcher, normalizeEnvironmentName } from './patterns';
import { list, mapOf, text, type Schema } from './schema-parts';

export interface WrittenEnvironment {
  name: string;
  context?: string;
  kubernetesVersion?: string;
  deployed?: boolean;
  server?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  deployedBy?: string[];
}

const SCALAR: Schema = { type: ['string', 'number', 'boolean'] };

export const CLUSTER_PROPERTIES: Record<string, Schema> = {
  server: text("The URL of the cluster's API server, as written in the destination of Argo CD Applications."),
  labels: mapOf(
    "The labels of the cluster's Secret in Argo CD, which cluster generators match with their selectors.",
    SCALAR,
  ),
  annotations: mapOf("The annotations of the cluster's Secret in Argo CD, which templates may use.", SCALAR),
  deployedBy: list(
    'The files and overlays whose ApplicationSets deploy to this cluster. Needed only if some of the ApplicationSets in the repository do not apply to this cluster.',
    text('A folder, a file or a glob, relative to this file.'),
  ),
};

export function toEnvironment(written: WrittenEnvironment, folder: string): ConfiguredEnvironment {
  const { name, context, kubernetesVersion, server, labels, annotations, deployedBy } = written;
  const isDeployedBy = deployedBy && compileMatcher(folder, deployedBy);
  const isDescribed = (server ?? labels ?? annotations ?? deployedBy) !== undefined;
  return {
    name: normalizeEnvironmentName(name),
    context,
    kubernetesVersion: parseKubernetesVersion(kubernetesVersion),
    ...(written.deployed !== undefined && { deployed: written.deployed }),
    cluster: isDescribed ? { server, labels: labels ?? {}, annotations: annotations ?? {}, isDeployedBy } : undefined,
  };
}
