// Reads the output of `krr simple --formatter json`, which has recommendations but not the use behind them.
import { readFile, stat } from 'node:fs/promises';
import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import { listedBriefly } from '../../kubernetes/units';
import { Data } from '../../render/data';
import { DAY_HOURS, isBatch, type Measurement, type Use } from '../../usage/measurement';
import { ClusterError } from '../cluster/kubectl';
import { ifPossible } from '../files/disk';
import { timestampOf } from '../today';
import { toNanos, type UsageReading } from './reading';

/** For each resource: KRR's setting for its minimum recommendation, the default, and the unit in cores or bytes. */
const FLOORS = { cpu: ['cpu_min_value', 10, 0.001], memory: ['memory_min_value', 100, 2 ** 20] } as const;

export interface KrrResult {
  readonly result: Data;
  /** The file's modification time, since KRR does not record when it ran. */
  readonly date: string;
  /** The kubectl contexts that KRR scanned. */
  readonly contexts: readonly string[];
}

export async function openKrr(file: string): Promise<KrrResult> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new ClusterError(`KRR's file ${file} cannot be read (${(error as NodeJS.ErrnoException).code ?? ''}).`);
  });
  const text = new TextDecoder().decode(bytes);
  const result = new Data(ifPossible(() => JSON.parse(text) as unknown));
  if (!Array.isArray(result.get('scans').value)) {
    const fault = result.present ? 'has no scans' : 'is not JSON in UTF-8';
    throw new ClusterError(`${file} ${fault}. Make it with: krr simple --formatter json --fileoutput FILE`);
  }
  const scans = result.get('scans').items();
  const contexts = new Set(scans.flatMap((scan) => scan.get('object', 'cluster').string() ?? []));
  return { result, date: timestampOf((await stat(file)).mtime), contexts: [...contexts] };
}

export function readKrr(
  { result, date, contexts }: KrrResult,
  context: string,
  onlyNamespace: string | undefined,
): UsageReading {
  if (contexts.length > 1 && !contexts.includes(context))
    throw new ClusterError(`KRR scanned ${listedBriefly(contexts)}. Name one of these contexts.`);
  const errors = result
    .get('errors')
    .items()
    .map((error) => error.get('name').string() ?? 'an error');
  // KRR reports the window that it asked for. It mentions the data that it found only if that is under three hours.
  const hours = errors.includes('NotEnoughHistoryAvailable')
    ? 0
    : Number(result.get('strategy', 'settings', 'history_duration').string());
  const measurements = result
    .get('scans')
    .items()
    .flatMap((scan): Measurement[] => {
      const object = scan.get('object');
      const [namespace, kind, name, container, cluster] = ['namespace', 'kind', 'name', 'container', 'cluster'].map(
        (key) => object.get(key).string(),
      );
      if (!namespace || !kind || !name || !container || (onlyNamespace ?? namespace) !== namespace) return [];
      if (contexts.length > 1 && cluster !== context) return [];
      const identity = { namespace, kind, name, container, source: 'krr', date } as const;
      const pods = object.get('pods').items().length;
      return [
        {
          ...identity,
          hours: hours < DAY_HOURS ? Math.floor(hours) : undefined,
          runs: isBatch(identity) && pods > 0 ? pods : undefined,
          cpu: readUse(scan, 'cpu', result),
          memory: readUse(scan, 'memory', result),
        },
      ];
    });
  const blank = measurements.filter(({ cpu, memory }) => !cpu && !memory);
  return {
    measurements: measurements.filter(({ cpu, memory }) => cpu ?? memory),
    failures: [],
    notes: [
      ...(blank.length > 0
        ? [`KRR had too little data for ${listedBriefly(blank.map(({ name, container }) => `${name}/${container}`))}.`]
        : []),
      ...(errors.length > 0 ? [`KRR reported ${listedBriefly([...new Set(errors)])}.`] : []),
    ],
  };
}

function readUse(scan: Data, resource: ComputeResource, result: Data): Use | undefined {
  const { value } = scan.get('recommended', 'requests', resource, 'value');
  const info = scan.get('recommended', 'info', resource).string() ?? '';
  const isScaled =
    info.includes('HPA') || scan.get('object', 'hpa', `target_${resource}_utilization_percentage`).present;
  const scaledBy = isScaled ? 'a HorizontalPodAutoscaler' : undefined;
  if (typeof value !== 'number') return scaledBy && { scaledBy };
  const [setting, defaultFloor, unit] = FLOORS[resource];
  const recommended = toNanos(resource, value);
  const floor = toNanos(resource, (Number(result.get('config', setting).string() ?? defaultFloor) || 0) * unit);
  // KRR looks for OOM kills only with --use-oomkill-data.
  const seesKills = resource === 'memory' && result.get('strategy', 'settings', 'use_oomkill_data').isTrue;
  return {
    recommended,
    isFloor: recommended <= floor || undefined,
    kills: info.includes('OOMKill') ? 1 : seesKills ? 0 : undefined,
    scaledBy,
  };
}
