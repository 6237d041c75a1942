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
  ...text('The namespace of objects that name none.'),
  pattern: NAMESPACE_NAME.source,
  patternErrorMessage: 'a namespace name, of lower-case letters, digits and hyphens',
};
const context = text('The kubectl context, whose snapshot, measured use and node pools apply.');
const version = kubernetesVersion(
  "The cluster's version of Kubernetes. The default is that of its snapshot, or else the newest that is tested.",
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
            'The name that the report shows. For an overlay or a folder of plain files, its path from this file.',
          ),
          context,
          kubernetesVersion: version,
          deployed: flag('With false, the objects are only checked, and add to no total.'),
          ...CLUSTER_PROPERTIES,
        },
        ['name'],
      ),
    ),
    ignore: list('Paths that are neither checked nor counted.', glob),
    startingValues: {
      ...record(Object.fromEntries(Object.keys(DEFAULT_STARTING_VALUES).map((key) => [key, startingValueSchema(key)]))),
      description: 'What fixes write where a value is missing.',
    },
    paths: list(
      'Where files are applied, and how severe their findings are. The first match wins.',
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
            description: 'No other rule is more severe than this in these files. They are counted all the same.',
          },
        },
        ['match'],
      ),
    ),
    targets: list(
      "Sets of files that are applied together, a chart with its values, or a Template with its parameters. With only a context, an environment's cluster.",
      record(
        {
          name: text('Shown in findings and reports.'),
          environment: text(
            'Targets of one environment go to one cluster, and share its policy. The default is the name.',
          ),
          paths: list('Plain files, and the roots of kustomizations.', glob),
          chart: text('The folder of a Helm chart.'),
          values: list('Values files for the chart. Later ones win.', text('A file, relative to this one.')),
          releaseName: text('The name of the Helm release.'),
          set: {
            type: 'object',
            description:
              'Values for the chart, over those of the files. A key may be a path such as resources.requests.cpu.',
          },
          template: text('The file of an OpenShift Template.'),
          parameters: list('Parameter files for the Template. Later ones win.', text('A file, relative to this one.')),
          assumePolicy: flag(
            'The quotas and LimitRanges in plain files outside the environment are assumed to apply to it.',
          ),
          namespace,
          context,
          kubernetesVersion: version,
        },
        ['name'],
      ),
    ),
    sources: list(
      'Folders that hold a copy of a remote chart or repository.',
      record(
        {
          url: text('The chart or the repository, as Argo CD, Flux or a dependency names it.'),
          path: text('The folder, relative to this file.'),
        },
        ['url', 'path'],
      ),
    ),
    nodePools: list(
      'Groups of equal nodes.',
      record(
        {
          name: text('Shown in the report.'),
          count: { type: 'integer', minimum: 1, description: 'How many nodes. The default is 1.' },
          allocatable: { type: 'object', additionalProperties: QUANTITY, description: 'What one node offers to pods.' },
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
          context: text('Only for paths mapped to this context.'),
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
