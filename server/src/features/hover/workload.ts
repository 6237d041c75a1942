// The hovers of one workload and of one container, and the reasons for their QoS class.
import type { Admission } from '../../kubernetes/admission/admit';
import type { QosGap } from '../../kubernetes/admission/qos';
import { displayExactly, resourceNoun } from '../../kubernetes/formatting';
import { SIDES, times, toTotal } from '../../kubernetes/objects/amount';
import { formatTitle } from '../../kubernetes/objects/objects';
import { getDistinctContainers, type Container, type Requirements } from '../../kubernetes/objects/pod';
import { COMPUTE, isExtended, sortResourceNames } from '../../kubernetes/objects/resource-names';
import { findDecidingInitContainer } from '../../rules/pod-totals';
import { formatRoundedCost } from '../cost';
import { formatTotal } from '../figures';
import { code, joinLines, line, strong, type Block, type Line } from '../markup';
import { findContainer, getClassName } from '../outcomes';
import type { AssessedOutcome } from './consequence';
import {
  buildAmountCell,
  buildColumnHeader,
  buildRequirementCells,
  buildTruncatedTable,
  chooseWording,
  COMPUTE_COLUMNS,
  describeTotalRow,
  explainDefaults,
  formatPodTotal,
  markIfEstimated,
  MAX_ROWS,
  type CellContext,
  type Column,
} from './layout';

/** Shows the QoS class, a row for each container, the total and the consequence. `isNamed` adds the workload's name. */
export function describeWorkload(
  context: CellContext,
  { subject, container, consequence, cost }: AssessedOutcome,
  where: string,
  isNamed: boolean,
): readonly Block[] {
  const { prediction } = subject;
  const { admission, object } = prediction;
  if (!admission) return [];
  const device = [...admission.requests.keys()].find(isExtended);
  const columns: Column[] = [...COMPUTE_COLUMNS, ...(device ? [{ resource: device, side: 'requests' } as const] : [])];
  const rows = listResourceBlocks(admission, container);
  const { pods, label } = describeTotalRow(prediction);
  const hasOverhead = Boolean(admission.runtimeClass?.overhead.size);
  const totals = columns.map((column) => formatPodTotal(admission, column, pods));
  const totalRow = [hasOverhead ? `${label}, with overhead` : label, ...totals].map((text) => [strong(text)]);
  const needsTotal = rows.length > 1 || prediction.replicas !== 1 || hasOverhead;
  // Tracing a cell to its source takes time, so the cells are built once for all wordings.
  const cells = rows
    .slice(0, MAX_ROWS)
    .map(([name, block]) => [[name], ...buildRequirementCells(context, block, columns)]);
  const buildTable = (maxRows: number): Block => {
    const block = buildTruncatedTable([[], ...columns.map(buildColumnHeader)], cells, rows.length, maxRows);
    return needsTotal ? { ...block, table: [...block.table, totalRow] } : block;
  };
  const lead = line`${strong(getClassName(subject))}${isNamed ? ` ${formatTitle(object)}` : ''}${where}${markIfEstimated(prediction)}: ${explainQosClass(admission)}${describeClassEffect(admission)}`;
  const blocks = rows.map(([, block]) => block);
  const price = cost?.most ? [` Costs ${cost.exact ? 'about' : 'at least'} ${formatRoundedCost(cost)} per month.`] : [];
  const initNote = describeDecidingInitContainer(admission);
  const ending = [initNote, ...consequence.text, ...price];
  const essential = [initNote, ...(consequence.isTrouble ? consequence.text : [])];
  // To fit, the hover drops the note on defaults, then a harmless consequence, then the price, and then rows.
  const endings = [[...explainDefaults(subject, blocks), ...ending], ending, [...essential, ...price]];
  return chooseWording([
    ...endings.map((ending) => [lead, buildTable(MAX_ROWS), ending]),
    ...[MAX_ROWS, MAX_ROWS - 1, MAX_ROWS - 2].map((maxRows) => [lead, buildTable(maxRows), essential]),
  ]);
}

/** Explains a total row that is larger than the sum of the running containers. */
function describeDecidingInitContainer({ pod }: Admission): string {
  const deciding = findDecidingInitContainer(pod);
  return deciding ? `Init container ${deciding.name} determines the pod's ${deciding.values}. ` : '';
}

/** Lists the pod-level block and then the containers: the hovered one first, and init and added containers last. */
function listResourceBlocks({ pod }: Admission, hovered: string | undefined): [label: string, block: Requirements][] {
  const containers = getDistinctContainers(pod).toSorted(
    (left, right) =>
      Number(right.name === hovered) - Number(left.name === hovered) ||
      Number(left.role === 'init') - Number(right.role === 'init') ||
      Number(left.addedBy !== undefined) - Number(right.addedBy !== undefined),
  );
  const rows = containers.map((container): [string, Requirements] => [labelContainer(container), container.resources]);
  return pod.resources ? [['pod level', pod.resources], ...rows] : rows;
}

function labelContainer({ name, role, addedBy }: Container): string {
  if (role === 'init') return `${name} (init)`;
  return addedBy ? `${name} (${addedBy.isInjected ? 'injected' : 'added'})` : name;
}

const ROW_NAMES: Readonly<Record<string, string>> = { cpu: 'CPU', memory: 'Memory' };

