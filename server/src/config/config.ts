import { getBaseName, getFolder, resolveFrom, toForwardSlashes } from '../base/paths';
import type { ClusterNode } from '../kubernetes/objects/objects';
import type { Origin } from '../kubernetes/objects/origin';
import { isContainerResource } from '../kubernetes/objects/resource-names';
import { tryParseQuantity } from '../kubernetes/quantity';
import { parseKubernetesVersion } from '../kubernetes/version';
import { DecodeNotes, Field } from '../manifest/field';
import type { WorkloadKind } from '../manifest/kinds';
import { locate } from '../manifest/locate';
import type { KindDefinition } from '../manifest/operators/definition';
import { Data } from '../render/data';
import type { StartingValues } from '../rules/fix';
import type { Level, Rule } from '../rules/rule';
import { parse } from '../syntax/parse/parse';
import { parsePlainData } from '../syntax/plain-data';
import type { Span } from '../syntax/tree';
import type { Destination, Grouping } from '../targets/project';
import { DEFAULT_MARGINS, type Margins } from '../usage/recommendation';
import { toEnvironment, type WrittenEnvironment } from './environments';
import { mergeInjectors, validateInjectors, type InjectorEntry } from './injectors';
import { toWorkloadKinds, validateKinds } from './kinds';
import { compileMatcher, normalizeEnvironmentName } from './patterns';
import { LIST_PRICES, resolvePrices, type Prices, type WrittenPrices } from './prices';
import { buildConfigSchema, CONFIG_FILE, LEVELS } from './schema';
import type { PrometheusEntry } from './usage';
import { findUnitTypos, validateAgainstSchema, type ConfigError } from './validate';

/** The settings that both the config file and the editor can provide. */
export interface Preferences {
  readonly rules?: Levels;
  readonly startingValues?: Partial<StartingValues>;
}

export interface Config extends Preferences {
  readonly grouping: Grouping;
  /** The plain data that `grouping` was built from. If this data is equal, an earlier `grouping` can be reused. */
  readonly writtenGrouping: unknown;
  readonly customKinds: readonly WorkloadKind[];
  readonly ignores: (path: string) => boolean;
  readonly prices: Prices;
  readonly prometheus: readonly PrometheusEntry[];
  readonly margins: Margins;
  readonly severities: readonly PathSeverities[];
  readonly errors: readonly { span: Span; message: string }[];
  readonly unitTypos: readonly { span: Span; message: string }[];
  /** The paths, contexts and names to check against the workspace. A file or a chart is an absolute path. */
  readonly references: readonly { kind: ReferenceKind; value: string; span: Span }[];
}

/** The key that a reference is written under. `environment` is the name of an entry in `environments`. */
type ReferenceKind =
  | 'ignore'
  | 'match'
  | 'context'
  | 'paths'
  | 'chart'
  | 'values'
  | 'template'
  | 'parameters'
  | 'name'
  | 'environment'
  | 'deployedBy';

interface WrittenDestination {
  namespace?: string;
  context?: string;
  kubernetesVersion?: string;
}

interface PoolEntry extends WrittenDestination {
  name: string;
  count?: number;
  allocatable: Record<string, string>;
  labels?: Record<string, string>;
  taints?: { key: string; value?: string; effect: string }[];
}

/** The config file as plain data, after validation against its schema. */
interface WrittenConfig extends Preferences {
  kubernetesVersion?: string;
  environments?: WrittenEnvironment[];
  ignore?: string[];
  paths?: (WrittenDestination & { match: string; rules?: Levels; maxSeverity?: Level })[];
  targets?: (WrittenDestination & {
    name: string;
    paths?: string[];
    chart?: string;
    values?: string[];
    environment?: string;
    releaseName?: string;
    set?: object;
    template?: string;
    parameters?: string[];
    assumePolicy?: boolean;
  })[];
  sources?: { url: string; path: string }[];
  nodePools?: PoolEntry[];
  prices?: WrittenPrices;
  prometheus?: PrometheusEntry[];
  rightSizing?: Partial<Margins>;
  injectors?: InjectorEntry[];
  kinds?: KindDefinition[];
}

export const NO_CONFIG: Config = {
  grouping: {
    environments: new Map(),
    paths: [],
    targets: [],
    injectors: mergeInjectors([]),
    nodePools: [],
    sources: [],
  },
  writtenGrouping: undefined,
  customKinds: [],
  ignores: () => false,
  prices: LIST_PRICES,
  prometheus: [],
  margins: DEFAULT_MARGINS,
  severities: [],
  errors: [],
  unitTypos: [],
  references: [],
};

