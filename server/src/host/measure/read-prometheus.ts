// Queries Prometheus for each namespace, and splits a query that Prometheus rejects as too large.
import { groupBy, splitIntoChunks } from '../../base/collections';
import { forEachConcurrently } from '../../base/task';
import { joinBriefly, joinWords, plural } from '../../kubernetes/formatting';
import { WORKLOAD_KINDS } from '../../manifest/kinds';
import { DAY_HOURS, type Measurement, type Use } from '../../usage/measurement';
import { ClusterError } from '../cluster/kubectl';
import { requireOneCluster } from './clusters';
import { PrometheusError, type PrometheusClient, type Series, type TimeSpan } from './prometheus-client';
import {
  buildDailyCpuQuery,
  buildHourlyMemoryQuery,
  buildLimitsQuery,
  buildObjectsQuery,
  buildSelector,
  buildWholeWindowQuery,
  SERIES,
  type QueryScope,
} from './queries';
import { DAY, HOUR, type ReadingRequest, type UsageReading } from './reading';
import { indexFigures, listKilledOrThrottledPods, summarise } from './summarise';

const NAMESPACES_AT_ONCE = 3;
const QUERIES_PER_NAMESPACE = 4;
/** A query that is still too long for kubectl or Prometheus is split further. */
const MAX_PODS_PER_QUERY = 100;

/** The figures that may be absent, with their series and the consequence. Every namespace should have the first two. */
const EXPECTED: readonly (readonly [figure: string, series: string, consequence: string, isEverywhere?: true])[] = [
  ['p95', `${SERIES.cpu} (with at least two samples in five minutes)`, 'CPU usage is unknown', true],
  ['memoryByHour', SERIES.memory, 'memory usage is unknown', true],
  ['throttled', SERIES.throttled, 'CPU throttling is unknown for any container that has a CPU limit'],
];

const KILL_SERIES: readonly (readonly [series: string, consequence: string, isMissing: (memory: Use) => boolean])[] = [
  [
    SERIES.terminated,
    'OOM kills are unknown, and lower memory limits are not recommended for the affected containers',
    (use) => use.kills === undefined,
  ],
  [
    SERIES.limits,
    'the memory limit (if any) at the time of the OOM kill is unknown',
    (use) => Boolean(use.kills) && !use.limit,
  ],
];

interface NamespaceReading {
  readonly namespace: string;
  readonly measurements: readonly Measurement[];
  readonly orphans: readonly string[];
  /** The names of the figures that Prometheus returned for the namespace. */
  readonly figures: ReadonlySet<string | undefined>;
  readonly failure?: string;
}

/** Throws if nothing could be measured. */
export async function readPrometheus(client: PrometheusClient, request: ReadingRequest): Promise<UsageReading> {
  const { labels, days, onProgress } = request;
  const end = Date.parse(request.date) / 1000;
  const window = { start: end - days * DAY, end };
  const namespaces = request.namespace
    ? [request.namespace]
    : await client.listLabelValues('namespace', buildSelector(SERIES.owners, { labels }), window);
  if (namespaces.length === 0) throw new ClusterError(describeMissingSeries(client, [SERIES.owners], days));
  const readings: NamespaceReading[] = [];
  let answerCount = 0;
  let fatal: PrometheusError | undefined;
  /** A failure affects only its own namespace, unless it shows that the other namespaces would fail too. */
  const readEach = (
    names: readonly string[],
    read: (namespace: string, scope: QueryScope, onAnswer: () => void) => Promise<void>,
  ): Promise<void> =>
    forEachConcurrently(names, NAMESPACES_AT_ONCE, async (namespace) => {
      const onAnswer = (): void =>
        onProgress?.(++answerCount, namespaces.length * QUERIES_PER_NAMESPACE, `Reading namespace ${namespace}`);
      try {
        if (fatal) throw fatal;
        await read(namespace, { labels: { ...labels, namespace }, seconds: days * DAY }, onAnswer);
      } catch (error) {
        if (!(error instanceof PrometheusError)) throw error;
        if (error.kind === 'connection' || (error.kind === 'credentials' && answerCount === 0)) fatal = error;
        readings.push({ namespace, measurements: [], orphans: [], figures: new Set(), failure: error.message });
      }
    });

  onProgress?.(0, namespaces.length * QUERIES_PER_NAMESPACE, `Querying ${client.name}`);
  const objects = new Map<string, Series[]>();
  await readEach(namespaces, async (namespace, scope, onAnswer) => {
    objects.set(namespace, await queryObjects(client, scope, end));
    onAnswer();
  });
  await requireOneCluster(client, [...objects.values()].flat(), request, window);
  await readEach([...objects.keys()], async (namespace, scope, onAnswer) => {
    const series = await addUse(client, objects.get(namespace) ?? [], scope, end, onAnswer);
    const { measurements, orphans } = summarise(series, namespace, request);
    const figures = new Set(series.map((item) => item.labels.figure));
    readings.push({ namespace, measurements: measurements.filter(isWorthSaving), orphans, figures });
  });
  return combineNamespaceReadings(client, readings, days, fatal);
}

