// Asks a store about each namespace, and asks for less at a time where it refuses.
import { groupBy, inChunks } from '../../base/collections';
import { sideBySide } from '../../base/side-by-side';
import { listed, listedBriefly, plural } from '../../kubernetes/units';
import { WORKLOAD_KINDS } from '../../manifest/kinds';
import { DAY_HOURS, type Measurement, type Use } from '../../usage/measurement';
import { ClusterError } from '../cluster/kubectl';
import { requireOneCluster } from './clusters';
import {
  cpuByStepQuery,
  limitsQuery,
  memoryByStepQuery,
  objectsQuery,
  OWNER_SERIES,
  selectorOf,
  SERIES,
  wholeWindowQuery,
  type Scope,
} from './queries';
import type { Reading, ReadingRequest } from './reading';
import { StoreError, type Series, type Span, type Store } from './store';
import { DAY, figuresOf, HOUR, summarise, troubledPodsIn } from './summarise';

const NAMESPACES_AT_ONCE = 3;
const QUERIES_EACH = 4;
/** A query that is still too long for its transport or its store is split further. */
const MOST_PODS_NAMED = 100;

/** The figures that may be absent, each with its series and what is then unknown. Every namespace should have the first two. */
const EXPECTED: readonly (readonly [figure: string, series: string, consequence: string, isEverywhere?: true])[] = [
  ['p95', `${SERIES.cpu} with two samples in five minutes`, 'CPU is unknown', true],
  ['memoryByHour', SERIES.memory, 'memory is unknown', true],
  ['throttled', SERIES.throttled, 'throttling is unknown, unless no container has a CPU limit'],
];

interface NamespaceReading {
  readonly namespace: string;
  readonly measurements: readonly Measurement[];
  readonly orphans: readonly string[];
  /** The names of the figures that it has. */
  readonly figures: ReadonlySet<string | undefined>;
  readonly failure?: string;
}

/** Throws where nothing could be measured. */
export async function readPrometheus(store: Store, request: ReadingRequest): Promise<Reading> {
  const { labels, days, onProgress } = request;
  const end = Date.parse(request.date) / 1000;
  const window = { start: end - days * DAY, end };
  const namespaces = request.namespace
    ? [request.namespace]
    : await store.valuesOfLabel('namespace', selectorOf(SERIES.owners, { labels }), window);
  if (namespaces.length === 0) throw new ClusterError(lacking(store, [SERIES.owners], days));
  const readings: NamespaceReading[] = [];
  let answered = 0;
  let fatal: StoreError | undefined;
  /** A failure spoils only its own namespace, unless the others would fail too. */
  const readEach = (
    names: readonly string[],
    read: (namespace: string, scope: Scope, onAnswer: () => void) => Promise<void>,
  ): Promise<void> =>
    sideBySide(names, NAMESPACES_AT_ONCE, async (namespace) => {
      const onAnswer = (): void =>
        onProgress?.(++answered, namespaces.length * QUERIES_EACH, `Reading namespace ${namespace}`);
      try {
        if (fatal) throw fatal;
        await read(namespace, { labels: { ...labels, namespace }, seconds: days * DAY }, onAnswer);
      } catch (error) {
        if (!(error instanceof StoreError)) throw error;
        if (error.fault === 'connection' || (error.fault === 'credentials' && answered === 0)) fatal = error;
        readings.push({ namespace, measurements: [], orphans: [], figures: new Set(), failure: error.message });
      }
    });

  onProgress?.(0, namespaces.length * QUERIES_EACH, `Asking ${store.name}`);
  const objects = new Map<string, Series[]>();
  await readEach(namespaces, async (namespace, scope, onAnswer) => {
    objects.set(namespace, await inPartsOfTime(store, scope, end));
    onAnswer();
  });
  await requireOneCluster(store, [...objects.values()].flat(), request, window);
  await readEach([...objects.keys()], async (namespace, scope, onAnswer) => {
    const all = await addUse(store, objects.get(namespace) ?? [], scope, end, onAnswer);
    const { measurements, orphans } = summarise(all, namespace, request);
    const figures = new Set(all.map((one) => one.labels.figure));
    readings.push({ namespace, measurements: measurements.filter(isWorthSaving), orphans, figures });
  });
  return readingOf(store, readings, days, fatal);
}

/** Returns `objects`, and the series of what their pods used. */
async function addUse(
  store: Store,
  objects: readonly Series[],
  scope: Scope,
  end: number,
  onAnswer: () => void,
): Promise<Series[]> {
  const pods = [...new Set(figuresOf(objects)('Pod').flatMap(({ labels }) => labels.pod ?? []))];
  const byStep = (step: number): Span => ({ start: end - scope.seconds + step, end, step });
  const questions: [(part: Scope) => string, Span][] = [
    [wholeWindowQuery, { end }],
    [(part) => cpuByStepQuery(part, DAY), byStep(DAY)],
    [(part) => memoryByStepQuery(part, HOUR), byStep(HOUR)],
  ];
  const answers = await Promise.all(
    questions.map(async ([queryOf, span]) => {
      const ask = (part?: readonly string[]): Promise<Series[]> => store.query(queryOf({ ...scope, pods: part }), span);
      const series = pods.length > 0 ? await ask().catch((error: unknown) => inParts(pods, ask, error)) : [];
      onAnswer();
      return series;
    }),
  );
  const all = [objects, ...answers].flat();
  const askLimits = (part: readonly string[]): Promise<Series[]> =>
    store.query(limitsQuery({ ...scope, pods: part }), { end });
  return [...all, ...(await inParts(troubledPodsIn(all), askLimits))];
}

