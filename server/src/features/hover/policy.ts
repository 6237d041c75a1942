import { locationOf } from '../../analysis/diagnostics/locations';
import type { Engine } from '../../analysis/engine';
import { relativeTo } from '../../base/paths';
import { titleOf, type ResourceQuota } from '../../kubernetes/objects/objects';
import { chargeKey, resourceOfKey } from '../../kubernetes/quota/keys';
import { displayTotal, plural } from '../../kubernetes/units';
import type { Manifest } from '../../manifest/manifest';
import { cite } from '../../rules/doubts';
import { nameOrigin } from '../../rules/places';
import type { Subject } from '../../rules/rule';
import { citeNodes } from '../../rules/scheduling/node-words';
import { isCertainLink } from '../../targets/policy/effective-policy';
import type { Member } from '../../targets/target-object';
import { code, joined, line, link, strong, type Block, type Line } from '../markup';
import { describeUse, scopeOfUse, usesOfWritten } from '../quota-usage';
import { ENFORCED_AT_CREATION } from './value';

const MOST_LISTED = 10;

export const NOT_MODELLED = 'Pod affinity, topology spread, host ports and volumes are not modelled.';

export function describePolicy({ object, namespace, target }: Member): Block[] {
  const effect = object.type === 'quota' ? 'caps the sum of' : 'gives defaults to, and sets bounds on, each of';
  const here = target.kind === 'plain' ? 'in this folder' : 'in this target';
  const governed =
    namespace === undefined
      ? line`the objects ${here} that name no namespace`
      : line`the objects in namespace ${code(namespace)}`;
  return [line`${strong(titleOf(object))} ${effect} ${governed}.`, [ENFORCED_AT_CREATION]];
}

export function describeQuotaLine(engine: Engine, manifest: Manifest, quota: ResourceQuota, key: string): Block[] {
  if (!chargeKey(key)) return [['Nothing is charged to this key.']];
  return usesOfWritten(engine, manifest, quota)
    .slice(0, MOST_LISTED)
    .flatMap((use) => {
      const hard = use.quota.object.hard.get(key);
      const consumers = use.ledger.consumers(key);
      const list = consumers.slice(0, MOST_LISTED).map(({ member: { object }, usage }) => {
        const total = usage.get(key);
        const name = link(titleOf(object), locationOf(engine.workspace, { origin: nameOrigin(object) }));
        return line`${name}: ${total ? displayTotal(resourceOfKey(key), total) : ''}`;
      });
      if (consumers.length > MOST_LISTED) list.push(line`and ${consumers.length - MOST_LISTED} more`);
      return hard ? [line`${strong(describeUse(key, use.ledger.total(key), hard))}${scopeOfUse(use)}`, { list }] : [];
    });
}

/** Which policy files a prediction took into account. */
export function describeCounted({ workspace }: Engine, subject: Subject): Line {
  const { member, setting, prediction } = subject;
  const counted = [...setting.definitions].slice(0, MOST_LISTED).map(([policy, { source, rivals }]) => {
    const location = locationOf(workspace, { origin: nameOrigin(policy) });
    const file = link(relativeTo(member.target.project.root, location?.file ?? ''), location);
    const notes = [
      isCertainLink(member, source) ? '' : ', a guess',
      rivals.length > 1 ? ', one of several definitions' : '',
    ];
    return line`${cite(subject, policy)} in ${file}${notes}`;
  });
  const { rangesUnknown, quotasUnknown } = prediction.policy;
  const unknown = rangesUnknown || quotasUnknown ? ' Some policy could not be read.' : '';
  if (counted.length === 0) return [`No LimitRange or quota in view applies.${unknown}`];
  return line`Policy counted: ${joined(counted, '; ')}.${unknown} ${ENFORCED_AT_CREATION}`;
}

export function describeNodes(subject: Subject): Line {
  const placement = subject.forecast.placementOf(subject.member);
  if (!placement?.wanted) return [];
  const { fitting, wanted, nodeCount, exact } = placement;
  return line`${exact ? '' : 'At most '}${fitting} of ${plural(wanted, 'pod')} would fit the ${plural(nodeCount, 'known node')}${citeNodes(subject)}. ${NOT_MODELLED}`;
}
