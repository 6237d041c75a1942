import { folderOf, nameOf, resolveFrom } from '../base/paths';
import type { ClusterNode } from '../kubernetes/objects/objects';
import type { Origin } from '../kubernetes/objects/origin';
import { isContainerResource } from '../kubernetes/objects/resource-names';
import { quantityOf } from '../kubernetes/quantity';
import { versionOf } from '../kubernetes/version';
import { Field, Notes } from '../manifest/field';
import type { WorkloadKind } from '../manifest/kinds';
import { locate } from '../manifest/locate';
import type { KindDefinition } from '../manifest/operators/definition';
import { Data } from '../render/data';
import type { StartingValues } from '../rules/fix';
import type { Level, Rule } from '../rules/rule';
import { parse } from '../syntax/parse/parse';
import { plainDataIn } from '../syntax/parse/plain-values';
import type { Span } from '../syntax/tree';
import type { Destination, Grouping } from '../targets/project';
import { DEFAULT_MARGINS, type Margins } from '../usage/margins';
import { injectorsWith, mistakesInInjectors, type InjectorEntry } from './injectors';
import { customKindsOf, mistakesInKinds } from './kinds';
import { matcherOf, normalizeEnvironmentName, toForwardSlashes } from './patterns';
import { LIST_PRICES, pricesOf, type Prices, type WrittenPrices } from './prices';
import { buildConfigSchema, CONFIG_FILE } from './schema';
import type { Levels, PathSeverities } from './severities';
import type { PrometheusEntry } from './usage';
import { conforming, unitSlipsIn, type Mistake } from './validate';

/** What both the config file and an editor's settings can say. */
export interface Preferences {
  readonly rules?: Levels;
  readonly startingValues?: Partial<StartingValues>;
}

export interface Config extends Preferences {
  readonly grouping: Grouping;
  /** What `grouping` was made from. While this is equal, so is that. */
  readonly writtenGrouping: unknown;
  readonly customKinds: readonly WorkloadKind[];
  readonly ignores: (path: string) => boolean;
  readonly prices: Prices;
  readonly prometheus: readonly PrometheusEntry[];
  readonly margins: Margins;
  readonly severities: readonly PathSeverities[];
  readonly mistakes: readonly { span: Span; message: string }[];
  readonly unitSlips: readonly { span: Span; message: string }[];
  /** What it names that only the workspace can confirm. A chart or a values file is an absolute path. */
  readonly references: readonly { kind: ReferenceKind; value: string; span: Span }[];
}

/** The key that a reference is written under. `environment` is the name of an entry in `environments`. */
type ReferenceKind = 'ignore' | 'match' | 'context' | 'paths' | 'chart' | 'values' | 'name' | 'environment';

interface Where {
  namespace?: string;
  context?: string;
  kubernetesVersion?: string;
}

interface PoolEntry extends Where {
  name: string;
  count?: number;
  allocatable: Record<string, string>;
  labels?: Record<string, string>;
  taints?: { key: string; value?: string; effect: string }[];
}