export function isConfigFile(path: string): boolean {
  return getBaseName(path) === CONFIG_FILE;
}

export function readConfig(file: string, text: string, knownRules: readonly Rule[]): Config {
  const { root, syntaxError } = parse(text);
  if (syntaxError)
    return {
      ...NO_CONFIG,
      errors: [
        {
          span: syntaxError.span,
          message: syntaxError.limit ? `The file ${syntaxError.message}.` : syntaxError.message,
        },
      ],
    };
  const field = new Field(new DecodeNotes({ file }), root);
  const errors: ConfigError[] = [];
  const written = (validateAgainstSchema(field, buildConfigSchema(knownRules), errors) ?? {}) as WrittenConfig;
  errors.push(
    ...validateBeyondSchema(field),
    ...validateInjectors(field.get('injectors')),
    ...validateKinds(field.get('kinds')),
  );
  const folder = getFolder(file);
  const resolvePath = (path: string): string => resolveFrom(folder, toForwardSlashes(path));
  const {
    rules,
    startingValues,
    environments = [],
    ignore = [],
    paths = [],
    targets = [],
    nodePools = [],
    injectors = [],
    kinds = [],
    sources = [],
  } = written;
  // Validation drops the contents of a target's free-form `set`, so read those from the text as plain data.
  const plain = new Data(targets.some(({ set }) => set) ? parsePlainData(text) : undefined).get('targets').items();
  const findTargetIndex = (name: string): number => plain.findIndex((target) => target.get('name').string() === name);
  const setValues = targets.map(({ name, set }) => set && plain[findTargetIndex(name)]?.get('set').value);
  return {
    rules,
    startingValues,
    ignores: compileMatcher(folder, ignore),
    prices: resolvePrices(written.prices),
    prometheus: written.prometheus ?? [],
    margins: { ...DEFAULT_MARGINS, ...written.rightSizing },
    severities: paths
      .filter((entry) => entry.rules ?? entry.maxSeverity)
      .map(({ match, rules: pathRules, maxSeverity }) => ({
        matches: compileMatcher(folder, [match]),
        rules: pathRules,
        maxSeverity,
      })),
    grouping: {
      kubernetesVersion: parseKubernetesVersion(written.kubernetesVersion),
      environments: new Map(
        environments.map((entry) => toEnvironment(entry, folder)).map((entry) => [entry.name, entry]),
      ),
      paths: paths.map(({ match, ...destination }) => ({
        patterns: [match],
        matches: compileMatcher(folder, [match]),
        ...toDestination(destination),
      })),
      targets: targets.map(
        ({ name, paths: globs = [], chart, values = [], environment = name, releaseName, ...destination }, index) => ({
          name,
          environment,
          releaseName,
          set: setValues[index],
          assumesPolicy: destination.assumePolicy === true,
          file,
          position: findTargetIndex(name),
          ...toDestination(destination),
          patterns: globs,
          matches: compileMatcher(folder, globs),
          chart: chart && resolvePath(chart),
          valuesFiles: values.map(resolvePath),
          template: destination.template && resolvePath(destination.template),
          parameterFiles: (destination.parameters ?? []).map(resolvePath),
        }),
      ),
      injectors: mergeInjectors(injectors),
      nodePools: nodePools.map((pool) => ({ node: toPoolNode(pool, field.origin), context: pool.context })),
      sources: sources.map(({ url, path }) => ({ url, folder: resolvePath(path) })),
    },
    writtenGrouping: {
      environments,
      paths: paths.map((entry) => [entry.match, toDestination(entry)]),
      targets,
      injectors,
      nodePools,
      sources,
      sets: setValues,
      version: written.kubernetesVersion,
    },
    customKinds: toWorkloadKinds(kinds),
    references: listReferences(field).flatMap(([kind, reference]) => {
      const value = reference.string();
      if (value === undefined) return [];
      const isPath = ['chart', 'values', 'template', 'parameters'].includes(kind);
      return [{ kind, span: locate({ root, text }, reference.path), value: isPath ? resolvePath(value) : value }];
    }),
    unitTypos: findUnitTypos(field).map(({ path, message }) => ({ span: locate({ root, text }, path), message })),
    errors: [
      ...errors.map(({ path, onKey, message }) => ({ span: locate({ root, text }, path, { onKey }), message })),
      ...field.notes.overridden.map(({ key }) => ({
        span: key,
        message: 'Duplicate key. The value further down overrides this value.',
      })),
    ],
  };
}

