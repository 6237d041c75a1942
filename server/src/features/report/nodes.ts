import type { Engine } from '../../analysis/engine';
import { podsCreated } from '../../capacity/predictions';
import type { Ledger } from '../../capacity/totals';
import { NOTHING, times } from '../../kubernetes/objects/amount';
import { titleOf, type ClusterNode } from '../../kubernetes/objects/objects';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import type { Prediction } from '../../kubernetes/predict';
import { PODS, totalAllocatable } from '../../kubernetes/scheduling/placement';
import { display, plural } from '../../kubernetes/units';
import { citeNodes } from '../../rules/scheduling/node-words';
import type { Member } from '../../targets/target-object';
import { inUsualOrder, isCapped } from '../figures';
import type { Part } from './bars';

export const EVICTION_ASSUMPTION =
  'This assumes memory pressure, with every pod using as much memory as its limit allows. The kubelet ranks by use above the request, then by priority; it does not read the QoS class.';

const SYSTEM_PRIORITY = 2_000_000_000;

/** One set of nodes, and what a target asks of it. */
export interface NodeUse {
  readonly title: string;
  readonly nodes: readonly ClusterNode[];
  readonly count: number;
  readonly lines: readonly {
    resource: string;
    allocatable: bigint | undefined;
    requests: Part[];
    limits: Part[] | undefined;
  }[];
  readonly evictionOrder: readonly { member: Member; name: string; reason: string }[];
}

export function nodeUsesOf({ forecast, sums }: Engine, members: readonly Member[]): NodeUse[] {
  const placed = members.filter((member) => forecast.settingOf(member).cluster.nodes.length > 0);
  return [...new Map(placed.map((member) => [sums.onNodes(member), forecast.settingOf(member)]))].map(
    ([ledger, setting]) => {
      const { nodes } = setting.cluster;
      const count = nodes.reduce((sum, node) => sum + node.count, 0);
      const resources = inUsualOrder([...COMPUTE, ...ledger.keys().filter((key) => ledger.total(key).nanos > 0n)]);
      const lines = resources.map((resource) => ({
        resource,
        allocatable: totalAllocatable(nodes, resource),
        ...partsOf(ledger, resource),
      }));
      return {
        title: plural(count, 'node') + citeNodes({ setting }),
        nodes,
        count,
        lines,
        evictionOrder: evictionOrderOf(ledger),
      };
    },
  );
}

function partsOf(ledger: Ledger, resource: string): { requests: Part[]; limits: Part[] | undefined } {
  const requests = ledger
    .consumers(resource)
    .map(({ member, usage }) => ({ member, total: usage.get(resource) ?? NOTHING }));
  const limits = ledger
    .consumers(PODS)
    .map(({ member, prediction }) => ({
      member,
      total: times(prediction.admission?.limits.get(resource) ?? NOTHING, podsCreated(prediction)),
    }))
    .sort((left, right) => Number(right.total.nanos - left.total.nanos));
  return { requests, limits: resource === PODS ? undefined : limits };
}

function evictionOrderOf(ledger: Ledger): NodeUse['evictionOrder'] {
  return ledger
    .consumers(PODS)
    .map(({ member, prediction }) => ({ member, name: titleOf(member.object), ...exposureOf(prediction) }))
    .filter(({ priority }) => priority < SYSTEM_PRIORITY)
    .sort(
      (left, right) =>
        Number(right.excess > 0) - Number(left.excess > 0) ||
        left.priority - right.priority ||
        right.excess - left.excess ||
        left.request - right.request,
    );
}

function exposureOf({ admission, policy }: Prediction): {
  excess: number;
  request: number;
  priority: number;
  reason: string;
} {
  const request = admission?.requests.get('memory')?.nanos ?? 0n;
  const limit = admission && isCapped(admission, 'memory') ? admission.limits.get('memory')?.nanos : undefined;
  const className = admission?.priorityClass ?? '';
  const known = className === '' ? 0 : policy.cluster.priorityClasses.get(className)?.value;
  const priority = className.startsWith('system-') ? SYSTEM_PRIORITY : (known ?? 0);
  const above = limit === undefined ? undefined : display('memory', { nanos: limit - request, binary: true });
  const use =
    above === undefined
      ? `no memory ${request > 0n ? 'limit' : 'request or limit'}`
      : limit === request
        ? 'cannot pass its request'
        : `up to ${above} above its request`;
  const reason = `${admission?.qos.class ?? 'QoS unknown'}, ${use}, priority ${known ?? 'unknown'}`;
  return {
    excess: limit === undefined ? Number.MAX_VALUE : Number(limit - request),
    request: Number(request),
    priority,
    reason,
  };
}
