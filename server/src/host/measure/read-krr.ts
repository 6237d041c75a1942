// Reads the JSON output of KRR, Robusta's Kubernetes Resource Recommender. It has recommendations, but no usage data.
import { readFile, stat } from 'node:fs/promises';
import { joinBriefly } from '../../kubernetes/formatting';
import { COMPUTE, type ComputeResource } from '../../kubernetes/objects/resource-names';
import { Data } from '../../render/data';
import { DAY_HOURS, isBatch, type Measurement, type Use } from '../../usage/measurement';
import { ClusterError } from '../cluster/kubectl';
import { describeErrorCode } from '../error-codes';
import { tryOrUndefined } from '../files/disk';
import { toTimestamp } from '../today';
import { toNanos, type UsageReading } from './reading';

/** For each resource: KRR's setting for its minimum recommendation, the default, and the unit in cores or bytes. */
const FLOORS = {
  cpu: { setting: 'cpu_min_value', defaultFloor: 10, unit: 0.001 },
  memory: { setting: 'memory_min_value', defaultFloor: 100, unit: 2 ** 20 },
};

export interface KrrResult {
  readonly result: Data;
  /** The file's modification time, since KRR does not record when it ran. */
  readonly date: string;
  /** The kubectl contexts that KRR scanned. */
  readonly contexts: readonly string[];
}

export async function openKrr(file: string): Promise<KrrResult> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new ClusterError(
      `The KRR file ${file} could not be read (${describeErrorCode((error as NodeJS.ErrnoException).code) ?? ''}).`,
    );
  });
  const text = new TextDecoder().decode(bytes);
  const result = new Data(tryOrUndefined(() => JSON.parse(text) as unknown));
  if (!Array.isArray(result.get('scans').value)) {
    const problem = result.present ? 'contains no KRR scans' : 'is not valid UTF-8 JSON';
    throw new ClusterError(`${file} ${problem}. Generate the file with: krr simple --formatter json --fileoutput FILE`);
  }
  const scans = result.get('scans').items();
  const contexts = new Set(scans.flatMap((scan) => scan.get('object', 'cluster').string() ?? []));
  return { result, date: toTimestamp((await stat(file)).mtime), contexts: [...contexts] };
}

export function readKrr({ result, date, contexts }: KrrResult, context: string, onlyNamespace?: string): UsageReading {
  if (contexts.length > 1 && !contexts.includes(context))
    throw new ClusterError(`KRR scanned ${joinBriefly(contexts)}. Specify one of these contexts.`);
  const [scans, rawErrors] = [result.get('scans').items(), result.get('errors').items()];
  const errors = rawErrors.map((error) => error.get('name').string() ?? 'an error');
  // KRR reports the window that it asked for, and this error if it found under three hours of data.
  const hours = errors.includes('NotEnoughHistoryAvailable')
    ? 0
    : Number(result.get('strategy', 'settings', 'history_duration').string());
  const measurements = scans.flatMap((scan): Measurement[] => {
    const object = scan.get('object');
    const [namespace, kind, name, container] = object.stringsAt('namespace', 'kind', 'name', 'container');
    if (!namespace || !kind || !name || !container || (onlyNamespace ?? namespace) !== namespace) return [];
    if (contexts.length > 1 && object.get('cluster').string() !== context) return [];
    const identity = { namespace, kind, name, container, source: 'krr', date } as const;
    const pods = object.get('pods').items().length;
    const jobRuns = isBatch(identity) && pods > 0 ? pods : undefined;
    const [cpu, memory] = COMPUTE.map((resource) => readRecommendation(scan, resource, result));
    // A measurement has `hours` only if it covers less than a day.
    return [{ ...identity, hours: hours < DAY_HOURS ? Math.floor(hours) : undefined, runs: jobRuns, cpu, memory }];
  });
  const withoutData = measurements.flatMap(({ name, container, cpu, memory }) =>
    (cpu ?? memory) ? [] : `${name}/${container}`,
  );
  const notes: string[] = [];
  if (withoutData.length > 0) notes.push(`KRR had too little data for ${joinBriefly(withoutData)}.`);
  if (errors.length > 0) notes.push(`KRR reported ${joinBriefly([...new Set(errors)])}.`);
  return { measurements: measurements.filter(({ cpu, memory }) => cpu ?? memory), failures: [], notes };
}

function readRecommendation(scan: Data, resource: ComputeResource, result: Data): Use | undefined {
  const { value } = scan.get('recommended', 'requests', resource, 'value');
  const info = scan.get('recommended', 'info', resource).string() ?? '';
  const isScaled =
    info.includes('HPA') || scan.get('object', 'hpa', `target_${resource}_utilization_percentage`).present;
  const scaledBy = isScaled ? 'a HorizontalPodAutoscaler' : undefined;
  if (typeof value !== 'number') return scaledBy && { scaledBy };
  const { setting, defaultFloor, unit } = FLOORS[resource];
  const recommended = toNanos(resource, value);
  const floor = toNanos(resource, (Number(result.get('config', setting).string() ?? defaultFloor) || 0) * unit);
  // KRR looks for OOM kills only with --use-oomkill-data.
  const tracksOomKills = resource === 'memory' && result.get('strategy', 'settings', 'use_oomkill_data').isTrue;
  return {
    recommended,
    isFloor: recommended <= floor || undefined,
    // KRR does not count the kills, so 1 means at least one.
    kills: info.includes('OOMKill') ? 1 : tracksOomKills ? 0 : undefined,
    scaledBy,
  };
}
