import type { EnvironmentTotals, NodesEntry, ReportModel, ReportTarget } from '../../analysis/report-model';
import { groupBy } from '../../base/collections';

type Entries = Pick<ReportModel, 'workloads' | 'quotas' | 'notCounted' | 'fitFindings'>;

/** The entries of the report for one environment, or for one of its namespaces. */
export interface Section extends Entries {
  readonly entry: EnvironmentTotals;
  /** Undefined for a whole environment, and empty for the objects that have no namespace. */
  readonly namespace: string | undefined;
  /** Empty for a namespace, because all namespaces of an environment share its nodes. */
  readonly nodes: readonly NodesEntry[];
  readonly namespaces: readonly Section[];
}

export function splitIntoSections(model: ReportModel): Section[] {
  const getTargetEntries = indexEntries(model, ({ target }) => target);
  const namespaces = groupBy(model.namespaces, ({ target }) => target);
  const nodes = groupBy(model.nodes, ({ target }) => target);
  return model.environments.map((entry) => {
    const entries = getTargetEntries(entry.target);
    const getNamespaceEntries = indexEntries(entries, ({ namespace = '' }) => namespace);
    const children = (namespaces.get(entry.target) ?? []).map((totals) => {
      const { namespace = '' } = totals;
      return { ...getNamespaceEntries(namespace), entry: totals, namespace, nodes: [], namespaces: [] };
    });
    return { ...entries, entry, namespace: undefined, nodes: nodes.get(entry.target) ?? [], namespaces: children };
  });
}

/**
 * Returns the sections that the overview lists: the environments. Until one of them has a workload, the bases that are
 * not rendered stand in for them. A report without any environment, such as one on a folder of examples, lists the rest.
 */
export function selectListed(sections: readonly Section[]): Section[] {
  const isRendered = sections.some(({ entry, workloads }) => !entry.target.notDeployed && workloads.length > 0);
  const standsIn = ({ beforeOverlays, notDeployed }: ReportTarget): boolean =>
    !isRendered && beforeOverlays && notDeployed === 'base';
  const listed = sections.filter(({ entry: { target } }) => !target.notDeployed || standsIn(target));
  return listed.length > 0 ? listed : [...sections];
}

/** Groups each of the four lists by `toKey`, and returns a function that gives the four groups for one key. */
function indexEntries<K>(entries: Entries, toKey: (entry: Entries[keyof Entries][number]) => K): (key: K) => Entries {
  const [workloads, quotas] = [groupBy(entries.workloads, toKey), groupBy(entries.quotas, toKey)];
  const [notCounted, fitFindings] = [groupBy(entries.notCounted, toKey), groupBy(entries.fitFindings, toKey)];
  return (key) => ({
    workloads: workloads.get(key) ?? [],
    quotas: quotas.get(key) ?? [],
    notCounted: notCounted.get(key) ?? [],
    fitFindings: fitFindings.get(key) ?? [],
  });
}
