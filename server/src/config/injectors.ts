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
  podLabels: mapOf('By key.', PATTERN),
  podAnnotations: mapOf('By key.', PATTERN),
  namespaceLabels: mapOf('By key.', PATTERN),
  namespaceAnnotations: mapOf('By key.', PATTERN),
  namespace: PATTERN,
  group: { ...PATTERN, description: "The workload's API group." },
  container: { ...PATTERN, description: "The name of any of the pod's containers." },
  hostNetwork: flag("The pod's hostNetwork."),
  sinceKubernetes: kubernetesVersion("The cluster's version is this or later."),
});

const CONDITIONAL = {
  when: list('One of these must hold, with all its parts.', CONDITION),
  unless: list('None of these may hold.', CONDITION),
};

export const INJECTORS_SCHEMA: Schema = list(
  'Webhooks that add containers to pods. An entry with the name of a known one replaces the keys that it gives.',
  record(
    {
      name: text(`Known are ${INJECTORS.map(({ name }) => name).join(', ')}.`),
      enabled: flag('false turns it off.'),
      version: { ...text('The release that these defaults are from.'), type: ['string', 'number'] },
      ...CONDITIONAL,
      containers: list(
        'What it adds. Of several with one name, the first whose conditions hold.',
        record(
          {
            name: text("The container's name."),
            role: ROLE,
            startsLast: flag("It starts after the pod's own init containers."),
            ...CONDITIONAL,
          },
          ['name'],
        ),
      ),
      resources: resourcesBlock('The defaults of each of its containers.', QUANTITY),
      annotations: resourcesBlock('The annotations of a pod that replace those.', { type: 'string' }),
      annotationsDropDefaults: flag('Any one of the annotations drops all the defaults.'),
      inheritsAnnotations: flag("The namespace's annotations stand in for the pod's."),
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
    const advice = suggestion ? `Did you mean ${suggestion}?` : 'A new one needs containers.';
    yield { path: name.path, message: `${name.string() ?? ''} is not a known injector. ${advice}` };
  }
}
