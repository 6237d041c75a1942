import { record, text, type Schema } from './schema-parts';

export const PRICED_RESOURCES = ['cpu', 'memory', 'storage', 'gpu'] as const;
export type PricedResource = (typeof PRICED_RESOURCES)[number];

/** The monthly prices of a core, a GiB of memory, a GiB of PVC storage, and a GPU. */
export interface Prices extends Readonly<Record<PricedResource, number>> {
  readonly currency: string;
  /** The resources whose price the config sets. */
  readonly written: readonly PricedResource[];
}

/** OpenCost's defaults of October 2024, which follow Google Cloud's list prices, for a month of 730 hours. */
export const LIST_PRICES: Prices = {
  currency: 'USD',
  cpu: 23.08,
  memory: 3.09,
  storage: 0.04,
  gpu: 693.5,
  written: [],
};

const price = (unit: string): Schema => ({
  type: ['string', 'number'],
  description: `The monthly price of ${unit}.`,
  pattern: '^\\d{1,12}(\\.\\d+)?$',
  patternErrorMessage: 'a number such as 23.08',
});

export const PRICES_SCHEMA: Schema = {
  ...record({
    currency: {
      ...text('The currency of the prices. The default is USD.'),
      pattern: '^[A-Z]{3}$',
      patternErrorMessage: 'a three-letter uppercase currency code, such as EUR',
    },
    cpu: price('one CPU core'),
    memory: price('1 GiB of memory'),
    storage: price('1 GiB of persistent volume storage'),
    gpu: price('one GPU'),
  }),
  description:
    "The prices used to estimate the cost of requests. An omitted price defaults to OpenCost's price if the currency is USD, and to 0 otherwise.",
};

export type WrittenPrices = Partial<Record<PricedResource | 'currency', string>>;

/** Fills in the prices that the config omits. If it sets no price at all, `currency` is ignored and USD is used. */
export function resolvePrices({ currency = LIST_PRICES.currency, ...writtenPrices }: WrittenPrices = {}): Prices {
  const written = PRICED_RESOURCES.filter((name) => writtenPrices[name] !== undefined);
  if (written.length === 0) return LIST_PRICES;
  const resolvePrice = (name: PricedResource): number =>
    Number(writtenPrices[name] ?? (currency === LIST_PRICES.currency ? LIST_PRICES[name] : 0));
  return {
    currency,
    cpu: resolvePrice('cpu'),
    memory: resolvePrice('memory'),
    storage: resolvePrice('storage'),
    gpu: resolvePrice('gpu'),
    written,
  };
}