/** Returns `objects` together with the series of their pods' CPU and memory use. */
async function addUse(
  client: PrometheusClient,
  objects: readonly Series[],
  scope: QueryScope,
  end: number,
  onAnswer: () => void,
): Promise<Series[]> {
  const pods = [...new Set(indexFigures(objects)('Pod').flatMap(({ labels }) => labels.pod ?? []))];
  const byStep = (step: number): TimeSpan => ({ start: end - scope.seconds + step, end, step });
  const queries: [(part: QueryScope) => string, TimeSpan][] = [
    [buildWholeWindowQuery, { end }],
    [buildDailyCpuQuery, byStep(DAY)],
    [buildHourlyMemoryQuery, byStep(HOUR)],
  ];
  const answers = await Promise.all(
    queries.map(async ([buildQuery, span]) => {
      const ask = (part?: readonly string[]): Promise<Series[]> =>
        client.query(buildQuery({ ...scope, pods: part }), span);
      const series = pods.length > 0 ? await ask().catch((error: unknown) => queryInParts(pods, ask, error)) : [];
      onAnswer();
      return series;
    }),
  );
  const series = [objects, ...answers].flat();
  const askLimits = (part: readonly string[]): Promise<Series[]> =>
    client.query(buildLimitsQuery({ ...scope, pods: part }), { end });
  return [...series, ...(await queryInParts(listKilledOrThrottledPods(series), askLimits))];
}

/** Queries a few pods at a time. After a `rejection` of the query's size, a part has at most half of the pods. */
async function queryInParts(
  pods: readonly string[],
  ask: (part: readonly string[]) => Promise<Series[]>,
  rejection?: unknown,
): Promise<Series[]> {
  if (rejection !== undefined) throwUnlessSplittable(rejection, pods.length > 1);
  const size = Math.min(MAX_PODS_PER_QUERY, rejection === undefined ? Infinity : Math.ceil(pods.length / 2));
  const answers: Series[][] = [];
  for (const part of splitIntoChunks(pods, size))
    answers.push(await ask(part).catch((error: unknown) => queryInParts(part, ask, error)));
  return answers.flat();
}

/** Runs the objects query. The pods are not known yet, so a query that is too large is split by time. */
async function queryObjects(client: PrometheusClient, scope: QueryScope, end: number): Promise<Series[]> {
  try {
    return await client.query(buildObjectsQuery(scope), { end });
  } catch (error) {
    throwUnlessSplittable(error, scope.seconds > HOUR);
    const half = { ...scope, seconds: Math.ceil(scope.seconds / 2) };
    return [...(await queryObjects(client, half, end - half.seconds)), ...(await queryObjects(client, half, end))];
  }
}

