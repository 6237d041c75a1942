// Reads and writes a usage file. The first document names the context; each other is one reading of one namespace.
import { compareText, groupBy, groupByEach, splitIntoChunks } from '../base/collections';
import { getFolder } from '../base/paths';
import type { Task } from '../base/task';
import { toQuantityText } from '../kubernetes/formatting';
import { COMPUTE } from '../kubernetes/objects/resource-names';
import { tryParseQuantity } from '../kubernetes/quantity';
import { Data, isMap } from '../render/data';
import { carryComments } from '../syntax/edit/carry-comments';
import { parsePlainData, toYaml } from '../syntax/plain-data';
import { splitDocuments } from '../syntax/scan/split';
import { SNAPSHOT_FOLDER, snapshotFileName } from '../targets/snapshot';
import { getContainerKey, getWorkloadKey, SOURCES, type Measurement, type UnknownKeys, type Use } from './measurement';

export const USAGE_FOLDER = `${SNAPSHOT_FOLDER}/usage`;
const VERSION_KEY = 'kube-headroom-usage';
const VERSION = 1;
const NO_DAY = '-';
/** From this depth on, a map is written on one line. */
const FLOW_DEPTH = 3;
/** A document is parsed without a pause, so a large one would block the language server. */
const MAX_CONTAINERS_PER_DOCUMENT = 200;

const DOCUMENT_KEYS = ['namespace', 'source', 'date', 'labels', 'containers'];
const COUNTS = ['hours', 'pods', 'samples', 'runs'] as const;
const FIELDS_OF_USE = {
  typical: 'amount',
  p95: 'amount',
  peak: 'amount',
  throttled: 'number',
  kills: 'number',
  limit: 'amount',
  sample: 'amount',
  recommended: 'amount',
  isFloor: 'boolean',
  scaledBy: 'string',
  setBy: 'string',
  lacks: 'string',
  keptFrom: 'string',
  days: 'days',
} as const satisfies Record<keyof Use, string>;

export interface UsageFile {
  readonly context: string;
  readonly measurements: readonly Measurement[];
  /** The keys of the first document that this release does not know. */
  readonly unknownKeys: object;
  /** The measurements by workload key. Each is listed twice: with its namespace, and with an empty namespace. */
  readonly byWorkload: ReadonlyMap<string, readonly Measurement[]>;
}

/** Why a file cannot be read whole, as a phrase that follows its name. */
export interface Unreadable {
  readonly obstacle: string;
}

class DamagedFileError extends Error {}

export function getUsageFilePath(root: string, context: string): string {
  return `${root}/${USAGE_FOLDER}/${snapshotFileName(context)}`;
}

export function isUsageFile(path: string): boolean {
  return path.endsWith('.yaml') && getFolder(path).endsWith(`/${USAGE_FOLDER}`);
}

export function* readUsageFile(text: string): Task<UsageFile | Unreadable> {
  const documents: Data[] = [];
  for (const { start, end } of splitDocuments(text)) {
    const document = new Data(parsePlainData(text.slice(start, end)));
    if (document.value === undefined) return { obstacle: 'is damaged: it is not valid YAML' };
    if (document.present) documents.push(document);
    yield;
  }
  const [header, ...readings] = documents;
  const [version, context] = [VERSION_KEY, 'context'].map((key) => header?.get(key).string());
  if (version !== undefined && version !== String(VERSION))
    return { obstacle: `is in format ${version}, which needs a newer Kube Headroom` };
  if (version === undefined || context === undefined) return { obstacle: 'does not have the header of a usage file' };
  try {
    const measurements = readings.flatMap(readMeasurements);
    const byWorkload = groupByEach(measurements, (measurement) =>
      [measurement, { ...measurement, namespace: '' }].map(getWorkloadKey),
    );
    return { context, measurements, byWorkload, unknownKeys: omitKeys(header, [VERSION_KEY, 'context']) };
  } catch (error) {
    if (error instanceof DamagedFileError) return { obstacle: `is damaged: ${error.message}` };
    throw error;
  }
}

function readMeasurements(reading: Data): Measurement[] {
  const namespace = reading.get('namespace').string();
  const source = SOURCES.find((name) => name === reading.get('source').value);
  const date = reading.get('date').string() ?? '';
  if (namespace === undefined || !source || Number.isNaN(Date.parse(date)))
    throw new DamagedFileError('a document has no namespace, no known source or no date');
  const containers = reading.get('containers');
  if (containers.value !== null && !isMap(containers.value))
    throw new DamagedFileError(`namespace ${namespace} has no map of containers`);
  const labelEntries = reading.get('labels').entries();
  const labels = labelEntries.map(([name, value]) => [name, value.string() ?? ''] as const);
  const common = { namespace, source, date, labels: labels.length > 0 ? Object.fromEntries(labels) : undefined };
  const unknownInDocument = omitKeys(reading, DOCUMENT_KEYS);
  return containers.entries().map(([key, entry]) => {
    const [kind, name, container, extraPart] = key.split('/');
    if (!kind || !name || !container || extraPart !== undefined)
      throw new DamagedFileError(`${key} is not KIND/NAME/CONTAINER`);
    if (!isMap(entry.value)) throw createDamageError(entry);
    const counts = COUNTS.map((count) => [count, readField(entry.get(count), 'number')]);
    const uses = COMPUTE.map((resource) => [resource, readUse(entry.get(resource))]);
    const figures = Object.fromEntries([...counts, ...uses]) as Partial<Measurement>;
    return { ...figures, ...common, kind, name, container, unknownKeys: findUnknownKeys(entry, unknownInDocument) };
  });
}

