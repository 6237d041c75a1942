import type {
  EnvironmentTotals,
  NodesEntry,
  QuotaEntry,
  ReportModel,
  WorkloadEntry,
} from '../../analysis/report-model';
import { groupBy } from '../../base/collections';

/** The entries of the report for one environment, or for one of its namespaces. */
export interface Section {
  readonly entry: EnvironmentTotals;
  /** Undefined for a whole environment, and empty for the objects that have no namespace. */
  readonly namespace: string | undefined;
  readonly workloads: readonly WorkloadEntry[];
  readonly quotas: readonly QuotaEntry[];
  /** Empty for a namespace, because all namespaces of an environment share its nodes. */
  readonly nodes: readonly NodesEntry[];
  readonly notCounted: ReportModel['notCounted'];
  readonly fitFindings: ReportModel['fitFindings'];
  readonly namespaces: readonly Section[];
}

export function splitIntoSections(model: ReportModel): Section[] {
  const groupByTarget = <T extends { target: unknown }>(entries: readonly T[]): Map<unknown, T[]> =>
    groupBy(entries, ({ target }) => target);
  const [workloads, quotas, nodes] = [
    groupByTarget(model.workloads),
    groupByTarget(model.quotas),
    groupByTarget(model.nodes),
  ];
  const [notCounted, namespaces] = [groupByTarget(model.notCounted), groupByTarget(model.namespaces)];
  const fitFindings = groupByTarget(model.fitFindings);
  return model.environments.map((entry) => {
    const { target } = entry;
    const inEnvironment = {
      workloads: workloads.get(target) ?? [],
      quotas: quotas.get(target) ?? [],
      notCounted: notCounted.get(target) ?? [],
      fitFindings: fitFindings.get(target) ?? [],
    };
    const inNamespace = {
      workloads: groupByNamespace(inEnvironment.workloads),
      quotas: groupByNamespace(inEnvironment.quotas),
      notCounted: groupByNamespace(inEnvironment.notCounted),
      fitFindings: groupByNamespace(inEnvironment.fitFindings),
    };
    return {
      entry,
      namespace: undefined,
      ...inEnvironment,
      nodes: nodes.get(target) ?? [],
      namespaces: (namespaces.get(target) ?? []).map((totals) => {
        const { namespace = '' } = totals;
        return {
          entry: totals,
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

function groupByNamespace<T extends { namespace: string | undefined }>(entries: readonly T[]): Map<string, T[]> {
  return groupBy(entries, ({ namespace = '' }) => namespace);
}
