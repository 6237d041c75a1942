// The output of `krr simple --formatter json`. It holds advice, and not the use that this rests on.
import { readFile, stat } from 'node:fs/promises';
import type { ComputeResource } from '../../kubernetes/objects/resource-names';
import { listedBriefly } from '../../kubernetes/units';
import { Data } from '../../render/data';
import { DAY_HOURS, isBatch, type Measurement, type Use } from '../../usage/measurement';
import { ClusterError } from '../cluster/kubectl';
import { ifPossible } from '../files/if-possible';
import { timestampOf } from '../today';
import { amountOf, type Reading } from './reading';

/** For each resource: the setting of the least that KRR advises, its default, and its unit in cores or bytes. */
const FLOORS = { cpu: ['cpu_min_value', 10, 0.001], memory: ['memory_min_value', 100, 2 ** 20] } as const;

export interface KrrResult {
  readonly result: Data;
  /** The file does not say when it was made, so this is when it was last written. */
  readonly date: string;
  /** The kubectl contexts that it names. */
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
  const contexts = result
    .get('scans')
    .items()
    .flatMap((scan) => scan.get('object', 'cluster').string() ?? []);
  return {
    result,
    date: timestampOf((await stat(file)).mtime),
    contexts: [...new Set(contexts)],
  };
}

export function readKrr({ result, date, contexts }: KrrResult, context: string, only: string | undefined): Reading {
  if (contexts.length > 1 && !contexts.includes(context))
    throw new ClusterError(`KRR scanned ${listedBriefly(contexts)}. Name one of these contexts.`);
  const errors = result
    .get('errors')
    .items()
    .map((error) => error.get('name').string() ?? 'an error');
  // KRR says how far it looked back, but says how much it found only where that is under three hours.
  const hours = errors.includes('NotEnoughHistoryAvailable')
    ? 0
    : Number(result.get('strategy', 'settings', 'history_duration').string());
  const all = result
    .get('scans')
    .items()
    .flatMap((scan): Measurement[] => {
      const object = scan.get('object');
      const [namespace, kind, name, container, cluster] = ['namespace', 'kind', 'name', 'container', 'cluster'].map(
        (key) => object.get(key).string(),
      );
      if (!namespace || !kind || !name || !container || (only ?? namespace) !== namespace) return [];
      if (contexts.length > 1 && cluster !== context) return [];
      const identity = { namespace, kind, name, container, source: 'krr', date } as const;
      const pods = object.get('pods').items().length;
      return [
        {
          ...identity,
          hours: hours < DAY_HOURS ? Math.floor(hours) : undefined,
          runs: isBatch(identity) && pods > 0 ? pods : undefined,
          cpu: useIn(scan, 'cpu', result),
          memory: useIn(scan, 'memory', result),
        },
      ];
    });
  const blank = all.filter(({ cpu, memory }) => !cpu && !memory);
  return {
    measurements: all.filter(({ cpu, memory }) => cpu ?? memory),
    failures: [],
    notes: [
      ...(blank.length > 0
        ? [`KRR had too little data for ${listedBriefly(blank.map(({ name, container }) => `${name}/${container}`))}.`]
        : []),
      ...(errors.length > 0 ? [`KRR reported ${listedBriefly([...new Set(errors)])}.`] : []),
    ],
  };
}

function useIn(scan: Data, resource: ComputeResource, result: Data): Use | undefined {
  const { value } = scan.get('recommended', 'requests', resource, 'value');
  const info = scan.get('recommended', 'info', resource).string() ?? '';
  const isScaled =
    info.includes('HPA') || scan.get('object', 'hpa', `target_${resource}_utilization_percentage`).present;
  const scaledBy = isScaled ? 'a HorizontalPodAutoscaler' : undefined;
  if (typeof value !== 'number') return scaledBy && { scaledBy };
  const [setting, usual, unit] = FLOORS[resource];
  const recommended = amountOf(resource, value);
  const floor = amountOf(resource, (Number(result.get('config', setting).string() ?? usual) || 0) * unit);
  // KRR looks for OOM kills only with --use-oomkill-data.
  const seesKills = resource === 'memory' && result.get('strategy', 'settings', 'use_oomkill_data').isTrue;
  return {
    recommended,
    isFloor: recommended <= floor || undefined,
    kills: info.includes('OOMKill') ? 1 : seesKills ? 0 : undefined,
    scaledBy,
  };
}