/** Shows one container's effect on the QoS class, its values after defaults, and what its limits do. */
export function describeContainer(context: CellContext, outcome: AssessedOutcome, where: string): readonly Block[] {
  const { prediction } = outcome.subject;
  const [container, { admission }] = [findContainer(outcome), prediction];
  if (!container || !admission) return [];
  const { resources } = container;
  const { pods, label } = describeTotalRow(prediction);
  const hasTotal = pods > 1 && container.role !== 'init';
  const names = sortResourceNames([...COMPUTE, ...SIDES.flatMap((side) => [...resources[side].keys()])]);
  const rows = names.slice(0, MAX_ROWS).map((resource): Line[] => {
    const request = resources.requests.get(resource);
    return [
      [ROW_NAMES[resource] ?? resource],
      ...SIDES.map((side) => buildAmountCell(context, { resource, side }, resources[side].get(resource))),
      ...(hasTotal ? [[request ? formatTotal(resource, times(toTotal(request), pods)) : 'none']] : []),
    ];
  });
  const head = [[], ['Request'], ['Limit'], ...(hasTotal ? [[`Requested by ${label}`]] : [])];
  const start = [
    describeClassOfContainer(container, admission, getClassName(outcome.subject), where + markIfEstimated(prediction)),
    { table: [head, ...rows], figuresFrom: 1 },
  ];
  const effect = prediction.rejected ? outcome.consequence.text : [describeLimits(container, admission)];
  return chooseWording([
    [...start, [...explainDefaults(outcome.subject, [resources]), ...effect]],
    [...start, effect],
  ]);
}

function describeClassOfContainer(container: Container, admission: Admission, className: string, where: string): Line {
  const gaps = pickSimplestGaps(admission.qos.gaps.filter((gap) => gap.container === container));
  const role = { regular: '', init: 'Init container ', sidecar: 'Sidecar ' }[container.role];
  const [name, qosClass] = [line`${role}${code(container.name)}`, strong(className)];
  if (admission.qos.class === 'Burstable' && gaps.length > 0)
    return line`${name} ${describeQosGaps(gaps)}, so its pod is ${qosClass}${where}.`;
  if (admission.qos.class === 'Burstable' && !admission.pod.resources)
    return line`${name} has requests equal to its limits, but other containers make its pod ${qosClass}${where}.`;
  return line`${name} is in a pod that is ${qosClass}${where}.`;
}

function describeLimits({ resources }: Container, { pod }: Admission): string {
  const [cpu, memory] = COMPUTE.map((resource) => {
    const limit = resources.limits.get(resource) ?? pod.resources?.limits.get(resource);
    if (!limit || limit.quantity?.nanos === 0n) return undefined;
    return limit.quantity ? displayExactly(resource, limit.quantity.nanos) : 'its limit';
  });
  if (!cpu && !memory) return 'It has no limits, so it can use all free CPU and memory on its node.';
  if (!memory) return `It is throttled above ${cpu ?? ''} CPU, and has no memory limit.`;
  return cpu
    ? `It is throttled above ${cpu} CPU, and OOMKilled above ${memory}.`
    : `It can use any idle CPU, and is OOMKilled above ${memory}.`;
}

const MAX_NAMED = 2;

/** Returns the simplest reason why a pod has its QoS class, as a clause that follows a colon. */
export function explainQosClass({ qos, pod }: Admission): Line {
  const levelPrefix = pod.resources ? 'pod-level ' : '';
  if (!qos.class) return ['the class depends on a value that is not known.'];
  if (qos.class === 'Guaranteed') return [`${levelPrefix}requests equal limits.`];
  if (qos.class === 'BestEffort') return [`the pod has no ${levelPrefix}CPU or memory request or limit.`];
  const gaps = pickSimplestGaps(qos.gaps);
  const names = gaps.map(({ container }) => (container ? code(container.name) : 'the pod-level block'));
  const containers = names.length > MAX_NAMED ? [`${names.length} containers`] : joinLines(names, ' and ');
  return line`${containers} ${describeQosGaps(gaps)}.`;
}

/** Returns a sentence on what the QoS class means for this pod, with a space before it. */
export function describeClassEffect({ qos, requests, priorityClass }: Admission): string {
  if (!qos.class) return '';
  if (priorityClass?.startsWith('system-')) return ' As a system-critical pod, it is never evicted.';
  if (qos.class === 'Guaranteed') return ' The pod is among the last to be evicted.';
  if (qos.class === 'BestEffort') return ' Nothing is reserved for it, and it is evicted first.';
  return requests.get('memory')?.nanos === 0n || !requests.has('memory')
    ? ' With no memory request, the pod is evicted early.'
    : ' The pod can use more than it requests, but then risks eviction.';
}

/** Picks the simplest reasons why a pod is not Guaranteed, for one resource. A missing limit is the simplest. */
function pickSimplestGaps(gaps: readonly QosGap[]): QosGap[] {
  const first = gaps.find(({ reason }) => reason === 'no-limit') ?? gaps[0];
  return gaps.filter(({ reason, resource }) => reason === first?.reason && resource === first.resource);
}

/** Describes QoS gaps of one kind, such as "has no CPU limit". */
function describeQosGaps(gaps: readonly QosGap[]): string {
  const [first] = gaps;
  const [noun, isOne] = [resourceNoun(first?.resource ?? ''), gaps.length === 1];
  if (first?.reason === 'no-limit') return `${isOne ? 'has' : 'have'} no ${noun} limit`;
  const isAbove = (first?.request?.quantity?.nanos ?? 0n) > (first?.limit?.quantity?.nanos ?? 0n);
  return `${isOne ? 'requests' : 'request'} ${isAbove ? 'more' : 'less'} ${noun} than ${isOne ? 'its limit' : 'their limits'}`;
}