/** Asks about some pods at a time. After a `refusal` of their size, that is at most half of them. */
async function inParts(
  pods: readonly string[],
  ask: (part: readonly string[]) => Promise<Series[]>,
  refusal?: unknown,
): Promise<Series[]> {
  if (refusal !== undefined) requireSmaller(refusal, pods.length > 1);
  const size = Math.min(MOST_PODS_NAMED, refusal === undefined ? Infinity : Math.ceil(pods.length / 2));
  const answers: Series[][] = [];
  for (const part of inChunks(pods, size))
    answers.push(await ask(part).catch((error: unknown) => inParts(part, ask, error)));
  return answers.flat();
}

/** Before the pods are known, only the window can be divided. */
async function inPartsOfTime(store: Store, scope: Scope, end: number): Promise<Series[]> {
  try {
    return await store.query(objectsQuery(scope), { end });
  } catch (error) {
    requireSmaller(error, scope.seconds > HOUR);
    const half = { ...scope, seconds: Math.ceil(scope.seconds / 2) };
    return [...(await inPartsOfTime(store, half, end - half.seconds)), ...(await inPartsOfTime(store, half, end))];
  }
}

function requireSmaller(error: unknown, isDivisible: boolean): void {
  if (!(error instanceof StoreError) || error.fault !== 'size') throw error;
  if (!isDivisible) throw new StoreError('query', `${error.message} It cannot be split further: try fewer days.`);
}

/** A CI system or a workflow engine makes countless pods that come once. */
function isWorthSaving({ kind, hours = 0 }: Measurement): boolean {
  return hours >= DAY_HOURS || (kind !== 'Pod' && WORKLOAD_KINDS.some((known) => known.kind === kind));
}

function readingOf(
  store: Store,
  readings: readonly NamespaceReading[],
  days: number,
  fatal: StoreError | undefined,
): Reading {
  const sentences = (reasonOf: (reading: NamespaceReading) => string | undefined): string[] =>
    [...groupBy(readings, reasonOf)].flatMap(([reason, own]) => {
      const names = own.map(({ namespace }) => namespace).sort();
      return reason
        ? [`${names.length > 1 ? 'Namespaces' : 'Namespace'} ${listedBriefly(names)} could not be measured. ${reason}`]
        : [];
    });
  const failures = sentences(({ failure }) => failure);
  // A namespace may have had no running pod, which is no failure.
  const gaps = sentences(({ failure, figures }) => {
    if (failure !== undefined || figures.has('p95') || figures.has('memoryByHour')) return undefined;
    return lacking(store, figures.has('Pod') ? [SERIES.cpu, SERIES.memory] : [SERIES.owners], days);
  });
  const orphans = readings.flatMap((one) => one.orphans).sort();
  if (orphans.length > 0) {
    const series = listed(
      Object.values(OWNER_SERIES)
        .slice(0, 2)
        .map(([name]) => name),
      'or',
    );
    gaps.push(
      `Left out ${plural(orphans.length, 'pod')} that no ${series} leads to a workload: ${listedBriefly(orphans, 2)}.`,
    );
  }
  const measurements = readings.flatMap((one) => one.measurements);
  if (measurements.length > 0) return { measurements, failures, notes: [...gaps, ...unknownsIn(readings)] };
  if (failures.length > 0) throw fatal ?? new StoreError('query', [...failures, ...gaps].join(' '));
  throw new ClusterError(gaps.join(' ') || `${store.name} has only pods that ran once.`);
}

function unknownsIn(readings: readonly NamespaceReading[]): string[] {
  const measured = readings.filter(({ measurements }) => measurements.length > 0);
  const absent = EXPECTED.flatMap(([figure, series, consequence, isEverywhere]) => {
    const names = measured.flatMap(({ figures, namespace }) => (figures.has(figure) ? [] : [namespace])).sort();
    if (names.length === measured.length) return `There is no series ${series}, so ${consequence}.`;
    return isEverywhere && names[0]
      ? `There is no series ${series} in ${listedBriefly(names)}, so ${consequence} there.`
      : [];
  });
  const describeGap = (series: string, consequence: string, isAffected: (memory: Use) => boolean): string[] => {
    const names = measured
      .flatMap(({ measurements }) => measurements)
      .flatMap(({ name, container, memory }) => (memory && isAffected(memory) ? `${name}/${container}` : []));
    return names.length > 0
      ? [`There is no series ${series} for ${listedBriefly(names.sort())}, so ${consequence}.`]
      : [];
  };
  return [
    ...absent,
    ...describeGap(
      SERIES.terminated,
      'OOM kills are unknown, and no memory limit is lowered there',
      ({ kills }) => kills === undefined,
    ),
    ...describeGap(
      SERIES.limits,
      'the limit of a kill is unknown, if it had one',
      ({ kills, limit }) => Boolean(kills) && !limit,
    ),
  ];
}

function lacking({ name }: Store, series: readonly string[], days: number): string {
  const maker = series.includes(SERIES.owners) ? 'kube-state-metrics' : "the kubelet's cAdvisor";
  return `${name} has no series ${listed(series, 'or')} for the last ${plural(days, 'day')}, which ${maker} gives.`;
}
