import { toExactTotal, type Total, type Totals } from '../../kubernetes/objects/amount';
import type { ClusterNode, PriorityClass, RuntimeClass, Taint } from '../../kubernetes/objects/objects';
import { tryParseQuantity } from '../../kubernetes/quantity';
import type { Field } from '../field';
import { readAmounts } from './amounts';
import { readLabels, readTolerations } from './constraints';
import type { ObjectBody } from './workload';

/** In a snapshot, this annotation holds the sum of a node's requests: `cpu=1500m,memory=2Gi,pods=12`. */
export const REQUESTED_ANNOTATION = 'kube-headroom/requested';

export function readNode(object: Field): ObjectBody<ClusterNode> {
  const capacity = readAmounts(object.at(['status', 'capacity']), 'node');
  const allocatable = readAmounts(object.at(['status', 'allocatable']), 'node');
  const requested = object.at(['metadata', 'annotations', REQUESTED_ANNOTATION]).string();
  return {
    type: 'node',
    count: 1,
    pool: false,
    labels: readLabels(object.at(['metadata', 'labels'])),
    taints: readTaints(object.at(['spec', 'taints'])),
    cordoned: object.at(['spec', 'unschedulable']).boolean() === true,
    allocatable: allocatable.size > 0 ? allocatable : capacity,
    memoryCapacity: capacity.get('memory'),
    requested: requested === undefined ? undefined : parseRequested(requested),
  };
}

function readTaints(field: Field): Taint[] {
  return field.items().map((taint) => ({
    key: taint.get('key').string() ?? '',
    value: taint.get('value').string() ?? '',
    effect: taint.get('effect').string() ?? '',
  }));
}

export function readRuntimeClass(object: Field): ObjectBody<RuntimeClass> {
  return {
    type: 'runtime-class',
    overhead: readAmounts(object.at(['overhead', 'podFixed']), 'overhead'),
    selector: readLabels(object.at(['scheduling', 'nodeSelector'])),
    tolerations: readTolerations(object.at(['scheduling', 'tolerations'])),
  };
}

export function readPriorityClass(object: Field): ObjectBody<PriorityClass> {
  const value = object.get('value').integer();
  return { type: 'priority-class', value, globalDefault: object.get('globalDefault').boolean() === true };
}

function parseRequested(text: string): Totals {
  const totals = new Map<string, Total>();
  for (const pair of text.split(',')) {
    const [name = '', value = ''] = pair.split('=');
    const quantity = tryParseQuantity(value);
    if (quantity) totals.set(name, toExactTotal(quantity));
  }
  return totals;
}
