// The page of one environment, or of one namespace in it.
import type { ReportScope, TargetView, WorkloadRow } from '../../../server/src/lsp/protocol';
import { drawNodes, drawQuotas, drawShares, MAX_ROWS_ABOVE_CHART } from './bars';
import { button, element, note, sourceLink, type Child, section } from './dom';
import { drawFigureTable, type Row } from './figure-table';
import { drawMeasuredUse, drawNotCounted, drawVerdict, drawProblems } from './sections';

const NO_NODES =
  'No nodes were found. Add node pools to .kube-headroom.yaml, or run "Kube Headroom: Import from Cluster".';

export function drawScopePage(view: TargetView, scope: ReportScope): Child[] {
  const { namespace } = scope;
  const { verdict, problems, workloads, total, jobs, shares, quotas, nodes, notCounted } = view;
  const hasSeveralNamespaces = new Set(workloads.map((workload) => workload.namespace)).size > 1;
  const rows = workloads.map((workload) => ({ ...buildRow(workload, hasSeveralNamespaces), isJob: workload.isJob }));
  const [lastingRows, jobRows] = [rows.filter(({ isJob }) => !isJob), rows.filter(({ isJob }) => isJob)];
  const table = [
    ...(lastingRows.length > 0 || total.storage ? [drawFigureTable('Workload', lastingRows, total)] : []),
    ...(jobs ? [section('Jobs and CronJobs', drawFigureTable('Job', jobRows, jobs))] : []),
    ...(rows.length > 0 ? [note(view.note), note(view.costNote)] : []),
  ];
  const measured = rows.length > 0 ? [drawMeasuredUse(view.measured)] : [];
  const summaries = [...drawShares(shares), ...drawQuotas(quotas), ...nodes.map(drawNodes), ...measured];

  const action = hasSeveralNamespaces ? 'Suggest a ResourceQuota for each namespace' : 'Suggest a ResourceQuota';
  return [
    drawVerdict(verdict),
    ...drawProblems(problems),
    ...(rows.length > 0 ? [element('p', '', button('link', { type: 'suggestQuota', scope }, action))] : []),
    ...(rows.length > MAX_ROWS_ABOVE_CHART ? [...summaries, ...table] : [...table, ...summaries]),
    ...drawNotCounted(notCounted),
    ...(nodes.length === 0 && rows.length > 0 && namespace === undefined ? [note(NO_NODES)] : []),
  ];
}

function buildRow(workload: WorkloadRow, showsNamespace: boolean): Row {
  const { name, kind, namespace, location, qosClass, eachPod, remarks, short, total } = workload;
  return {
    name,
    label: [sourceLink(name, location)],
    remarks: [
      ...remarks.map((remark) => element('span', short ? 'over' : '', remark)),
      showsNamespace && namespace ? `${kind} in ${namespace}` : kind,
      qosClass === 'unknown' ? 'QoS unknown' : qosClass,
      eachPod && `each pod ${eachPod}`,
    ],
    total,
    isTrouble: short,
  };
}
