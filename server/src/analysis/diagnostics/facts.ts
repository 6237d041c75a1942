import type { Task } from '../../base/task';
import { NO_NODE_TOTALS } from '../../capacity/node-totals';
import type { Subject } from '../../capacity/predictions';
import { NO_QUOTA_TOTALS } from '../../capacity/quota-totals';
import type { Facts } from '../../rules/rule';
import { NOT_MEASURED } from '../../usage/advice';
import type { AnalysisContext } from '../context';
import { isMeasured, measuredOf } from '../measured-use';

/** The facts that can hold anything for a subject. */
export function factsPresentFor(context: AnalysisContext, subject: Subject): (keyof Facts)[] {
  const { byTerms, cluster } = subject.effectivePolicy;
  const { object } = subject.prediction;
  const present: (keyof Facts)[] = [];
  if (byTerms.size > 0) present.push('quotaTotals');
  if (object.type === 'quota') present.push('quotaUses');
  if ('scales' in object) present.push('scaled');
  if (object.type === 'vertical-autoscaler' && !cluster.nodes.isEmpty) present.push('nodes');
  if (object.type === 'workload' && !cluster.nodes.isEmpty) present.push('nodes', 'nodeTotals');
  if (isMeasured(context, subject)) present.push('measured');
  return present;
}

/** Only the facts that are needed are worked out, and the rules' types let them read no others. */
export function* factsFor(context: AnalysisContext, subject: Subject, needs: readonly (keyof Facts)[]): Task<Facts> {
  const { capacity } = context;
  const { targetObject, effectivePolicy } = subject;
  return {
    quotaTotals: needs.includes('quotaTotals') ? yield* capacity.quotaTotalsOf(subject) : NO_QUOTA_TOTALS,
    quotaUses: needs.includes('quotaUses') ? yield* capacity.usesOf(targetObject) : [],
    scaled: needs.includes('scaled') ? capacity.scaledBy(subject) : [],
    nodes: needs.includes('nodes') ? capacity.nodesOf(subject) : effectivePolicy.cluster.nodes,
    nodeTotals: needs.includes('nodeTotals') ? yield* capacity.nodeTotalsOf(subject) : NO_NODE_TOTALS,
    measured: needs.includes('measured') ? measuredOf(context, subject) : NOT_MEASURED,
  };
}
