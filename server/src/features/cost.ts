// Calculates and formats the monthly cost of requests.
import type { Billed } from '../analysis/report-model';
import { uniqueBy } from '../base/collections';
import { LIST_PRICES, PRICED_RESOURCES, type PricedResource, type Prices } from '../config/prices';
import { joinWords } from '../kubernetes/formatting';
import type { Totals } from '../kubernetes/objects/amount';
import { isMeasuredInBytes } from '../kubernetes/objects/resource-names';
import { MEBI, UNIT } from '../kubernetes/quantity';
import { getSoleItem } from '../render/trace';

/** A monthly cost, with every autoscaler at its minimum (`least`) and at its maximum (`most`). */
export interface Cost {
  readonly least: number;
  readonly most: number;
  readonly currency: string;
  /** False if both figures are only lower bounds. */
  readonly exact: boolean;
}

const UNITS: Record<PricedResource, string> = {
  cpu: 'per core',
  memory: 'per GiB of memory',
  storage: 'per GiB of storage',
  gpu: 'per GPU',
};

/** Returns the part of the billed amounts that is storage. */
export function selectStorage(billed: Billed): Billed {
  const select = (totals: Totals): Totals => new Map([...totals].filter(([name]) => name === 'storage'));
  return { least: select(billed.least), most: select(billed.most) };
}

export function computeCost({ least, most }: Billed, prices: Prices, isComplete = true): Cost {
  const applyPrices = (totals: Totals): number =>
    PRICED_RESOURCES.reduce((sum, name) => {
      const unit = Number(isMeasuredInBytes(name) ? 1024n * MEBI : UNIT);
      return sum + (Number(totals.get(name)?.nanos ?? 0n) / unit) * prices[name];
    }, 0);
  const exact = isComplete && [...most.values()].every((total) => total.exact);
  return { least: applyPrices(least), most: applyPrices(most), currency: prices.currency, exact };
}

/** Returns undefined if there are no costs, or if their currencies differ. */
export function addCosts(costs: readonly Cost[]): Cost | undefined {
  const currency = getSoleItem([...new Set(costs.map((cost) => cost.currency))]);
  if (currency === undefined) return undefined;
  const add = (end: 'least' | 'most'): number => costs.reduce((sum, cost) => sum + cost[end], 0);
  return { least: add('least'), most: add('most'), currency, exact: costs.every(({ exact }) => exact) };
}

/** Formats a cost for a table cell, as a figure, a range or a lower bound: "$302", "$46–$460" or "≥$12". */
export function formatCost({ least, most, currency, exact }: Cost): string {
  if (!exact) return most === 0 ? 'unknown' : `≥${formatMoney(least, currency)}`;
  return [...new Set([least, most].map((amount) => formatMoney(amount, currency)))].join('–');
}

/** Formats a cost for a sentence, rounded to two significant digits: "$300" or, unless it is a bound, "$46 to $460". */
export function formatRoundedCost({
  least,
  most,
  currency,
  exact = true,
}: Omit<Cost, 'exact'> & Partial<Cost>): string {
  const ends = (exact ? [least, most] : [least]).map((amount) => formatMoney(Number(amount.toPrecision(2)), currency));
  return [...new Set(ends)].join(' to ');
}

export function explainCost(priceLists: readonly Prices[]): string {
  const [prices = LIST_PRICES, differentPrices] = uniqueBy(priceLists, (priceList) => JSON.stringify(priceList));
  const formatRates = (names: readonly PricedResource[]): string =>
    joinWords(names.map((name) => `${formatMoney(prices[name], prices.currency, 2)} ${UNITS[name]}`));
  const method = 'Cost is the monthly price of the requests and storage (excluding Jobs)';
  const rough = "a rough estimate at OpenCost's default prices";
  if (differentPrices) {
    const hasDefaults = priceLists.some(({ written }) => written.length === 0);
    return `${method}, at the prices in each .kube-headroom.yaml${hasDefaults ? `. Where no prices are set, it is ${rough}` : ''}.`;
  }
  if (prices.written.length === 0) return `${method}. It is ${rough}. Set your own prices in .kube-headroom.yaml.`;
  const unsetResources = PRICED_RESOURCES.filter((name) => !prices.written.includes(name) && name !== 'gpu');
  const rest =
    prices.currency === LIST_PRICES.currency ? `, with OpenCost's default of ${formatRates(unsetResources)}` : '';
  return `${method}, at ${formatRates(prices.written)}${unsetResources.length > 0 ? rest : ''}.`;
}

export function costToJson(billed: Billed, prices: Prices, isComplete = true): object {
  const { currency, least, most, exact } = computeCost(billed, prices, isComplete);
  const storageCost = computeCost(selectStorage(billed), prices).least;
  const [min, max, storage] = [least, most, storageCost].map((amount) => Math.round(amount * 100) / 100);
  return { currency, min, max, storage, complete: exact, listPrices: prices.written.length === 0 };
}

/** By default, cents are shown only for amounts below 10. */
function formatMoney(amount: number, currency: string, decimals = amount > 0 && amount < 10 ? 2 : 0): string {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return amount.toLocaleString('en-US', { style: 'currency', currency, ...digits });
}
