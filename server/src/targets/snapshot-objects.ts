// Reduces the objects that kubectl lists to the fields that are kept in a snapshot: the file that `import` writes.
import { getOrCreate } from '../base/collections';
import { computeEffectiveTotals } from '../kubernetes/admission/aggregate';
import { addInto, toExactTotal, toTotals, type Total, type Totals } from '../kubernetes/objects/amount';
import { getPodSets } from '../kubernetes/objects/objects';
import { count, formatQuantity } from '../kubernetes/quantity';
import { PODS } from '../kubernetes/scheduling/node-set';
import { decode } from '../manifest/decode';
import type { FieldSelection, SnapshotKind } from './snapshot';

const CONTAINER: FieldSelection = { name: true, restartPolicy: true, resources: { requests: true } };
const POD_REQUESTS: FieldSelection = {
  containers: CONTAINER,
  initContainers: CONTAINER,
  overhead: true,
  resources: { requests: true },
};

export interface SnapshotObject {
  readonly kind: string;
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly annotations?: Readonly<Record<string, string>>;
  };
}

export function toSnapshotObject({ apiVersion, kind, kept }: SnapshotKind, item: unknown): SnapshotObject {
  return { apiVersion, kind, ...(pickFields(item, kept) as object) } as unknown as SnapshotObject;
}

/** Returns the summed pod requests of each node as text, by node name. A snapshot keeps nothing else of pods. */
export function sumPodRequests(pods: readonly unknown[]): Map<string, string> {
  const formatTotals = (totals: Totals): string =>
    [...totals]
      .map(([name, total]) => `${name}=${formatQuantity(total)}`)
      .sort()
      .join();
  return new Map([...sumRequestsByNode(pods)].map(([node, totals]) => [node, formatTotals(totals)]));
}

function pickFields(value: unknown, shape: FieldSelection | true): unknown {
  if (shape === true || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => pickFields(item, shape));
  const fields = value as Record<string, unknown>;
  return Object.fromEntries(
    Object.entries(shape).flatMap(([key, inner]) => (key in fields ? [[key, pickFields(fields[key], inner)]] : [])),
  );
}

function sumRequestsByNode(pods: readonly unknown[]): Map<string, Map<string, Total>> {
  const byNode = new Map<string, Map<string, Total>>();
  // Replicas have the same spec, so most pods need not be decoded.
  const bySpec = new Map<string, Totals>();
  for (const { spec } of pods as { spec?: { nodeName?: string } }[]) {
    if (!spec?.nodeName) continue;
    const text = JSON.stringify({ apiVersion: 'v1', kind: 'Pod', spec: pickFields(spec, POD_REQUESTS) });
    const requests = getOrCreate(bySpec, text, () => computePodRequests(text));
    const nodeTotals = getOrCreate(byNode, spec.nodeName, () => new Map<string, Total>());
    addInto(nodeTotals, requests);
  }
  return byNode;
}

function computePodRequests(podText: string): Totals {
  const object = decode({ file: '' }, podText, { role: 'manifest', customKinds: [] })?.objects[0];
  const pod = getPodSets(object)[0]?.spec;
  return new Map(pod && computeEffectiveTotals(pod, 'requests', toTotals(pod.overhead))).set(
    PODS,
    toExactTotal(count(1)),
  );
}
