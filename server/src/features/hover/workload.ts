import type { Analysis } from '../../analysis/analysis';
import type { Views } from '../../analysis/results';
import type { Subject } from '../../capacity/predictions';
import type { Admission } from '../../kubernetes/admission/admit';
import type { QosGap } from '../../kubernetes/admission/qos';
import { scaled, SIDES, totalsOf, type Amount } from '../../kubernetes/objects/amount';
import { containersOf, isDaemonSet, titleOf, type Workload } from '../../kubernetes/objects/objects';
import { isWithin } from '../../kubernetes/objects/origin';
import { isCapped, type Requirements } from '../../kubernetes/objects/pod';
import { CONTAINER_RESOURCES, inUsualOrder } from '../../kubernetes/objects/resource-names';
import { display, listed, plural } from '../../kubernetes/units';
import type { Value } from '../../manifest/manifest';
import { targetName } from '../../targets/target-names';
import { describeTotals, inWhichTarget } from '../figures';
import { code, joined, line, link, strong, type Block, type Line } from '../markup';
import { describeCounted, describeNodes } from './policy';
import { describeRunTime } from './runtime';

const MOST_ROWS = 12;
const MOST_GAPS = 6;

/** With a container's name, its values; without, those of every container. */
export function describeWorkload(analysis: Analysis, subject: Subject, containerName: string | undefined): Block[] {
  const { admission } = subject.prediction;
  if (!admission) return [];
  return [
    describeClass(admission, inWhichTarget(subject.targetObject.binding.target)),
    { list: [...describeValues(analysis, admission, containerName), ...describeSums(subject, admission)] },
    describeRunTime(subject, admission, containerName),
    describeCounted(analysis, subject),
    describeNodes(analysis, subject),
  ];
}

function describeClass({ qos, pod }: Admission, where: string): Line {
  const holder = pod.resources ? 'the pod-level block, which alone decides,' : 'every container';
  if (!qos.class) return line`${strong('QoS class unknown')}${where}: it depends on a value that is not known here.`;
  if (qos.class === 'Guaranteed')
    return line`${strong(qos.class)}${where}: ${holder} has cpu and memory limits, and requests equal to them.`;
  if (qos.class === 'BestEffort') {
    const reason = pod.resources ? 'the pod-level block, which alone decides, has no' : 'no container has a';
    return line`${strong(qos.class)}${where}: ${reason} cpu or memory request or limit. For Guaranteed, set both limits${pod.resources ? '' : ' on every container'}.`;
  }
  const gaps = qos.gaps.slice(0, MOST_GAPS).map(describeGap);
  const rest = qos.gaps.length > MOST_GAPS ? `; and ${qos.gaps.length - MOST_GAPS} more` : '';
  return line`${strong(qos.class)}${where}: it has requests, but is not Guaranteed because ${joined(gaps, '; ')}${rest}.`;
}

function describeGap({ container, resource, request, limit, reason }: QosGap): Line {
  const holder = container ? code(container.name) : 'the pod-level block';
  if (reason === 'no-limit') return line`${holder} has no ${resource} limit`;
  return line`${holder} requests ${request?.text ?? 'no'} ${resource}, not its limit of ${limit?.text ?? ''}`;
}

function describeValues(analysis: Analysis, { pod }: Admission, containerName: string | undefined): Line[] {
  const named = pod.containers.filter(({ name }) => name === containerName);
  const blocks: [Line, Requirements][] = (named.length > 0 ? named : pod.containers).map(
    ({ name, role, resources }) => [line`${code(name)}${role === 'regular' ? '' : ` (${role})`}`, resources],
  );
  if (pod.resources) blocks.unshift([['Pod level'], pod.resources]);
  const list = blocks.slice(0, MOST_ROWS).map(([holder, block]) => {
    const sides = SIDES.map((side) => {
      const amounts = inUsualOrder(block[side].keys()).map((resource) =>
        describeAmount(analysis, resource, block[side].get(resource)),
      );
      return amounts.length > 0 ? line`${side} ${joined(amounts, ', ')}` : line`no ${side}`;
    });
    return line`${holder}: ${joined(sides, '; ')}.`;
  });
  return blocks.length > MOST_ROWS ? [...list, line`And ${blocks.length - MOST_ROWS} more containers.`] : list;
}

