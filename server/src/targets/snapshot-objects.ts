// What a snapshot keeps of the objects that kubectl lists.
import { getOrCreate } from '../base/collections';
import { effectiveTotals } from '../kubernetes/admission/aggregate';
import { addInto, exactly, totalsOf, type Total, type Totals } from '../kubernetes/objects/amount';
import { podSetsOf } from '../kubernetes/objects/objects';
import { count, formatQuantity } from '../kubernetes/quantity';
import { PODS } from '../kubernetes/scheduling/node-set';
import { decode } from '../manifest/decode';
import type { Shape, SnapshotKind } from './snapshot-kinds';

const CONTAINER: Shape = { name: true, restartPolicy: true, resources: { requests: true } };
const POD_REQUESTS: Shape = {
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

export function snapshotObjectOf({ apiVersion, kind, kept }: SnapshotKind, item: unknown): SnapshotObject {
  return { apiVersion, kind, ...(trimmed(item, kept) as object) } as unknown as SnapshotObject;
}

/** Of the pods, only the sum of their requests on each node is kept. The keys are the nodes' names. */
export function podSumsOf(pods: readonly unknown[]): Map<string, string> {
  const textOf = (totals: Totals): string =>
    [...totals]
      .map(([name, total]) => `${name}=${formatQuantity(total)}`)
      .sort()
      .join();
  return new Map([...requestsByNode(pods)].map(([node, totals]) => [node, textOf(totals)]));
}

function trimmed(value: unknown, shape: Shape | true): unknown {
  if (shape === true || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => trimmed(item, shape));
  const fields = value as Record<string, unknown>;
  return Object.fromEntries(
    Object.entries(shape).flatMap(([key, inner]) => (key in fields ? [[key, trimmed(fields[key], inner)]] : [])),
  );
}

function requestsByNode(pods: readonly unknown[]): Map<string, Map<string, Total>> {
  const byNode = new Map<string, Map<string, Total>>();
  // Replicas are alike, so most pods need not be decoded.
  const bySpec = new Map<string, Totals>();
  for (const { spec } of pods as { spec?: { nodeName?: string } }[]) {
    if (!spec?.nodeName) continue;
    const text = JSON.stringify({ apiVersion: 'v1', kind: 'Pod', spec: trimmed(spec, POD_REQUESTS) });
    addInto(
      getOrCreate(byNode, spec.nodeName, () => new Map<string, Total>()),
      getOrCreate(bySpec, text, () => requestsOf(text)),
    );
  }
  return byNode;
}

function requestsOf(podText: string): Totals {
  const object = decode({ file: '' }, podText, { role: 'manifest', customKinds: [] })?.objects[0];
  const pod = podSetsOf(object)[0]?.spec;
  return new Map(pod && effectiveTotals(pod, 'requests', totalsOf(pod.overhead))).set(PODS, exactly(count(1)));
}