function throwUnlessSplittable(error: unknown, isDivisible: boolean): void {
  if (!(error instanceof PrometheusError) || error.kind !== 'size') throw error;
  if (!isDivisible)
    throw new PrometheusError(
      'query',
      `${error.message} The query cannot be split any further. Try measuring fewer days.`,
    );
}

/** Leaves out short-lived bare pods and unknown kinds, of which CI systems and workflow engines create very many. */
function isWorthSaving({ kind, hours = 0 }: Measurement): boolean {
  return hours >= DAY_HOURS || (kind !== 'Pod' && WORKLOAD_KINDS.some((workloadKind) => workloadKind.kind === kind));
}

function combineNamespaceReadings(
  client: PrometheusClient,
  readings: readonly NamespaceReading[],
  days: number,
  fatal: PrometheusError | undefined,
): UsageReading {
  const describeByReason = (getReason: (reading: NamespaceReading) => string | undefined): string[] =>
    [...groupBy(readings, getReason)].flatMap(([reason, group]) => {
      const names = group.map(({ namespace }) => namespace).sort();
      return reason
        ? [`${names.length > 1 ? 'Namespaces' : 'Namespace'} ${joinBriefly(names)} could not be measured. ${reason}`]
        : [];
    });
  const failures = describeByReason(({ failure }) => failure);
  // A namespace may have had no running pod, which is no failure.
  const notes = describeByReason(({ failure, figures }) => {
    if (failure !== undefined || figures.has('p95') || figures.has('memoryByHour')) return undefined;
    return describeMissingSeries(client, figures.has('Pod') ? [SERIES.cpu, SERIES.memory] : [SERIES.owners], days);
  });
  const orphans = readings.flatMap((item) => item.orphans).sort();
  if (orphans.length > 0) {
    const series = `${SERIES.owners} or ${SERIES.replicaSetOwners}`;
    notes.push(
      `Skipped ${plural(orphans.length, 'pod')} whose workload was not found in ${series}: ${joinBriefly(orphans, 2)}.`,
    );
  }
  const measurements = readings.flatMap((item) => item.measurements);
  if (measurements.length > 0) return { measurements, failures, notes: [...notes, ...describeMissingData(readings)] };
  if (failures.length > 0) throw fatal ?? new PrometheusError('query', [...failures, ...notes].join(' '));
  throw new ClusterError(
    notes.join(' ') ||
      `${client.name} has metrics only for short-lived pods without a workload, and for workloads of unknown kinds.`,
  );
}

function describeMissingData(readings: readonly NamespaceReading[]): string[] {
  const measured = readings.filter(({ measurements }) => measurements.length > 0);
  const absent = EXPECTED.flatMap(([figure, series, consequence, isEverywhere]) => {
    const names = measured.flatMap(({ figures, namespace }) => (figures.has(figure) ? [] : [namespace])).sort();
    if (names.length === measured.length) return `The metric ${series} was not found, so ${consequence}.`;
    return isEverywhere && names[0]
      ? `The metric ${series} was not found in ${joinBriefly(names)}, so ${consequence} there.`
      : [];
  });
  const measurements = measured.flatMap((reading) => reading.measurements);
  const incomplete = KILL_SERIES.flatMap(([series, consequence, isMissing]) => {
    const affected = measurements.filter(({ memory }) => memory && isMissing(memory));
    const names = affected.map(({ name, container }) => `${name}/${container}`).sort();
    return names.length > 0 ? `The metric ${series} was not found for ${joinBriefly(names)}, so ${consequence}.` : [];
  });
  return [...absent, ...incomplete];
}

function describeMissingSeries({ name }: PrometheusClient, series: readonly string[], days: number): string {
  const exporter = series.includes(SERIES.owners) ? 'kube-state-metrics' : "the kubelet's cAdvisor";
  return `${name} has no ${joinWords(series, 'or')} metrics for the last ${plural(days, 'day')}. These metrics come from ${exporter}.`;
}
