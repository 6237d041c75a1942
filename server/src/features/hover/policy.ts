import type { Analysis } from '../../analysis/analysis';
import { relativeTo } from '../../base/paths';
import type { QuotaUse } from '../../capacity/capacity';
import type { Subject } from '../../capacity/predictions';
import { titleOf } from '../../kubernetes/objects/objects';
import { chargeKey, resourceOfKey } from '../../kubernetes/quota/keys';
import { displayTotal, plural } from '../../kubernetes/units';
import { cite } from '../../rules/citations';
import { nameOrigin } from '../../rules/places';
import { citeNodes } from '../../rules/scheduling/node-words';
import { isCertainLink, sourcesOf } from '../../targets/policy/effective-policy';
import { policyNameOf } from '../../targets/policy/named-policy';
import { describeUse, inWhichTarget } from '../figures';
import { code, joined, line, link, strong, type Block, type Line } from '../markup';
import { ENFORCED_AT_CREATION } from './value';

const MOST_LISTED = 10;

export const NOT_MODELLED = 'Pod affinity, topology spread, host ports and volumes are not modelled.';

export function describePolicy({ targetObject: { object, namespace, binding } }: Subject): Block[] {
  const effect = object.type === 'quota' ? 'caps the sum of' : 'gives defaults to, and sets bounds on, each of';
  const here = binding.target.kind === 'plain' ? 'in this folder' : 'in this target';
  const governed =
    namespace === undefined
      ? line`the objects ${here} that name no namespace`
      : line`the objects in namespace ${code(namespace)}`;
  return [line`${strong(titleOf(object))} ${effect} ${governed}.`, [ENFORCED_AT_CREATION]];
}

export function describeQuotaLine(analysis: Analysis, uses: readonly QuotaUse[], key: string): Block[] {
  if (!chargeKey(key)) return [['Nothing is charged to this key.']];
  return uses.slice(0, MOST_LISTED).flatMap((use) => {
    const hard = use.quota.object.hard.get(key);
    const consumers = use.totals.consumerCount(key);
    const list = use.totals.consumers(key, MOST_LISTED).map(({ targetObject: { object }, usage }) => {
      const total = usage.get(key);
      const name = link(titleOf(object), analysis.locationOf({ origin: nameOrigin(object) }));
      return line`${name}: ${total ? displayTotal(resourceOfKey(key), total) : ''}`;
    });
    if (consumers > MOST_LISTED) list.push(line`and ${consumers - MOST_LISTED} more`);
    return hard
      ? [
          line`${strong(describeUse(key, use.totals.total(key), hard, analysis.isComplete(use.target, use.quota)))}${inWhichTarget(use.target)}`,
          { list },
        ]
      : [];
  });
}

/** Which policy files a prediction took into account. */
export function describeCounted(analysis: Analysis, subject: Subject): Line {
  const { targetObject, effectivePolicy, prediction } = subject;
  const counted = sourcesOf(effectivePolicy)
    .slice(0, MOST_LISTED)
    .map((source) => {
      const policy = source.object;
      const rivals = effectivePolicy.byName.get(policyNameOf(policy))?.rivalCount ?? 0;
      const location = analysis.locationOf({ origin: nameOrigin(policy) });
      const file = link(relativeTo(targetObject.binding.target.project.root, location?.file ?? ''), location);
      const notes = [
        isCertainLink(targetObject, source) ? '' : ', a guess',
        rivals > 1 ? ', one of several definitions' : '',
      ];
      return line`${cite(subject, policy)} in ${file}${notes}`;
    });
  const { rangesUnknown, quotasUnknown } = prediction.policy;
  const unknown = rangesUnknown || quotasUnknown ? ' Some policy could not be read.' : '';
  if (counted.length === 0) return [`No LimitRange or quota in view applies.${unknown}`];
  return line`Policy counted: ${joined(counted, '; ')}.${unknown} ${ENFORCED_AT_CREATION}`;
}

export function describeNodes(analysis: Analysis, subject: Subject): Line {
  const placement = analysis.placementOf(subject);
  if (!placement?.wanted) return [];
  const { fitting, wanted, nodeCount, exact } = placement;
  return line`${exact ? '' : 'At most '}${fitting} of ${plural(wanted, 'pod')} would fit the ${plural(nodeCount, 'known node')}${citeNodes(subject)}. ${NOT_MODELLED}`;
}
