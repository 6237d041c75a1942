import { groupBy } from '../../base/collections';
import { relativeTo } from '../../base/paths';
import { finish } from '../../base/task';
import { entriesFor, type PrometheusEntry } from '../../config/usage';
import { listed, plural } from '../../kubernetes/units';
import { keyOfContainer, MOST_DAYS, scarcityOf, type Measurement } from '../../usage/measurement';
import { mergeMeasurements, type Merged } from '../../usage/merge';
import { readUsageFile, usageFileOf, usageText, type UsageFile } from '../../usage/usage-file';
import { SOURCE_NAMES } from '../../usage/words';
import { requireNamespaceName } from '../cluster/check-namespaces';
import { ClusterError, Kubectl, type KubectlOptions } from '../cluster/kubectl';
import { textIn } from '../files/text-in';
import { updateFile } from '../files/update-file';
import { timestampOf } from '../today';
import { nameOfUrl, transportTo } from './by-url';
import { readFromCluster } from './read-from-cluster';
import { readKrr, type KrrResult } from './read-krr';
import { readPrometheus } from './read-prometheus';
import { DEFAULT_DAYS, type Reading, type ReadingRequest } from './reading';
import { Store } from './store';

/** For each query, which may go over weeks of samples. */
export const MEASURE_TIMEOUT_SECONDS = 120;

export interface MeasureRequest
  extends KubectlOptions, Partial<Pick<ReadingRequest, 'namespace' | 'days' | 'labels' | 'onProgress'>> {
  readonly root: string;
  readonly context: string;
  /** The user has given this URL, or agreed to it. With neither it nor `krr`, the cluster is asked. */
  readonly prometheus?: { readonly url: string; readonly credentials: string } | undefined;
  /** The config's `prometheus` entries, which give a URL its labels. */
  readonly stores?: readonly PrometheusEntry[] | undefined;
  readonly krr?: KrrResult | undefined;
}

export interface MeasureResult extends Pick<Reading, 'failures' | 'notes'> {
  readonly file: string;
  readonly summary: string;
}

/** Reads a source, and merges what it gave into the context's usage file. If it gave nothing, that is left as it is. */
export async function measure(request: MeasureRequest): Promise<MeasureResult> {
  const { root, context, namespace, signal } = request;
  if (namespace !== undefined) requireNamespaceName(namespace);
  const file = usageFileOf(root, context);
  // A file that cannot be added to is better known before the wait. It may also change meanwhile.
  parseSaved(await textIn(file), request);
  const { failures, notes, ...reading } = await read(request);
  // No workload has a slash in its name, and the file's keys could not hold one.
  const measurements = reading.measurements.filter(
    ({ kind, name, container }) => !(kind + name + container).includes('/'),
  );
  if (signal?.aborted) throw new ClusterError('It was cancelled.');
  if (measurements.length === 0)
    throw new ClusterError(
      [`There is nothing to save${namespace ? ` for namespace ${namespace}` : ''}.`, ...notes].join(' '),
    );
  const { merged } = await updateFile(file, (text) => {
    const saved = parseSaved(text, request);
    const merged = mergeMeasurements(saved.measurements, measurements);
    return { text: usageText({ ...saved, measurements: merged.all }, text), merged };
  });
  return { file, summary: summaryOf(context, measurements, merged), failures, notes };
}

async function read(request: MeasureRequest): Promise<Reading> {
  const { context, namespace, days = DEFAULT_DAYS, prometheus, krr, timeoutSeconds, onProgress } = request;
  if (!Number.isInteger(days) || days < 1 || days > MOST_DAYS)
    throw new ClusterError(`The days must be a whole number from 1 to ${MOST_DAYS}.`);
  const entries = prometheus ? entriesFor(request.stores ?? [], context) : [];
  const entry = entries.find(({ url }) => URL.canParse(url) && nameOfUrl(url) === nameOfUrl(prometheus?.url ?? ''));
  const labels = { ...entry?.labels, ...request.labels };
  const badLabel = Object.keys(labels).find((name) => !/^[a-z_]\w*$/i.test(name));
  if (badLabel !== undefined) throw new ClusterError(`${badLabel} is not the name of a Prometheus label.`);
  const date = timestampOf(new Date());
  const reading = { namespace, days, labels, date, timeoutSeconds, onProgress };
  if (krr) return readKrr(krr, context, namespace);
  if (!prometheus) return readFromCluster(new Kubectl(request), context, reading);
  return readPrometheus(new Store(transportTo(prometheus.url, { ...request, ...prometheus }), timeoutSeconds), reading);
}

function parseSaved(text: string, { root, context }: MeasureRequest): Omit<UsageFile, 'byWorkload'> {
  if (text.trim() === '') return { context, measurements: [], unknownKeys: {} };
  const saved = finish(readUsageFile(text));
  if ('context' in saved && saved.context === context) return saved;
  const obstacle = 'obstacle' in saved ? saved.obstacle : `is the usage file of context ${saved.context}`;
  throw new ClusterError(
    `${relativeTo(root, usageFileOf(root, context))} ${obstacle}. It was left as it is: to start afresh, delete it and measure again.`,
  );
}

function summaryOf(context: string, fresh: readonly Measurement[], { all, kept }: Merged): string {
  const counts = [...groupBy(fresh, ({ source }) => source)].map(
    ([source, own]) => `${plural(own.length, 'container')} from ${SOURCE_NAMES[source]}`,
  );
  const measured = new Set(fresh.map(keyOfContainer));
  const scarce = all.filter((one) => measured.has(keyOfContainer(one)) && scarcityOf(one, false)).length;
  const oldest = kept.map(({ date }) => date.slice(0, 10)).sort()[0];
  return [
    `Measured ${listed(counts)}, for context ${context}.`,
    scarce > 0 && `${scarce} of them ${scarce > 1 ? 'have' : 'has'} too little data for advice.`,
    oldest && `Kept ${plural(kept.length, 'earlier measurement')}, from ${oldest} on.`,
  ]
    .filter(Boolean)
    .join(' ');
}
