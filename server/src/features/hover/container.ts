import type { Admission } from '../../kubernetes/admission/admit';
import { SIDES, times, totalOf } from '../../kubernetes/objects/amount';
import type { Container } from '../../kubernetes/objects/pod';
import { COMPUTE, inUsualOrder } from '../../kubernetes/objects/resource-names';
import { displayExactly } from '../../kubernetes/units';
import { formatTotal } from '../figures';
import { code, line, strong, type Block, type Line } from '../markup';
import { findContainer } from '../outcomes';
import { getClassName } from '../qos-class';
import { buildAmountCell, describeTotalRow, explainDefaults, markIfEstimated, type CellContext } from './cells';
import type { AssessedOutcome } from './consequence';
import { chooseWording, MAX_ROWS } from './described';
import { describeQosGaps, pickSimplestGaps } from './qos-reason';

const ROW_NAMES: Readonly<Record<string, string>> = { cpu: 'CPU', memory: 'Memory' };

/**
 * Builds the hover of one container: its effect on the QoS class, its values after defaults, and what its limits do.
 */
export function describeContainer(context: CellContext, outcome: AssessedOutcome, where: string): readonly Block[] {
  const { prediction } = outcome.subject;
  const [container, { admission }] = [findContainer(outcome), prediction];
  if (!container || !admission) return [];
  const { resources } = container;
  const { pods, label } = describeTotalRow(prediction);
  const hasTotal = pods > 1 && container.role !== 'init';
  const names = inUsualOrder([...COMPUTE, ...SIDES.flatMap((side) => [...resources[side].keys()])]);
  const rows = names.slice(0, MAX_ROWS).map((resource): Line[] => {
    const request = resources.requests.get(resource);
    return [
      [ROW_NAMES[resource] ?? resource],
      ...SIDES.map((side) => buildAmountCell(context, { resource, side }, resources[side].get(resource))),
      ...(hasTotal ? [[request ? formatTotal(resource, times(totalOf(request), pods)) : 'none']] : []),
    ];
  });
  const head = [[], ['Request'], ['Limit'], ...(hasTotal ? [[`Requested by ${label}`]] : [])];
  const start = [
    describeClassOfContainer(container, admission, getClassName(outcome.subject), where + markIfEstimated(prediction)),
    { table: [head, ...rows], figuresFrom: 1 },
  ];
  const effect = prediction.refused ? outcome.consequence.text : [describeLimits(container, admission)];
  return chooseWording([
    [...start, [...explainDefaults(outcome.subject, [resources]), ...effect]],
    [...start, effect],
  ]);
}

function describeClassOfContainer(container: Container, admission: Admission, className: string, where: string): Line {
  const gaps = pickSimplestGaps(admission.qos.gaps.filter((gap) => gap.container === container));
  const role = { regular: '', init: ', which runs to its end first,', sidecar: ', a sidecar,' }[container.role];
  const [name, qosClass] = [line`${code(container.name)}${role}`, strong(className)];
  if (admission.qos.class === 'Burstable' && gaps.length > 0)
    return line`${name} ${describeQosGaps(gaps)}, so its pod is ${qosClass}${where}.`;
  if (admission.qos.class === 'Burstable' && !admission.pod.resources)
    return line`${name} has requests equal to its limits, but others keep its pod ${qosClass}${where}.`;
  return line`${name} is in a pod that is ${qosClass}${where}.`;
}

function describeLimits({ resources }: Container, { pod }: Admission): string {
  const [cpu, memory] = COMPUTE.map((resource) => {
    const limit = resources.limits.get(resource) ?? pod.resources?.limits.get(resource);
    if (!limit || limit.quantity?.nanos === 0n) return undefined;
    return limit.quantity ? displayExactly(resource, limit.quantity.nanos) : 'its limit';
  });
  if (!cpu && !memory) return 'It may use all the CPU and memory that its node has free.';
  if (!memory) return `It is throttled above ${cpu ?? ''} CPU, and nothing caps its memory.`;
  return cpu
    ? `It is throttled above ${cpu} CPU, and killed above ${memory}.`
    : `It may use any idle CPU, and is killed above ${memory}.`;
}
