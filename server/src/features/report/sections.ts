import type {
  EnvironmentTotals,
  NodesEntry,
  QuotaEntry,
  ReportModel,
  WorkloadEntry,
} from '../../analysis/report-model';
import { groupBy } from '../../base/collections';

/** All that the report has on one environment, or on one namespace of it. */
export interface Section {
  readonly entry: EnvironmentTotals;
  /** Undefined for the whole environment, and empty for the objects that name none. */
  readonly namespace: string | undefined;
  readonly workloads: readonly WorkloadEntry[];
  readonly quotas: readonly QuotaEntry[];
  /** Only for a whole environment, since its namespaces share them. */
  readonly nodes: readonly NodesEntry[];
  readonly notCounted: ReportModel['notCounted'];
  readonly fitFindings: ReportModel['fitFindings'];
  readonly namespaces: readonly Section[];
}

export function sectionsOf(model: ReportModel): Section[] {
  const byTarget = <T extends { target: unknown }>(all: readonly T[]): Map<unknown, T[]> =>
    groupBy(all, ({ target }) => target);
  const [workloads, quotas, nodes] = [byTarget(model.workloads), byTarget(model.quotas), byTarget(model.nodes)];
  const [notCounted, namespaces] = [byTarget(model.notCounted), byTarget(model.namespaces)];
  const fitFindings = byTarget(model.fitFindings);
  return model.environments.map((entry) => {
    const { target } = entry;
    const whole = {
      workloads: workloads.get(target) ?? [],
      quotas: quotas.get(target) ?? [],
      notCounted: notCounted.get(target) ?? [],
      fitFindings: fitFindings.get(target) ?? [],
    };
    const inNamespace = {
      workloads: byNamespace(whole.workloads),
      quotas: byNamespace(whole.quotas),
      notCounted: byNamespace(whole.notCounted),
      fitFindings: byNamespace(whole.fitFindings),
    };
    return {
      entry,
      namespace: undefined,
      ...whole,
      nodes: nodes.get(target) ?? [],
      namespaces: (namespaces.get(target) ?? []).map((own) => {
        const { namespace = '' } = own;
        return {
          entry: own,
          namespace,
          workloads: inNamespace.workloads.get(namespace) ?? [],
          quotas: inNamespace.quotas.get(namespace) ?? [],
          notCounted: inNamespace.notCounted.get(namespace) ?? [],
          fitFindings: inNamespace.fitFindings.get(namespace) ?? [],
          nodes: [],
          namespaces: [],
        };
      }),
    };
  });
}

function byNamespace<T extends { namespace: string | undefined }>(all: readonly T[]): Map<string, T[]> {
  return groupBy(all, ({ namespace = '' }) => namespace);
}
