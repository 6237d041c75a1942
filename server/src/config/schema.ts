import { DEFAULT_STARTING_VALUES } from '../rules/fix';
import { SEVERITIES, type Rule } from '../rules/rule';
import { CLUSTER_PROPERTIES } from './environments';
import { INJECTORS_SCHEMA } from './injectors';
import { KINDS_SCHEMA } from './kinds';
import { PRICES_SCHEMA } from './prices';
import { flag, kubernetesVersion, list, QUANTITY, record, text, type Schema } from './schema-parts';
import { MARGINS_SCHEMA, PROMETHEUS_SCHEMA } from './usage';

export const CONFIG_FILE = '.kube-headroom.yaml';
export const LEVELS = [...SEVERITIES, 'off'] as const;

export function startingValueSchema(key: string): Schema {
  return key.startsWith('cpu')
    ? { ...QUANTITY, pattern: '^\\d{1,6}(\\.\\d{1,3}|m)?$', patternErrorMessage: 'a quantity such as 250m or 1' }
    : {
        ...QUANTITY,
        pattern: '^\\d{1,9}(\\.\\d{1,3})?([KMGT]i|[kMGT])$',
        patternErrorMessage: 'a quantity such as 512Mi',
      };
}

export const NAMESPACE_NAME = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

const namespace: Schema = {
  ...text('The namespace for objects that do not specify a namespace.'),
  pattern: NAMESPACE_NAME.source,
  patternErrorMessage: 'a namespace name that contains only lowercase letters, digits and hyphens',
};
const context = text('The kubectl context whose snapshot, measured usage and node pools apply.');
const version = kubernetesVersion(
  "The Kubernetes version of the cluster. The default is the version in the cluster's snapshot or, without a snapshot, the newest tested version.",
);
const glob = text('A file, a folder or a glob, relative to this file.');

const level: Schema = { type: 'string', enum: LEVELS };

/** Builds the schema of the config file, in which the ids of `rules` are the valid keys of each `rules` map. */
export function buildConfigSchema(rules: readonly Rule[]): Schema {
  const configurable = rules.filter(({ isMandatory }) => !isMandatory);
  return record({
    rules: {
      ...record(Object.fromEntries(configurable.map(({ id, summary }) => [id, { ...text(summary), enum: LEVELS }]))),
      description: 'The severity of each rule.',
    },
    kubernetesVersion: version,
    environments: list(
      'The cluster of each environment. These entries take precedence over targets and paths.',
      record(
        {
          name: text(
            'The name that the report shows. For an overlay or a folder of plain manifests, use its path relative to this file.',
          ),
          context,
          kubernetesVersion: version,
          deployed: flag('If false, the objects are checked but are not included in any total.'),
          ...CLUSTER_PROPERTIES,
        },
        ['name'],
      ),
    ),
    ignore: list('Paths that are neither checked nor counted.', glob),
    startingValues: {
      ...record(Object.fromEntries(Object.keys(DEFAULT_STARTING_VALUES).map((key) => [key, startingValueSchema(key)]))),
      description: 'The values that fixes insert for missing requests and limits.',
    },
    paths: list(
      'Sets the namespace, cluster and rule severities for matching files. The first matching entry takes precedence.',
      record(
        {
          match: glob,
          namespace,
          context,
          kubernetesVersion: version,
          rules: {
            ...record(Object.fromEntries(configurable.map(({ id }) => [id, level]))),
            description: 'The severity of each rule in these files.',
          },
          maxSeverity: {
            ...level,
            description:
              'The maximum severity in these files, except for rules that this entry lists under rules. The files are still included in totals.',
          },
        },
        ['match'],
      ),
    ),
    targets: list(
      'Sets of files that are applied together, a chart with its values, or a Template with its parameters. A target with only a context sets the cluster of an environment.',
      record(
        {
          name: text('The name shown in findings and reports.'),
          environment: text(
            'The environment of the target. Targets in the same environment are deployed to the same cluster and share its quotas and LimitRanges. The default is the name of the target.',
          ),
          paths: list('Plain manifest files and the root folders of kustomizations.', glob),
          chart: text('The folder of a Helm chart.'),
          values: list(
            'Values files for the chart. Later files take precedence.',
            text('A file path, relative to this file.'),
          ),
          releaseName: text('The name of the Helm release.'),
          set: {
            type: 'object',
            description:
              'Values for the chart, which override the values files. A key may be a path such as resources.requests.cpu.',
          },
          template: text('The file of an OpenShift Template.'),
          parameters: list(
            'Parameter files for the Template. Later files take precedence.',
            text('A file path, relative to this file.'),
          ),
          assumePolicy: flag(
            'Whether to assume that quotas and LimitRanges in plain manifests outside the environment also apply to the environment.',
          ),
          namespace,
          context,
          kubernetesVersion: version,
        },
        ['name'],
      ),
    ),
    sources: list(
      'Folders that contain a local copy of a remote chart or repository.',
      record(
        {
          url: text('The URL of the chart or repository, as written in Argo CD, Flux or a chart dependency.'),
          path: text('The folder, relative to this file.'),
        },
        ['url', 'path'],
      ),
    ),
    nodePools: list(
      'Groups of identical nodes.',
      record(
        {
          name: text('The name shown in the report.'),
          count: { type: 'integer', minimum: 1, description: 'The number of nodes. The default is 1.' },
          allocatable: {
            type: 'object',
            additionalProperties: QUANTITY,
            description: 'The allocatable resources of each node.',
          },
          labels: { type: 'object', additionalProperties: { type: 'string' }, description: 'The labels of each node.' },
          taints: list(
            'The taints of each node.',
            record(
              {
                key: { type: 'string' },
                value: { type: 'string' },
                effect: { type: 'string', enum: ['NoSchedule', 'PreferNoSchedule', 'NoExecute'] },
              },
              ['key', 'effect'],
            ),
          ),
          context: text('Limits the node pool to paths that are mapped to this kubectl context.'),
        },
        ['name', 'allocatable'],
      ),
    ),
    prices: PRICES_SCHEMA,
    prometheus: PROMETHEUS_SCHEMA,
    rightSizing: MARGINS_SCHEMA,
    injectors: INJECTORS_SCHEMA,
    kinds: KINDS_SCHEMA,
  });
}
