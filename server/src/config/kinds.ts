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
  return mapOf(`${description} Each key is a path, whose field must match.`, PATTERN);
}

const CONTAINER = record(
  {
    name: text("A container of this name in the pod's own spec is laid over this one."),
    role: ROLE,
    isFirst: flag("It is the first of the pod's own containers, whatever that is called."),
    when: condition('When it is there.'),
    resources: path('The path of its resources block.'),
    resourcesWin: flag("That block is laid over the pod's own container, and not under it."),
    defaults: resourcesBlock('What the operator fills in.', QUANTITY),
    defaultsOnlyIf: {
      ...text('The defaults apply only to such a block, and not value by value.'),
      enum: ['empty', 'absent'],
    },
    runtimeOptions: path("The path of a map from a runtime's flags, such as -Xmx, to their values."),
    sameAs: text('An init container gets the block of the container of this name.'),
    unknownWhen: condition('When another object may size it.'),
  },
  ['name'],
);

const PVC = record(
  {
    each: path('A list, with one claim for each item.'),
    when: condition('When it is made.'),
    size: path('The path of its size.'),
    storageClass: path('The path of its storage class.'),
  },
  ['size'],
);

const POD_SET = {
  each: path('A list, with one set of pods for each item. In other paths, [] stands for that item.'),
  nameFrom: path('The path of the name of the set.'),
  when: condition('When this applies.'),
  stoppedWhen: list('Under any of these it has no pods.', condition('')),
  template: path("The path of the pod template, which holds the pod's metadata and spec."),
  spec: path("The path of a map with some of a pod spec's fields."),
  scheduling: path('The path of the map with nodeSelector, tolerations and affinity, if that is not the spec.'),
  labels: list("The pods' labels.", path('The path of a map.')),
  annotations: list("The pods' annotations.", path('The path of a map.')),
  moreContainers: path('The path of a list of containers that is not called containers.'),
  unnamed: text('The name that a container without one is given.'),
  resources: path('The path of the resources block of its one container.'),
  containers: list('The containers that the operator makes.', CONTAINER),
  initContainersCopy: text('Init containers that set nothing get the block of the container of this name.'),
  claims: list('The volume claims of each pod.', PVC),
  replicas: path('The path of the replica count. The default is one pod.'),
  minReplicas: path('The path of the fewest replicas.'),
  maxReplicas: path('The path of the most replicas.'),
  scalesWhen: condition('When it may grow to maxReplicas. The default is always.'),
  times: path('The path of the number of pods in each replica.'),
  minus: { type: 'integer', description: 'How many of those pods are in another set.' },
  atMost: path("The path of a number that caps times, as a Job's completions does."),
} satisfies Record<string, Schema>;

export const KINDS_SCHEMA: Schema = list(
  'Custom resources to treat as workloads. An entry replaces what is known of its kind.',
  record(
    {
      kind: text('The kind.'),
      group: text('Its API group. The default is any.'),
      operator: text('What makes its pods.'),
      version: { ...text('The release of the operator that this describes.'), type: ['string', 'number'] },
      shape: {
        ...text('batch pods come and go, and daemon pods run on each node.'),
        enum: ['replicated', 'batch', 'daemon'],
      },
      refusesDecimals: list('Below these, its schema refuses a quantity such as 0.2.', path('A path.')),
      ...POD_SET,
      podSets: list(
        'For a kind with several sets of pods.',
        record({ name: text('Shown in the report.'), ...POD_SET }),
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
      yield { path: kind.path, onKey: true, message: 'This entry needs template, resources or podSets.' };
  }
}
