// The config's `kinds`, which describe custom resources that make pods.
import type { Field } from '../manifest/field';
import { groupIntoKinds, type WorkloadKind } from '../manifest/kinds';
import { PATH_PATTERN, type KindDefinition } from '../manifest/operators/definition';
import { flag, list, mapOf, PATTERN, QUANTITY, record, resourcesBlock, ROLE, text, type Schema } from './schema-parts';
import type { ConfigError } from './validate';

function path(description: string): Schema {
  return { ...text(description), pattern: PATH_PATTERN, patternErrorMessage: 'a path such as spec.template' };
}

function condition(description: string): Schema {
  return mapOf(
    `${description} Each key is a field path, and each value is a pattern that the field must match.`,
    PATTERN,
  );
}

const CONTAINER = record(
  {
    name: text(
      "The container's name. A container with the same name in the pod spec overrides this container's values.",
    ),
    role: ROLE,
    isFirst: flag('Whether this container corresponds to the first container in the pod spec, regardless of its name.'),
    when: condition('The condition under which the container exists.'),
    resources: path("The path of the container's resources block."),
    resourcesWin: flag('Whether the resources block takes precedence over the container in the pod spec.'),
    defaults: resourcesBlock('The default requests and limits that the operator sets.', QUANTITY),
    defaultsOnlyIf: {
      ...text(
        'Applies the defaults only if the whole resources block is empty or absent, instead of to each missing value.',
      ),
      enum: ['empty', 'absent'],
    },
    runtimeOptions: path("The path of a map from a runtime's flags, such as -Xmx, to their values."),
    sameAs: text('The name of the container whose resources block this init container copies.'),
    unknownWhen: condition(
      "The condition under which another object may set the container's requests and limits, which makes them unknown.",
    ),
  },
  ['name'],
);

const PVC = record(
  {
    each: path('The path of a list. One PersistentVolumeClaim is created for each item.'),
    when: condition('The condition under which the claim is created.'),
    size: path("The path of the claim's storage size."),
    storageClass: path("The path of the claim's storage class."),
  },
  ['size'],
);

const POD_SET = {
  each: path(
    'The path of a list. One set of pods is created for each item. In other paths, [] refers to the current item.',
  ),
  nameFrom: path('The path of the name of the pod set.'),
  when: condition('The condition under which this pod set exists.'),
  stoppedWhen: list('The pod set has no pods if any of these conditions matches.', condition('')),
  template: path("The path of the pod template, which contains the pod's metadata and spec."),
  spec: path('The path of a map that contains a partial pod spec.'),
  scheduling: path(
    'The path of the map with nodeSelector, tolerations and affinity, if these fields are not in the pod spec.',
  ),
  labels: list("The paths of the maps that contain the pods' labels.", path('The path of a map.')),
  annotations: list("The paths of the maps that contain the pods' annotations.", path('The path of a map.')),
  moreContainers: path('The path of an additional list of containers, in a field that is not named containers.'),
  unnamed: text('The default name for a container that has no name.'),
  resources: path('The path of the resources block, for pods that have a single container.'),
  containers: list('The containers that the operator creates.', CONTAINER),
  initContainersCopy: text(
    'The name of the container whose resources block is copied to init containers that set no requests or limits.',
  ),
  claims: list('The volume claims of each pod.', PVC),
  replicas: path('The path of the replica count. The default is one pod.'),
  minReplicas: path('The path of the minimum replica count.'),
  maxReplicas: path('The path of the maximum replica count.'),
  scalesWhen: condition(
    'The condition under which the pod set can scale up to maxReplicas. By default, it always can.',
  ),
  times: path('The path of the number of pods in each replica.'),
  minus: {
    type: 'integer',
    description:
      'The number of pods to subtract from the number of pods in each replica (times), because they belong to another pod set.',
  },
  atMost: path(
    "The path of an upper limit for the number of pods in each replica (times), such as a Job's completions field.",
  ),
} satisfies Record<string, Schema>;

export const KINDS_SCHEMA: Schema = list(
  'Custom resources to treat as workloads. An entry replaces the built-in definition of its kind.',
  record(
    {
      kind: text('The kind of the custom resource.'),
      group: text('The API group of the custom resource. By default, any group matches.'),
      operator: text('The name of the operator that creates the pods.'),
      version: { ...text('The version of the operator that this entry describes.'), type: ['string', 'number'] },
      shape: {
        ...text(
          'How the pods run: replicated pods run continuously, batch pods run to completion, and daemon pods run on each node.',
        ),
        enum: ['replicated', 'batch', 'daemon'],
      },
      refusesDecimals: list(
        'The paths under which the CRD schema rejects a decimal number, such as 0.2, as a quantity.',
        path('A path.'),
      ),
      ...POD_SET,
      podSets: list(
        'The pod sets, for a kind that creates several sets of pods.',
        record({ name: text('The name shown in the report.'), ...POD_SET }),
      ),
    },
    ['kind'],
  ),
);

const POD_DESCRIBING_KEYS = ['template', 'resources', 'containers', 'spec', 'podSets'] as const;
const PLAIN_KEYS = ['kind', 'group', 'template', 'replicas'];

/**
 * Converts the entries to workload kinds. An entry with only a pod template and a replica count needs no estimate, so
 * it is treated like a Deployment.
 */
export function toWorkloadKinds(entries: readonly KindDefinition[]): WorkloadKind[] {
  const isPlain = (entry: KindDefinition): boolean =>
    Object.keys(entry).every((key) => PLAIN_KEYS.includes(key)) &&
    // A path with a list (`[`) or with alternatives (`|`) is not plain.
    !/[[|]/.test(`${entry.template ?? ''}${entry.replicas ?? ''}`);
  const usableEntries = entries.filter((entry) => POD_DESCRIBING_KEYS.some((key) => entry[key]));
  return [
    ...usableEntries.filter(isPlain).map(({ kind, group, template = '', replicas }): WorkloadKind => ({
      kind,
      groups: group === undefined ? undefined : [group],
      shape: 'replicated',
      podSets: [{ template: template.split('.'), replicas: replicas?.split('.') }],
    })),
    ...groupIntoKinds(usableEntries.filter((entry) => !isPlain(entry))),
  ];
}

export function* validateKinds(entries: Field): Generator<ConfigError> {
  for (const entry of entries.items()) {
    const kind = entry.get('kind');
    if (kind.present && !POD_DESCRIBING_KEYS.some((key) => entry.get(key).present))
      yield { path: kind.path, onKey: true, message: 'This entry must have template, resources or podSets.' };
  }
}
