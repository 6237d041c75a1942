// Reads the objects that create no pods: Namespaces, Services, ResourceClaims, and those that are only counted.
import { addInto, toExactTotal, UNKNOWN_TOTAL, type Total, type Totals } from '../../kubernetes/objects/amount';
import type { OtherObject } from '../../kubernetes/objects/objects';
import { count } from '../../kubernetes/quantity';
import { DEVICE_CLASS_SUFFIX } from '../../kubernetes/quota/keys';
import type { Field } from '../field';
import { readOwnMetadata } from './metadata';
import type { ObjectBody } from './workload';

/** The devices that a quota charges for `allocationMode: All`, since admission does not know the real number. */
const DEVICES_CHARGED_FOR_ALL = 32;
const NO_CHARGES: Totals = new Map();

export function readPlainObject(): ObjectBody<OtherObject> {
  return { type: 'other', charges: NO_CHARGES };
}

export function readNamespace(object: Field): ObjectBody<OtherObject> {
  return { ...readPlainObject(), metadata: readOwnMetadata(object) };
}

export function readService(object: Field): ObjectBody<OtherObject> {
  const spec = object.get('spec');
  const type = spec.get('type');
  const ports = spec.items('ports');
  const isBalancer = type.string() === 'LoadBalancer';
  const allocatesNodePorts = spec.get('allocateLoadBalancerNodePorts');
  // Every port takes a node port. A load balancer that does not allocate them takes only those that it names.
  const onlyExplicit = isBalancer && (allocatesNodePorts.boolean() === false || allocatesNodePorts.unknown);
  const nodePorts =
    isBalancer || type.string() === 'NodePort'
      ? ports.filter((port) => !onlyExplicit || port.get('nodePort').integer())
      : [];
  const charge = (amount: number): Total => (type.unknown ? UNKNOWN_TOTAL : toExactTotal(count(amount)));
  const charges = new Map([
    ['services.nodeports', charge(nodePorts.length)],
    ['services.loadbalancers', charge(isBalancer ? 1 : 0)],
  ]);
  return { type: 'other', charges };
}

export function readResourceClaim(object: Field): ObjectBody<OtherObject> {
  const charges = new Map<string, Total>();
  for (const request of object.at(['spec', 'devices', 'requests']).items()) {
    const wanted = request.get('exactly').present ? request.get('exactly') : request;
    const deviceClass = wanted.get('deviceClassName').string();
    const devices =
      wanted.get('allocationMode').string() === 'All' ? DEVICES_CHARGED_FOR_ALL : (wanted.get('count').integer() ?? 1);
    if (deviceClass) addInto(charges, new Map([[deviceClass + DEVICE_CLASS_SUFFIX, toExactTotal(count(devices))]]));
  }
  return { type: 'other', charges };
}
