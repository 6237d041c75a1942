import type { Analysis } from '../../analysis/analysis';
import type { QuotaUse } from '../../capacity/capacity';
import type { Subject } from '../../capacity/predictions';
import { joinWords } from '../../kubernetes/formatting';
import type { Amount } from '../../kubernetes/objects/amount';
import { formatTitle, getNameOrigin } from '../../kubernetes/objects/objects';
import { getQuotaKeyResource, normalizeQuotaKey } from '../../kubernetes/quota/keys';
import { formatQuotaAmount } from '../../rules/quota/overruns';
import { describeTarget } from '../../targets/target-object';
import { computePercent, describeQuotaUse, formatPercent, formatTotal } from '../figures';
import { line, link, strong, type Block, type Line } from '../markup';
import { describeEnvironments, describeWhere } from '../outcomes';
import { buildTruncatedTable, MAX_ROWS } from './layout';
import { ENFORCED_AT_CREATION } from './value';

/** Builds the hover on the kind of a ResourceQuota or a LimitRange, which says what it applies to. */
export function describePolicy(subjects: readonly Subject[]): Block[] {
  const object = subjects[0]?.targetObject.object;
  if (!object) return [];
  const effect = object.type === 'quota' ? 'limits the total usage of all' : 'sets defaults and bounds for the';
  const namespaces = [...new Set(subjects.flatMap(({ targetObject }) => targetObject.namespace ?? []))];
  const where = describeWhere(subjects);
  const namespacesPhrase =
    namespaces.length > 2
      ? `${namespaces.length} namespaces`
      : `namespace${namespaces.length > 1 ? 's' : ''} ${joinWords(namespaces)}`;
  const governed =
    namespaces.length > 0
      ? `in ${namespacesPhrase}${where && `,${where}`}`
      : `without a namespace${where || ' in this folder'}`;
  return [line`${strong(formatTitle(object))} ${effect} objects ${governed}.`, [ENFORCED_AT_CREATION]];
}

export interface QuotaLineInTarget {
  readonly use: QuotaUse;
  readonly hard: Amount;
  readonly percent: number;
  readonly isComplete: boolean;
}

/** Returns the use of one quota line in each environment, the fullest first. */
export function rankLineUses(analysis: Analysis, uses: readonly QuotaUse[], key: string): QuotaLineInTarget[] {
  const lines = uses.flatMap((use) => {
    const hard = use.quota.object.hard.get(key);
    const percent = hard?.quantity ? computePercent(use.totals.total(key).nanos, hard.quantity.nanos) : 0;
    return hard ? [{ use, hard, percent, isComplete: analysis.isComplete(use.target, use.quota) }] : [];
  });
  return lines.sort((left, right) => right.percent - left.percent);
}

/** Shows the largest consumers of a quota line or, if the quota is in several environments, a row for each. */
export function describeQuotaLine(analysis: Analysis, uses: readonly QuotaUse[], key: string): Block[] {
  if (!normalizeQuotaKey(key)) return [['This key has no effect, because Kubernetes counts nothing against it.']];
  const [first, ...others] = rankLineUses(analysis, uses, key);
  if (!first) return [];
  if (others.length > 0) {
    const rows = [first, ...others].slice(0, MAX_ROWS).map((lineUse) => buildEnvironmentRow(key, lineUse));
    return [buildTruncatedTable([[''], ['Needed'], ['Allowed'], ['Used']], rows, others.length + 1, MAX_ROWS)];
  }
  const { use, hard, isComplete } = first;
  const rows = use.totals.consumers(key, MAX_ROWS).map(({ targetObject: { object }, usage }): Line[] => {
    const total = usage.get(key);
    const name = link(formatTitle(object), analysis.locate({ origin: getNameOrigin(object) }));
    return [[name], [total ? formatTotal(getQuotaKeyResource(key), total) : '']];
  });
  const lead = line`${strong(describeQuotaUse(key, use.totals.total(key), hard, isComplete))}${describeEnvironments([use.target])}.`;
  if (rows.length === 0) return [lead];
  return [
    lead,
    buildTruncatedTable([['Largest consumers'], ['Needed']], rows, use.totals.consumerCount(key), MAX_ROWS - 1),
  ];
}

function buildEnvironmentRow(key: string, { use, hard, percent, isComplete }: QuotaLineInTarget): Line[] {
  return [
    [describeTarget(use.target) ?? 'plain files'],
    [formatTotal(getQuotaKeyResource(key), use.totals.total(key), isComplete)],
    [hard.quantity ? formatQuotaAmount(key, hard.quantity.nanos) : 'unknown'],
    [percent > 100 ? strong(formatPercent(percent)) : formatPercent(percent)],
  ];
}
