import { DEFAULT_MARGINS, type Margins } from '../usage/recommendation';
import { list, mapOf, QUANTITY, record, text, type Schema } from './schema-parts';

/** The Prometheus-compatible store that holds a cluster's metrics. */
export interface PrometheusEntry {
  readonly url: string;
  readonly context?: string | undefined;
  readonly labels?: Readonly<Record<string, string>> | undefined;
}

/** Returns the entries for a context, followed by those that name no context. */
export function selectPrometheusEntries(entries: readonly PrometheusEntry[], context: string): PrometheusEntry[] {
  return [
    ...entries.filter((entry) => entry.context === context),
    ...entries.filter((entry) => entry.context === undefined),
  ];
}

const DESCRIPTIONS: Record<keyof Margins, string> = {
  cpuMargin: "The percentage added to the busiest pod's 95th percentile CPU usage to recommend a CPU request.",
  memoryMargin: 'The percentage added to peak memory usage in memory recommendations.',
  killMargin:
    'The percentage by which the recommended memory limit exceeds the limit at which a container was OOMKilled.',
  throttledPercent: 'The percentage of throttled CPU periods at or above which cpu-throttled is reported.',
  wastePercent: 'The percentage of a request that must be unused before request-above-use is reported.',
  wasteCpu: 'The amount of requested CPU that must be unused in a container before request-above-use is reported.',
  wasteMemory:
    'The amount of requested memory that must be unused in a container before request-above-use is reported.',
};

export const MARGINS_SCHEMA: Schema = {
  ...record(
    Object.fromEntries(
      (Object.keys(DESCRIPTIONS) as (keyof Margins)[]).map((key) => {
        const defaultValue = DEFAULT_MARGINS[key];
        const type: Schema = typeof defaultValue === 'number' ? { type: 'integer', minimum: 0 } : QUANTITY;
        return [key, { ...type, description: `${DESCRIPTIONS[key]} The default is ${defaultValue}.` }];
      }),
    ),
  ),
  description: 'The margins and thresholds for recommendations that are based on measured usage.',
};

export const PROMETHEUS_SCHEMA: Schema = list(
  'The Prometheus servers that provide usage metrics. A URL listed here is contacted only after you approve it.',
  record(
    {
      url: {
        ...text('The base URL of a Prometheus-compatible server (the part before /api/v1).'),
        pattern: '^https?://[^@\\s/]+(/\\S*)?$',
        patternErrorMessage: 'an http or https URL without a password',
      },
      context: text(
        'The kubectl context whose metrics this server contains. By default, the server is used for any context.',
      ),
      labels: mapOf('The labels that select this cluster, if the server contains metrics from several clusters.', {
        type: 'string',
      }),
    },
    ['url'],
  ),
);
