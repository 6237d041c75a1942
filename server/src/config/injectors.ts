// Reads the config's `injectors`, which override the built-in sidecar injectors and declare new ones.
import { INJECTORS, type Injector } from '../kubernetes/estimates/injectors';
import type { Field } from '../manifest/field';
import { findClosestSpelling } from '../manifest/spelling';
import {
  flag,
  kubernetesVersion,
  list,
  mapOf,
  PATTERN,
  QUANTITY,
  record,
  resourcesBlock,
  ROLE,
  text,
  type Schema,
} from './schema-parts';
import type { ConfigError } from './validate';

export type InjectorEntry = Partial<Injector> & { readonly name: string; readonly enabled?: boolean };

const CONDITION = record({
  podLabels: mapOf('The pod labels to match, as a pattern for each key.', PATTERN),
  podAnnotations: mapOf('The pod annotations to match, as a pattern for each key.', PATTERN),
  namespaceLabels: mapOf('The namespace labels to match, as a pattern for each key.', PATTERN),
  namespaceAnnotations: mapOf('The namespace annotations to match, as a pattern for each key.', PATTERN),
  namespace: PATTERN,
  group: { ...PATTERN, description: "A pattern for the workload's API group." },
  container: { ...PATTERN, description: 'A pattern that the name of at least one container in the pod must match.' },
  hostNetwork: flag("The value that the pod's hostNetwork field must have."),
  sinceKubernetes: kubernetesVersion('The minimum Kubernetes version of the cluster.'),
});

const CONDITIONAL = {
  when: list(
    'Applies only if at least one of these conditions matches. A condition matches when all of its fields match.',
    CONDITION,
  ),
  unless: list('Does not apply if any of these conditions matches.', CONDITION),
};

export const INJECTORS_SCHEMA: Schema = list(
  'Webhooks that add containers to pods. An entry with the name of a built-in injector overrides only the keys that the entry sets.',
  record(
    {
      name: text(
        `The name of the injector. The built-in injectors are ${INJECTORS.map(({ name }) => name).join(', ')}.`,
      ),
      enabled: flag('Set to false to disable the injector.'),
      version: { ...text('The version of the injector that these defaults come from.'), type: ['string', 'number'] },
      ...CONDITIONAL,
      containers: list(
        'The containers that the injector adds. If several entries have the same name, the first entry whose conditions match is used.',
        record(
          {
            name: text("The container's name."),
            role: ROLE,
            startsLast: flag("Whether the container starts after the pod's own init containers."),
            ...CONDITIONAL,
          },
          ['name'],
        ),
      ),
      resources: resourcesBlock('The default requests and limits of each injected container.', QUANTITY),
      annotations: resourcesBlock('The names of the pod annotations that override the default requests and limits.', {
        type: 'string',
      }),
      annotationsDropDefaults: flag(
        'Whether setting any of these annotations discards all the default requests and limits.',
      ),
      inheritsAnnotations: flag("Whether the namespace's annotations are used when the pod does not set them."),
    },
    ['name'],
  ),
);

export function mergeInjectors(entries: readonly InjectorEntry[]): readonly Injector[] {
  if (entries.length === 0) return INJECTORS;
  const byName = new Map<string, InjectorEntry>(INJECTORS.map((builtIn) => [builtIn.name.toLowerCase(), builtIn]));
  for (const entry of entries) {
    const builtIn = byName.get(entry.name.toLowerCase());
    // An entry that sets its own resources drops the built-in version, whose defaults no longer apply.
    const version = entry.version ?? (entry.resources ? undefined : builtIn?.version);
    byName.set(entry.name.toLowerCase(), { ...builtIn, ...entry, name: builtIn?.name ?? entry.name, version });
  }
  return [...byName.values()].flatMap(({ enabled = true, containers, ...rest }) =>
    enabled && containers ? [{ ...rest, containers }] : [],
  );
}

export function* validateInjectors(entries: Field): Generator<ConfigError> {
  const builtInNames = INJECTORS.map(({ name }) => name.toLowerCase());
  for (const entry of entries.items()) {
    const name = entry.get('name');
    const writtenName = name.string()?.toLowerCase();
    if (writtenName === undefined || builtInNames.includes(writtenName) || entry.get('containers').present) continue;
    const suggestion = findClosestSpelling(writtenName, builtInNames);
    const advice = suggestion ? `Did you mean ${suggestion}?` : 'To define a new injector, add a containers list.';
    yield { path: name.path, message: `${name.string() ?? ''} is not a known injector. ${advice}` };
  }
}