interface Written extends Preferences {
  kubernetesVersion?: string;
  environments?: (Omit<Where, 'namespace'> & { name: string })[];
  ignore?: string[];
  paths?: (Where & { match: string; rules?: Levels; maxSeverity?: Level })[];
  targets?: (Where & {
    name: string;
    paths?: string[];
    chart?: string;
    values?: string[];
    environment?: string;
    releaseName?: string;
    set?: object;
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
    injectors: injectorsWith([]),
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
  mistakes: [],
  unitSlips: [],
  references: [],
};

export function isConfigFile(path: string): boolean {
  return nameOf(path) === CONFIG_FILE;
}

export function readConfig(file: string, text: string, knownRules: readonly Rule[]): Config {
  const { root, fault } = parse(text);
  if (fault)
    return {
      ...NO_CONFIG,
      mistakes: [{ span: fault.span, message: fault.limit ? `The file ${fault.message}.` : fault.message }],
    };
  const field = new Field(new Notes({ file }), root);
  const mistakes: Mistake[] = [];
  const written = (conforming(field, buildConfigSchema(knownRules), mistakes) ?? {}) as Written;
  mistakes.push(
    ...mistakesBeyondSchema(field),
    ...mistakesInInjectors(field.get('injectors')),
    ...mistakesInKinds(field.get('kinds')),
  );
  const folder = folderOf(file);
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
  const plain = new Data(targets.some(({ set }) => set) ? plainDataIn(text) : undefined).get('targets').items();
  const positionOf = (name: string): number => plain.findIndex((one) => one.get('name').string() === name);
  const sets = targets.map(({ name, set }) => set && plain[positionOf(name)]?.get('set').value);
  return {
    rules,
    startingValues,
    ignores: matcherOf(folder, ignore),
    prices: pricesOf(written.prices),
    prometheus: written.prometheus ?? [],
    margins: { ...DEFAULT_MARGINS, ...written.rightSizing },
    severities: paths
      .filter((entry) => entry.rules ?? entry.maxSeverity)
      .map(({ match, rules: own, maxSeverity }) => ({ matches: matcherOf(folder, [match]), rules: own, maxSeverity })),
    grouping: {
      kubernetesVersion: versionOf(written.kubernetesVersion),
      environments: new Map(
        environments.map(({ name: writtenName, context, kubernetesVersion }) => {
          const name = normalizeEnvironmentName(writtenName);
          return [name, { name, context, kubernetesVersion: versionOf(kubernetesVersion) }];
        }),
      ),
      paths: paths.map(({ match, ...where }) => ({
        patterns: [match],
        matches: matcherOf(folder, [match]),
        ...destinationOf(where),
      })),
      targets: targets.map(
        ({ name, paths: globs = [], chart, values = [], environment = name, releaseName, ...where }, index) => ({
          name,
          environment,
          releaseName,
          set: sets[index],
          file,
          position: positionOf(name),
          ...destinationOf(where),
          patterns: globs,
          matches: matcherOf(folder, globs),
          chart: chart && resolvePath(chart),
          valuesFiles: values.map(resolvePath),
        }),
      ),
      injectors: injectorsWith(injectors),
      nodePools: nodePools.map((pool) => ({ node: nodeOf(pool, field.origin), context: pool.context })),
      sources: sources.map(({ url, path }) => ({ url, folder: resolvePath(path) })),
    },
    writtenGrouping: {
      environments,
      paths: paths.map((entry) => [entry.match, destinationOf(entry)]),
      targets,
      injectors,
      nodePools,
      sources,
      sets,
      version: written.kubernetesVersion,
    },
    customKinds: customKindsOf(kinds),
    references: referencesIn(field).flatMap(([kind, one]) => {
      const value = one.string();
      if (value === undefined) return [];
      const isPath = kind === 'chart' || kind === 'values';
      return [{ kind, span: locate({ root, text }, one.path), value: isPath ? resolvePath(value) : value }];
    }),
    unitSlips: unitSlipsIn(field).map(({ path, message }) => ({ span: locate({ root, text }, path), message })),
    mistakes: [
      ...mistakes.map(({ path, onKey, message }) => ({ span: locate({ root, text }, path, { onKey }), message })),
      ...field.notes.overridden.map(({ key }) => ({
        span: key,
        message: 'This key is written again below, which replaces it.',
      })),
    ],
  };
}

function destinationOf({ namespace, context, kubernetesVersion }: Where): Destination {
  return { namespace, context, kubernetesVersion: versionOf(kubernetesVersion) };
}

function referencesIn(root: Field): (readonly [ReferenceKind, Field])[] {
  const under = (map: Field, kinds: readonly ReferenceKind[]): (readonly [ReferenceKind, Field])[] =>
    kinds.flatMap((kind) => [map.get(kind), ...map.get(kind).items()].map((one) => [kind, one] as const));
  const entries = [...root.get('paths').items(), ...root.get('targets').items()];
  return [
    ...under(root, ['ignore']),
    ...root
      .get('environments')
      .items()
      .flatMap((entry) => [['environment', entry.get('name')] as const, ...under(entry, ['context'])]),
    ...entries.flatMap((entry) => under(entry, ['match', 'context', 'paths', 'chart', 'values', 'name'])),
  ];
}

function* mistakesBeyondSchema(root: Field): Generator<Mistake> {
  const environmentNames = new Set<string>();
  for (const entry of root.get('environments').items()) {
    const name = entry.get('name');
    if (!name.present) continue;
    const normalized = normalizeEnvironmentName(name.string() ?? '');
    if (environmentNames.has(normalized)) yield { path: name.path, message: 'Another environment has this name.' };
    environmentNames.add(normalized);
  }
  const names = new Set<string | undefined>();
  for (const target of root.get('targets').items()) {
    const name = target.get('name');
    const hasChart = target.get('chart').present;
    const forChart = ['values', 'releaseName', 'set'].find((key) => target.get(key).present);
    if (!name.present) continue;
    if (names.has(name.string())) yield { path: name.path, message: 'Another target has this name.' };
    else if (!hasChart && forChart) yield { path: name.path, message: `A target with ${forChart} needs a chart.` };
    else if (!['chart', 'paths', 'context'].some((key) => target.get(key).present))
      yield { path: name.path, message: 'A target needs paths, a chart or a context.' };
    names.add(name.string());
  }
  const offered = root
    .get('nodePools')
    .items()
    .flatMap((pool) => pool.get('allocatable').members());
  for (const { key, path } of offered) {
    if (key !== 'pods' && !isContainerResource(key))
      yield { path, onKey: true, message: `${key} is not a resource name.` };
  }
}

function nodeOf({ name, count = 1, allocatable, labels = {}, taints = [] }: PoolEntry, origin: Origin): ClusterNode {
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
      Object.entries(allocatable).map(([key, text]) => [key, { origin, text, quantity: quantityOf(text) }]),
    ),
    memoryCapacity: undefined,
    requested: undefined,
  };
}
