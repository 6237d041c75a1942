import { DEFAULT_MARGINS, type Margins } from '../usage/margins';
import { list, mapOf, QUANTITY, record, text, type Schema } from './schema-parts';

/** Where a cluster's metrics are kept. */
export interface PrometheusEntry {
  readonly url: string;
  readonly context?: string | undefined;
  readonly labels?: Readonly<Record<string, string>> | undefined;
}

/** The entries that may serve a context, its own first. */
export function entriesFor(all: readonly PrometheusEntry[], context: string): PrometheusEntry[] {
  return [...all.filter((one) => one.context === context), ...all.filter((one) => one.context === undefined)];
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
        const usual = DEFAULT_MARGINS[key];
        const type: Schema = typeof usual === 'number' ? { type: 'integer', minimum: 0 } : QUANTITY;
        return [key, { ...type, description: `${DESCRIPTIONS[key]} The default is ${usual}.` }];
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
