import { getOrCreate } from '../base/collections';
import { effectiveTotals } from '../kubernetes/admission/aggregate';
import { addInto, exactly, totalsOf, type Total, type Totals } from '../kubernetes/objects/amount';
import { podSetsOf } from '../kubernetes/objects/objects';
import { count, formatQuantity } from '../kubernetes/quantity';
import { PODS } from '../kubernetes/scheduling/node-set';
import { decode } from '../manifest/decode';
import { REQUESTED_ANNOTATION } from '../manifest/readers/cluster';
import { toYaml } from '../syntax/edit/emit';
import { formatSnapshotHeader, type SnapshotHeader } from './snapshot';
import { SNAPSHOT_KINDS, type Shape } from './snapshot-kinds';

const CONTAINER: Shape = { name: true, restartPolicy: true, resources: { requests: true } };
const POD_REQUESTS: Shape = {
  containers: CONTAINER,
  initContainers: CONTAINER,
  overhead: true,
  resources: { requests: true },
};

interface Trimmed {
  metadata?: { name?: string; annotations?: Record<string, string> };
  spec?: { nodeName?: string };
}

/** Plain Kubernetes YAML. Of the pods, only the sum of their requests on each node is kept. */
export function snapshotText(
  header: SnapshotHeader,
  byKind: ReadonlyMap<string, readonly unknown[]>,
  pods: readonly unknown[] | undefined,
): string {
  const requested = pods && requestsByNode(pods);
  const documents = SNAPSHOT_KINDS.flatMap(({ kind, apiVersion, kept }) =>
    (byKind.get(kind) ?? []).map((item) => {
      const object = trimmed(item, kept) as Trimmed;
      const totals = kind === 'Node' ? requested?.get(object.metadata?.name ?? '') : undefined;
      const sums =
        totals &&
        [...totals]
          .map(([name, total]) => `${name}=${formatQuantity(total)}`)
          .sort()
          .join();
      if (sums && object.metadata) object.metadata.annotations = { [REQUESTED_ANNOTATION]: sums };
      return `---\n${toYaml({ apiVersion, kind, ...object })}`;
    }),
  );
  return formatSnapshotHeader(header) + documents.join('');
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
  for (const { spec } of pods as Trimmed[]) {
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
