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
  cpuMargin: "The percentage that a CPU request is above the busiest pod's 95th percentile.",
  memoryMargin: 'The percentage that memory is above its peak.',
  killMargin: 'The percentage that memory is above the limit at which a container was killed.',
  throttledPercent: 'The percentage of throttled periods from which cpu-throttled is reported.',
  wastePercent: 'The percentage of a request that must be spare for request-above-use.',
  wasteCpu: 'The CPU that must be spare in a container for request-above-use.',
  wasteMemory: 'The memory that must be spare in a container for request-above-use.',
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
  description: 'How measured use becomes advice.',
};

export const PROMETHEUS_SCHEMA: Schema = list(
  'Where use is measured. A URL here is contacted only once the user agrees.',
  record(
    {
      url: {
        ...text('Prometheus or a compatible store, up to /api/v1.'),
        pattern: '^https?://[^@\\s/]+(/\\S*)?$',
        patternErrorMessage: 'an http or https URL without a password',
      },
      context: text('The kubectl context whose metrics it has. The default is any.'),
      labels: mapOf('In a store that several clusters share, the labels that pick this one.', { type: 'string' }),
    },
    ['url'],
  ),
);
