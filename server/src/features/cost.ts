// Puts a price on what is requested, and that into words.
import type { Billed } from '../analysis/report-model';
import { getOrCreate, uniqueBy } from '../base/collections';
import { LIST_PRICES, PRICED, type Priced, type Prices } from '../config/prices';
import type { Totals } from '../kubernetes/objects/amount';
import { isMeasuredInBytes } from '../kubernetes/objects/resource-names';
import { MEBI, UNIT } from '../kubernetes/quantity';
import { listed } from '../kubernetes/units';

/** For a month: with every autoscaler at its minimum, and at its maximum. */
export interface Cost {
  readonly least: number;
  readonly most: number;
  readonly currency: string;
  /** Otherwise both are lower bounds. */
  readonly exact: boolean;
}

const UNITS: Record<Priced, string> = {
  cpu: 'a core',
  memory: 'a GiB of memory',
  storage: 'a GiB of storage',
  gpu: 'a GPU',
};

export function costOf({ least, most }: Billed, prices: Prices, isComplete = true): Cost {
  const priceOf = (totals: Totals): number =>
    PRICED.reduce((sum, name) => {
      const unit = Number(isMeasuredInBytes(name) ? 1024n * MEBI : UNIT);
      return sum + (Number(totals.get(name)?.nanos ?? 0n) / unit) * prices[name];
    }, 0);
  const exact = isComplete && [...most.values()].every((total) => total.exact);
  return { least: priceOf(least), most: priceOf(most), currency: prices.currency, exact };
}

/** Undefined where there are none, or their currencies differ. */
export function costTogether([first, ...others]: readonly Cost[]): Cost | undefined {
  if (!first || others.some(({ currency }) => currency !== first.currency)) return undefined;
  return others.reduce(
    (sum, { least, most, exact }) => ({
      ...sum,
      least: sum.least + least,
      most: sum.most + most,
      exact: sum.exact && exact,
    }),
    first,
  );
}

/** For a cell: "$302", "$46–$460", or "≥$12". */
export function briefCost({ least, most, currency, exact }: Cost): string {
  const ends = new Set([least, most].map((amount) => money(amount, currency)));
  return !exact && most === 0 ? 'unknown' : `${exact ? '' : '≥'}${[...ends].join('–')}`;
}

/** For a sentence, and so with two digits: "$300", or "$46 to $460". */
export function roughCost({ least, most, currency }: Omit<Cost, 'exact'>): string {
  const ends = new Set([least, most].map((amount) => money(Number(amount.toPrecision(2)), currency)));
  return [...ends].join(' to ');
}

/** How the costs of some projects were worked out. */
export function noteOnCost(all: readonly Prices[]): string {
  const [prices = LIST_PRICES, other] = uniqueBy(all, (one) => JSON.stringify(one));
  const rates = (names: readonly Priced[]): string =>
    listed(names.map((name) => `${money(prices[name], prices.currency, 2)} ${UNITS[name]}`));
  const method = 'Cost is requests times replicas for a month, without Jobs';
  const rough = "a rough list-price estimate from OpenCost's defaults";
  if (other) {
    const hasDefaults = all.some(({ written }) => written.length === 0);
    return `${method}, at the prices in each .kube-headroom.yaml${hasDefaults ? `. Where there are none, it is ${rough}` : ''}.`;
  }
  if (prices.written.length === 0) return `${method}. It is ${rough}; set your own prices in .kube-headroom.yaml.`;
  const lacking = PRICED.filter((name) => !prices.written.includes(name) && name !== 'gpu');
  const rest = prices.currency === LIST_PRICES.currency ? `, and OpenCost's ${rates(lacking)}` : '';
  return `${method}, at ${rates(prices.written)}${lacking.length > 0 ? rest : ''}.`;
}

export function costJson({ currency, least, most, exact }: Cost, { written }: Prices): object {
  const rounded = (amount: number): number => Math.round(amount * 100) / 100;
  return { currency, min: rounded(least), max: rounded(most), complete: exact, listPrices: written.length === 0 };
}

const formats = new Map<string, Intl.NumberFormat>();

/** Cents only where they matter. */
function money(amount: number, currency: string, decimals = amount > 0 && amount < 10 ? 2 : 0): string {
  const options = {
    style: 'currency',
    currency,
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  } as const;
  return getOrCreate(formats, currency + String(decimals), () => new Intl.NumberFormat('en-US', options)).format(
    amount,
  );
}
