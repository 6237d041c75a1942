import { groupBy } from '../../base/collections';
import { relativeTo } from '../../base/paths';
import { finish } from '../../base/task';
import { selectPrometheusEntries, type PrometheusEntry } from '../../config/usage';
import { joinWords, plural } from '../../kubernetes/formatting';
import { describeDataShortage, getContainerKey, MAX_DAYS, type Measurement } from '../../usage/measurement';
import { mergeMeasurements, type MergedMeasurements } from '../../usage/merge';
import { formatUsageFile, getUsageFilePath, readUsageFile, type UsageFile } from '../../usage/usage-file';
import { SOURCE_NAMES } from '../../usage/wording';
import { ClusterError, Kubectl, type KubectlOptions } from '../cluster/kubectl';
import { requireNamespaceName } from '../cluster/read-cluster';
import { readTextOrEmpty, updateFile } from '../files/write-files';
import { toTimestamp } from '../today';
import { PrometheusClient } from './prometheus-client';
import { readFromCluster } from './read-from-cluster';
import { readKrr, type KrrResult } from './read-krr';
import { readPrometheus } from './read-prometheus';
import { DEFAULT_DAYS, type ReadingRequest, type UsageReading } from './reading';
import { createUrlTransport, describeUrl } from './transports';

/** The default timeout of each query, which may cover weeks of samples. */
export const MEASURE_TIMEOUT_SECONDS = 120;

export interface MeasureRequest
  extends KubectlOptions, Partial<Pick<ReadingRequest, 'namespace' | 'days' | 'labels' | 'onProgress'>> {
  readonly root: string;
  readonly context: string;
  /** A Prometheus URL that the user has entered or approved. If neither this nor `krr` is set, kubectl is used. */
  readonly prometheus?: { readonly url: string; readonly credentials: string } | undefined;
  /** The config's `prometheus` entries. The entry whose URL matches supplies the labels that filter each query. */
  readonly stores?: readonly PrometheusEntry[] | undefined;
  readonly krr?: KrrResult | undefined;
}

export interface MeasureResult extends Pick<UsageReading, 'failures' | 'notes'> {
  readonly file: string;
  readonly headline: string;
  readonly summary: string;
}

/** Reads a source and merges the result into the context's usage file. An empty result leaves the file unchanged. */
export async function measure(request: MeasureRequest): Promise<MeasureResult> {
  const { root, context, namespace, signal } = request;
  if (namespace !== undefined) requireNamespaceName(namespace);
  const file = getUsageFilePath(root, context);
  // Reject a damaged usage file before the long wait. It is read again afterwards, because it may change meanwhile.
  parseSavedUsage(await readTextOrEmpty(file), request);
  const { failures, notes, ...reading } = await readSource(request);
  // The usage file cannot store a name that contains a slash. Kubernetes does not allow such names either.
  const measurements = reading.measurements.filter(
    ({ kind, name, container }) => !(kind + name + container).includes('/'),
  );
  if (signal?.aborted) throw new ClusterError('The measurement was cancelled.');
  if (measurements.length === 0)
    throw new ClusterError(
      [`No usage data was found${namespace ? ` for namespace ${namespace}` : ''}.`, ...notes].join(' '),
    );
  const { merged } = await updateFile(file, (text) => {
    const saved = parseSavedUsage(text, request);
    const merged = mergeMeasurements(saved.measurements, measurements);
    return { text: formatUsageFile({ ...saved, measurements: merged.all }, text), merged };
  });
  const headline = `Measured ${plural(measurements.length, 'container')} in context ${context}.`;
  return { file, headline, summary: describeResult(context, measurements, merged), failures, notes };
}

async function readSource(request: MeasureRequest): Promise<UsageReading> {
  const { context, namespace, days = DEFAULT_DAYS, prometheus, krr, timeoutSeconds, onProgress } = request;
  if (!Number.isInteger(days) || days < 1 || days > MAX_DAYS)
    throw new ClusterError(`The number of days must be a whole number from 1 to ${MAX_DAYS}.`);
  const entries = prometheus ? selectPrometheusEntries(request.stores ?? [], context) : [];
  const entry = entries.find(({ url }) => URL.canParse(url) && describeUrl(url) === describeUrl(prometheus?.url ?? ''));
  const labels = { ...entry?.labels, ...request.labels };
  const badLabel = Object.keys(labels).find((name) => !/^[a-z_]\w*$/i.test(name));
  if (badLabel !== undefined) throw new ClusterError(`${badLabel} is not a valid Prometheus label name.`);
  const date = toTimestamp(new Date());
  const readingRequest = { namespace, days, labels, date, timeoutSeconds, onProgress };
  if (krr) return readKrr(krr, context, namespace);
  if (!prometheus) return readFromCluster(new Kubectl(request), context, readingRequest);
  const transport = createUrlTransport(prometheus.url, { ...request, ...prometheus });
  return readPrometheus(new PrometheusClient(transport, timeoutSeconds), readingRequest);
}

function parseSavedUsage(text: string, { root, context }: MeasureRequest): Omit<UsageFile, 'byWorkload'> {
  if (text.trim() === '') return { context, measurements: [], unknownKeys: {} };
  const saved = finish(readUsageFile(text));
  if ('context' in saved && saved.context === context) return saved;
  const obstacle = 'obstacle' in saved ? saved.obstacle : `is the usage file of context ${saved.context}`;
  throw new ClusterError(
    `${relativeTo(root, getUsageFilePath(root, context))} ${obstacle}. The file was not changed. To start over, delete it and measure again.`,
  );
}

function describeResult(context: string, fresh: readonly Measurement[], { all, kept }: MergedMeasurements): string {
  const counts = [...groupBy(fresh, ({ source }) => source)].map(
    ([source, group]) => `${plural(group.length, 'container')} from ${SOURCE_NAMES[source]}`,
  );
  const measured = new Set(fresh.map(getContainerKey));
  const updated = all.filter((measurement) => measured.has(getContainerKey(measurement)));
  const insufficientCount = updated.filter((measurement) => describeDataShortage(measurement, false)).length;
  const oldestKeptDate = kept.map(({ date }) => date.slice(0, 10)).sort()[0];
  let summary = `Measured ${joinWords(counts)} for context ${context}.`;
  if (insufficientCount > 0)
    summary += ` ${insufficientCount} of them ${insufficientCount > 1 ? 'have' : 'has'} too little data for a recommendation.`;
  return oldestKeptDate
    ? `${summary} Kept ${plural(kept.length, 'earlier measurement')}, of which the oldest is from ${oldestKeptDate}.`
    : summary;
}