function describeAmount(analysis: Analysis, resource: string, amount: Amount | undefined): Line {
  if (!amount) return ['none'];
  const { quantity, via, origin } = amount;
  const text = `${quantity ? display(resource, quantity.nanos) : 'unknown'} ${resource}`;
  if (via === 'limit-range') return line`${text} (${link('LimitRange default', analysis.locationOf({ origin }))})`;
  return line`${text}${via === 'limit' ? ' (from the limit)' : via ? ' (sum of the containers)' : ''}`;
}

function describeSums({ prediction }: Subject, admission: Admission): Line[] {
  const { object, replicas, admitted, refused, autoscaler, successor } = prediction;
  const { requests, limits, runtimeClass } = admission;
  const uncapped = CONTAINER_RESOURCES.filter(
    (resource) => limits.get(resource)?.nanos && !isCapped(admission.pod, resource),
  );
  const sums = (count: number): string =>
    `requests ${describeTotals(scaled(requests, count))}; ${limits.size > 0 ? `limits ${describeTotals(scaled(limits, count))}` : 'no limits'}`;
  const notes = [
    runtimeClass?.overhead.size ? ` With the overhead of RuntimeClass ${runtimeClass.name ?? ''}.` : '',
    uncapped.length > 0 ? ` Some containers have no ${listed(uncapped, 'or')} limit, so that sum is no ceiling.` : '',
  ];
  const list = [line`Pod total: ${sums(1)}.${notes}`];

  if (successor) list.push(line`${titleOf(successor)} runs these pods, and scales this down to 0.`);
  else if (replicas === undefined)
    list.push([isDaemonSet(object) ? 'One pod on each eligible node.' : 'The number of replicas is not known here.']);
  else if (replicas > 1) list.push(line`${plural(replicas, 'replica')}: ${sums(replicas)}.`);
  const most = autoscaler?.max.value;
  if (most !== undefined && most !== replicas) list.push(line`At the autoscaler's maximum of ${most}: ${sums(most)}.`);
  if (replicas && admitted !== undefined && admitted < replicas) {
    list.push([
      strong(refused ? 'Kubernetes refuses it as it stands.' : `The quota admits ${admitted} of ${replicas}.`),
    ]);
  }
  return list;
}

export function describeAcrossTargets(rendered: readonly Subject[], containerName: string | undefined): Block[] {
  const rows = rendered.slice(0, MOST_ROWS).map((subject) => {
    const { admission, replicas } = subject.prediction;
    const container = admission?.pod.containers.find(({ name }) => name === containerName);
    const totals = SIDES.map((side) =>
      container ? totalsOf(container.resources[side]) : (admission?.[side] ?? new Map()),
    );
    return [
      labelAmong(rendered, subject),
      admission?.qos.class ?? 'unknown',
      String(replicas ?? 'unknown'),
      ...totals.map(describeTotals),
    ];
  });
  return [
    {
      table: [['Target', 'QoS class', 'Replicas', 'Requests', 'Limits'], ...rows].map((row) =>
        row.map((cell) => [cell]),
      ),
    },
  ];
}

/** A template may make several objects in one target. */
function labelAmong(rendered: readonly Subject[], subject: Subject): string {
  const {
    object,
    binding: { target },
  } = subject.targetObject;
  const isOneOfMany = rendered.some((other) => other !== subject && other.targetObject.binding.target.id === target.id);
  return `${targetName(target) ?? ''}${isOneOfMany ? `, ${object.name ?? ''}` : ''}`;
}

/** What one value of a base has become in each overlay. */
export function valueAcrossTargets(
  analysis: Analysis,
  { rendered }: Views,
  object: Workload,
  { amount, role, key }: Value,
): Block[] {
  const written = containersOf(object).find(({ origin }) => isWithin(amount.origin, origin));
  if (!written || rendered.length === 0 || (role !== 'requests' && role !== 'limits')) return [];
  const rows = rendered.slice(0, MOST_ROWS).flatMap((subject) => {
    const container = subject.prediction.admission?.pod.containers.find(({ name }) => name === written.name);
    const value = container?.resources[role].get(key);
    const where = value && !value.via ? analysis.locationOf({ origin: value.origin }) : undefined;
    return container
      ? [
          line`${labelAmong(rendered, subject)}: ${where && value ? link(value.text, where) : describeAmount(analysis, key, value)}`,
        ]
      : [];
  });
  return [{ list: rows }];
}
