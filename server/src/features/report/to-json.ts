import type { Engine } from '../../analysis/engine';
import { totalsOf, type Total, type Totals } from '../../kubernetes/objects/amount';
import { titleOf, type KubernetesObject } from '../../kubernetes/objects/objects';
import { formatQuantity } from '../../kubernetes/quantity';
import { chargeKey, resourceOfKey } from '../../kubernetes/quota/keys';
import { spell } from '../../kubernetes/units';
import { sumOf } from './bars';
import { groupsOf } from './build-view';
import { nodeUsesOf } from './nodes';
import { partsOf, type Phase } from './quota-phases';
import { schedulableOf, startOf, type Survey } from './survey';

type Quantities = Record<string, string | null>;

/** The public JSON of `report`. null stands for unknown. */
export function toJson(engine: Engine, survey: Survey, nameOfFile: (path: string) => string): object {
  const placeOf = (object: KubernetesObject): { file: string | null; line: number | null } => {
    const location = startOf(engine, object);
    return { file: location ? nameOfFile(location.file) : null, line: location ? location.range.start.line + 1 : null };
  };
  const workloads = survey.workloads.map(({ member, label, target }) => {
    const { object, admission, replicas, admitted } = engine.forecast.predictionOf(member);
    return {
      ...placeOf(object),
      target: label,
      beforeOverlays: target.kind === 'listed',
      kind: object.kind,
      name: object.name ?? null,
      namespace: member.namespace ?? null,
      replicas: replicas ?? null,
      admitted: admitted ?? null,
      schedulable: schedulableOf(engine, member) ?? null,
      qosClass: admission?.qos.class ?? null,
      containers: (admission?.pod.containers ?? []).map(({ name, resources }) => ({
        name,
        requests: quantities(totalsOf(resources.requests)),
        limits: quantities(totalsOf(resources.limits)),
      })),
      pod: admission ? { requests: quantities(admission.requests), limits: quantities(admission.limits) } : null,
    };
  });
  const quotas = survey.quotas.map((use) => {
    const { object, namespace } = use.quota;
    const keys = [...object.hard.keys()].filter(chargeKey);
    const usedIn = (phase: Phase): Quantities =>
      Object.fromEntries(keys.map((key) => [key, spelt(resourceOfKey(key), sumOf(partsOf(use, key, phase)))]));
    return {
      ...placeOf(object),
      target: use.label,
      name: object.name ?? null,
      namespace: namespace ?? null,
      hard: quantities(totalsOf(object.hard)),
      used: usedIn('steady'),
      usedInRollout: usedIn('rollout'),
      usedAtAutoscalerMax: usedIn('autoscaled'),
    };
  });
  return { workloads, quotas, nodes: nodesOf(engine, survey) };
}

function nodesOf(engine: Engine, survey: Survey): object[] {
  const labels = new Map(survey.workloads.map(({ member, label }) => [member, label]));
  return groupsOf(survey).flatMap(({ workloads }) =>
    nodeUsesOf(engine, workloads).map(({ count, lines, evictionOrder }) => ({
      target: workloads[0] && labels.get(workloads[0]),
      count,
      allocatable: Object.fromEntries(
        lines.map(({ resource, allocatable }) => [
          resource,
          allocatable === undefined ? null : spell(resource, allocatable),
        ]),
      ),
      requests: Object.fromEntries(lines.map(({ resource, requests }) => [resource, spelt(resource, sumOf(requests))])),
      limits: Object.fromEntries(
        lines.flatMap(({ resource, limits }) => (limits ? [[resource, spelt(resource, sumOf(limits))]] : [])),
      ),
      evictionOrder: evictionOrder.map(({ member }) => titleOf(member.object)),
    })),
  );
}

function spelt(resource: string, { nanos, exact }: Total): string | null {
  return exact ? spell(resource, nanos) : null;
}

function quantities(totals: Totals): Quantities {
  return Object.fromEntries([...totals].map(([name, total]) => [name, total.exact ? formatQuantity(total) : null]));
}