function findUnknownKeys(entry: Data, document: object): UnknownKeys | undefined {
  const [cpu = {}, memory = {}] = COMPUTE.map((resource) => omitKeys(entry.get(resource), Object.keys(FIELDS_OF_USE)));
  const unknownKeys = { document, container: omitKeys(entry, [...COUNTS, ...COMPUTE]), cpu, memory };
  return Object.values(unknownKeys).some((keys) => Object.keys(keys).length > 0) ? unknownKeys : undefined;
}

function omitKeys(map: Data | undefined, knownKeys: readonly string[]): object {
  const entries = isMap(map?.value) ? Object.entries(map.value) : [];
  return Object.fromEntries(entries.filter(([key]) => !knownKeys.includes(key)));
}

function readUse(use: Data): Use | undefined {
  if (!use.present) return undefined;
  if (!isMap(use.value)) throw createDamageError(use);
  return Object.fromEntries(Object.entries(FIELDS_OF_USE).map(([key, type]) => [key, readField(use.get(key), type)]));
}

function readField(field: Data, type: (typeof FIELDS_OF_USE)[keyof Use]): unknown {
  const readAmount = (text: string): bigint => {
    const nanos = tryParseQuantity(text)?.nanos ?? -1n;
    if (nanos < 0n) throw createDamageError(field);
    return nanos;
  };
  if (!field.present) return undefined;
  const text = field.string() ?? '';
  if (type === 'amount') return readAmount(text);
  if (type === 'days') return text.split(/\s+/).map((day) => (day === NO_DAY ? undefined : readAmount(day)));
  if (typeof field.value !== type || (type === 'number' && !/^\d/.test(text))) throw createDamageError(field);
  return field.value;
}

function createDamageError({ path }: Data): DamagedFileError {
  return new DamagedFileError(`${path.slice(1).join(' ')} has no valid value`);
}

/** Sorts the measurements, so that diffs stay small. The comments of `previousText` are kept. */
export function formatUsageFile(
  { context, measurements, unknownKeys }: Omit<UsageFile, 'byWorkload'>,
  previousText = '',
): string {
  const sorted = measurements.toSorted((left, right) => compareText(getContainerKey(left), getContainerKey(right)));
  const groups = groupBy(sorted, (measurement) => JSON.stringify(toDocumentHead(measurement)));
  const readings = [...groups.values()].flatMap((group) =>
    splitIntoChunks(group.map(toContainerEntry), MAX_CONTAINERS_PER_DOCUMENT).map((entries) => ({
      ...toDocumentHead(group[0]),
      containers: Object.fromEntries(entries),
    })),
  );
  const documents = [{ [VERSION_KEY]: VERSION, context, ...unknownKeys }, ...readings];
  const text = documents.map((document) => toYaml(document, FLOW_DEPTH)).join('---\n');
  return carryComments(previousText, text, (data) => new Data(data).get('namespace').string() ?? '');
}

function toDocumentHead({ namespace, source, date, labels, unknownKeys }: Measurement): object {
  return { namespace, source, date, labels, ...unknownKeys?.document };
}

function toContainerEntry(measurement: Measurement): [key: string, figures: object] {
  const formatValue = (resource: string, value: Use[keyof Use]): unknown => {
    if (typeof value === 'bigint') return toQuantityText(resource, value);
    if (typeof value !== 'object') return value;
    return value.map((day) => (day === undefined ? NO_DAY : toQuantityText(resource, day))).join(' ');
  };
  const uses = COMPUTE.map((resource) => {
    const use = measurement[resource];
    const keys = Object.keys(FIELDS_OF_USE) as (keyof Use)[];
    const knownKeys = use ? keys.map((key) => [key, formatValue(resource, use[key])] as const) : [];
    const entries = [...knownKeys, ...Object.entries(measurement.unknownKeys?.[resource] ?? {})];
    return [resource, entries.length > 0 ? Object.fromEntries(entries) : undefined];
  });
  const counts = COUNTS.map((count) => [count, measurement[count]]);
  const figures = { ...(Object.fromEntries([...counts, ...uses]) as object), ...measurement.unknownKeys?.container };
  return [`${measurement.kind}/${measurement.name}/${measurement.container}`, figures];
}