function toDestination({ namespace, context, kubernetesVersion }: WrittenDestination): Destination {
  return { namespace, context, kubernetesVersion: parseKubernetesVersion(kubernetesVersion) };
}

/** Lists the fields that name a path, a context or an environment. A key may hold one value or a list. */
function listReferences(root: Field): (readonly [ReferenceKind, Field])[] {
  const listUnder = (map: Field, kinds: readonly ReferenceKind[]): (readonly [ReferenceKind, Field])[] =>
    kinds.flatMap((kind) => [map.get(kind), ...map.get(kind).items()].map((reference) => [kind, reference] as const));
  const entries = [...root.get('paths').items(), ...root.get('targets').items()];
  return [
    ...listUnder(root, ['ignore']),
    ...root
      .get('environments')
      .items()
      .flatMap((entry) => [
        ['environment', entry.get('name')] as const,
        ...listUnder(entry, ['context', 'deployedBy']),
      ]),
    ...entries.flatMap((entry) =>
      listUnder(entry, ['match', 'context', 'paths', 'chart', 'values', 'template', 'parameters', 'name']),
    ),
  ];
}

/** Finds the errors that a JSON Schema cannot express, such as duplicate names. */
function* validateBeyondSchema(root: Field): Generator<ConfigError> {
  const environmentNames = new Set<string>();
  for (const entry of root.get('environments').items()) {
    const name = entry.get('name');
    if (!name.present) continue;
    const normalized = normalizeEnvironmentName(name.string() ?? '');
    if (environmentNames.has(normalized))
      yield { path: name.path, message: 'Another environment already has this name.' };
    environmentNames.add(normalized);
  }
  const targetNames = new Set<string | undefined>();
  for (const target of root.get('targets').items()) {
    const name = target.get('name');
    const hasChart = target.get('chart').present;
    const chartOnlyKey = ['values', 'releaseName', 'set'].find((key) => target.get(key).present);
    if (!name.present) continue;
    if (targetNames.has(name.string())) yield { path: name.path, message: 'Another target already has this name.' };
    else if (!hasChart && chartOnlyKey)
      yield { path: name.path, message: `A target with ${chartOnlyKey} must also have a chart.` };
    else if (target.get('parameters').present && !target.get('template').present)
      yield { path: name.path, message: 'A target with parameters must also have a template.' };
    else if (!['chart', 'template', 'paths', 'context'].some((key) => target.get(key).present))
      yield { path: name.path, message: 'A target must have paths, a chart, a template or a context.' };
    targetNames.add(name.string());
  }
  const allocatableFields = root
    .get('nodePools')
    .items()
    .flatMap((pool) => pool.get('allocatable').members());
  for (const { key, path } of allocatableFields) {
    if (key !== 'pods' && !isContainerResource(key))
      yield { path, onKey: true, message: `${key} is not a valid resource name.` };
  }
}

function toPoolNode(
  { name, count = 1, allocatable, labels = {}, taints = [] }: PoolEntry,
  origin: Origin,
): ClusterNode {
  return {
    type: 'node',
    origin,
    group: '',
    kind: 'Node',
    name,
    namespace: undefined,
    hook: false,
    uncharged: false,
    malformed: false,
    count,
    pool: true,
    labels: new Map(Object.entries(labels)),
    taints: taints.map((taint) => ({ value: '', ...taint })),
    cordoned: false,
    allocatable: new Map(
      Object.entries(allocatable).map(([key, text]) => [key, { origin, text, quantity: tryParseQuantity(text) }]),
    ),
    memoryCapacity: undefined,
    requested: undefined,
  };
}

type Levels = Readonly<Record<string, Level>>;

/** The severities that an entry in `paths` sets for its files. */
interface PathSeverities {
  readonly matches: (path: string) => boolean;
  readonly rules: Levels | undefined;
  readonly maxSeverity: Level | undefined;
}

/** Returns a rule's level in a file. The first matching entry that sets the rule or `maxSeverity` decides. */
export function resolveLevelInPath(
  entries: readonly PathSeverities[],
  path: string,
  { id }: Rule,
  defaultLevel: Level,
): Level {
  const entry = entries.find(({ matches, rules, maxSeverity }) => (rules?.[id] ?? maxSeverity) && matches(path));
  const { rules, maxSeverity = defaultLevel } = entry ?? {};
  // `LEVELS` starts with the most severe, so `maxSeverity` can only lower a rule's level.
  return rules?.[id] ?? (LEVELS.indexOf(maxSeverity) > LEVELS.indexOf(defaultLevel) ? maxSeverity : defaultLevel);
}
