// Turns the report's model into the texts that the editor's page and the text and Markdown reports show.
import type {
  EvictionCandidate,
  NodesEntry,
  Phase,
  QuotaEntry,
  ReportModel,
  WorkloadEntry,
} from '../../analysis/report-model';
import { compareText, uniqueBy } from '../../base/collections';
import { display, displayTotal, joinWords, plural } from '../../kubernetes/formatting';
import type { Side } from '../../kubernetes/objects/amount';
import { formatTitle } from '../../kubernetes/objects/objects';
import { getQuotaKeyResource } from '../../kubernetes/quota/keys';
import { PODS } from '../../kubernetes/scheduling/node-set';
import { getSoleItem } from '../../render/trace';
import { citeSnapshot } from '../../rules/citations';
import { formatQuotaAmount } from '../../rules/quota/overruns';
import { explainCost } from '../cost';
import { appendNotes, appendNoun, formatAmounts } from '../figures';
import { NOT_MODELLED } from '../hover/details';
import { formatNotCountedTitle } from '../not-counted';
import { noteRevisions } from '../pins';
import { buildBar, buildEnvironmentShares, buildWorkloadShares, formatWorkloadName } from './bars';
import { buildFigures, buildTotals } from './cells';
import { attachSubject, linkToSizes } from './links';
import { buildMeasuredView } from './measured';
import { describeNotDeployed, summarizeNotDeployed } from './not-deployed';
import { selectListed, type Section } from './sections';
import { describeUnfetchedRequests, explainUnfetched, isOnlyUnfetched } from './unfetched';
import {
  buildOverallVerdict,
  buildSectionVerdict,
  countShortfall,
  findFullestQuotaLine,
  listProblems,
} from './verdict';
import type {
  Bar,
  Cell,
  NodesView,
  Overview,
  OverviewRow,
  QuotaView,
  TargetView,
  WorkloadRow,
  ReportedProblem,
} from './view';

const MAX_ASSUMPTIONS = 3;
const ADMISSION_NOTE =
  'A full quota rejects the pods that are created last. This report assumes that pods are created in file order.';
const SCHEDULING_NOTE =
  'The order of scheduling decides which pods stay Pending. This report assumes that the largest pods are scheduled first.';

export function buildTargetView(section: Section, model: ReportModel): TargetView {
  const { entry, workloads, quotas, nodes, notCounted } = section;
  const isQuotaFull = workloads.some(({ admitted, admittedTogether }) => admitted !== admittedTogether);
  return {
    verdict: explainUnfetched(buildSectionVerdict(section), [section]),
    problems: listReasons(section),
    measured: buildMeasuredView(workloads),
    ...buildTotals(section),
    costNote: explainCost([entry.target.prices]),
    shares: buildWorkloadShares(workloads),
    note: [
      isQuotaFull && ADMISSION_NOTE,
      workloads.some(isCrowdedOut) && SCHEDULING_NOTE,
      summarizeAssumptions(workloads),
    ]
      .filter(Boolean)
      .join(' '),
    notCounted: buildNotCountedRows([
      ...notCounted,
      // A gap without an environment may belong to this one, unless nothing is known to deploy its file.
      ...model.notCounted.filter(({ target, cause, notDeployed }) => !target && !notDeployed && cause !== 'unclaimed'),
    ]),
    workloads: workloads.map(buildWorkloadRow),
    quotas: quotas.map(buildQuotaView).sort((left, right) => compareText(left.namespace, right.namespace)),
    nodes: nodes.map(buildNodesView),
  };
}

/** Lists the reasons for a section's problems, with the workloads that lose pods first. */
export function listReasons({ workloads, fitFindings }: Section): ReportedProblem[] {
  const explained = fitFindings.flatMap(({ name, message, location, source, rule }) =>
    message ? { name, message, location: attachSubject(location, { source, name, rule }) } : [],
  );
  const explainedNames = new Set(explained.map(({ name }) => name));
  const losingPods = new Set(
    workloads.filter((workload) => Object.values(countShortfall(workload)).some(Boolean)).map(formatTitle),
  );
  // No rule reports pods that stay Pending only because of how the workloads are packed onto the nodes.
  const crowdedOut = workloads
    .filter((workload) => isCrowdedOut(workload) && !explainedNames.has(formatTitle(workload)))
    .map((workload) => ({
      name: formatTitle(workload),
      message: `After the other workloads are scheduled, the nodes have no room for ${plural(countShortfall(workload).pending, 'pod')}.`,
      location: linkToSizes(workload),
    }));
  return uniqueBy([...explained, ...crowdedOut], ({ name, message }) => name + message)
    .sort((left, right) => Number(losingPods.has(right.name)) - Number(losingPods.has(left.name)))
    .map(({ name, message, location }) => {
      const text = message.startsWith(`${name} `) ? message.slice(name.length) : `: ${message}`;
      return { name, text, location };
    });
}

function summarizeAssumptions(workloads: readonly WorkloadEntry[]): string {
  const sentences = [...new Set(workloads.flatMap(({ assumption }) => assumption ?? []))];
  const omitted = sentences.length - MAX_ASSUMPTIONS;
  const rest = omitted > 0 ? [`The JSON report lists ${plural(omitted, 'more assumption')}.`] : [];
  return [...sentences.slice(0, MAX_ASSUMPTIONS), ...rest].join(' ');
}

/** Whether some pods would fit on empty nodes, but not beside the other workloads. */
function isCrowdedOut({ admittedTogether = 0, schedulable = 0, scheduledTogether = 0 }: WorkloadEntry): boolean {
  return scheduledTogether < Math.min(admittedTogether, schedulable);
}

function buildWorkloadRow(workload: WorkloadEntry): WorkloadRow {
  const { kind, namespace = '', pod, replicas, decidingInitContainer: init, isDuplicate, sum } = workload;
  const { refused, pending } = countShortfall(workload);
  const shortfalls = [
    ...(refused > 0 ? [`${plural(refused, 'pod')} rejected`] : []),
    ...(pending > 0 ? [`${plural(pending, 'pod')} Pending`] : []),
  ];
  const buildCell = (side: Side, resource: string): Cell => {
    const total = side === 'limits' && pod?.uncapped.includes(resource) ? undefined : pod?.[side].get(resource);
    const absent = pod ? 'none' : 'unknown';
    return total ? { text: displayTotal(resource, total), order: Number(total.nanos) } : { text: absent, order: -1 };
  };
  const count = String(replicas ?? (workload.onEachNode ? 'per node' : 'unknown'));
  return {
    kind,
    name: formatWorkloadName(workload),
    namespace,
    location: linkToSizes(workload),
    isJob: workload.isJob,
    qosClass: workload.qosClass ?? 'unknown',
    replicas: { text: appendNotes(count, shortfalls), order: replicas ?? -1 },
    short: shortfalls.length > 0,
    remarks: [
      ...shortfalls,
      ...(replicas === undefined && workload.onEachNode ? ['one pod on each node'] : []),
      ...(init ? [`init container ${init.name} determines the ${init.values}`] : []),
      ...listEstimateRemarks(workload),
      ...[noteRevisions([workload]) ?? []].flat(),
      ...(isDuplicate ? ['defined twice, and counted once'] : []),
    ],
    total: buildFigures(sum, workload.target),
    eachPod: pod && (replicas !== 1 || sum.pods.count !== 1) ? formatAmounts(pod.requests).join(', ') : '',
    cpuRequest: buildCell('requests', 'cpu'),
    cpuLimit: buildCell('limits', 'cpu'),
    memoryRequest: buildCell('requests', 'memory'),
    memoryLimit: buildCell('limits', 'memory'),
  };
}

function listEstimateRemarks({ isEstimate, containers }: WorkloadEntry): string[] {
  const sidecarByInjector = new Map(
    containers.flatMap(({ name, addedBy }) => (addedBy?.isInjected ? [[addedBy.tool, name]] : [])),
  );
  if (sidecarByInjector.size > 0) return [`estimated, with ${joinWords([...sidecarByInjector.values()])} injected`];
  return isEstimate ? ['estimated'] : [];
}

function buildQuotaView({ name = '', namespace = '', imported, location, lines, isComplete }: QuotaEntry): QuotaView {
  return {
    name: name + citeSnapshot(imported),
    namespace,
    location,
    lines: lines.map((line) => {
      const toBar = (phase: Phase): Bar =>
        buildBar(getQuotaKeyResource(line.key), line[phase], line.allowed, isComplete);
      return {
        key: line.key,
        hard: line.allowed === undefined ? line.written : formatQuotaAmount(line.key, line.allowed),
        steady: toBar('steady'),
        rollout: toBar('rollout'),
        autoscaled: toBar('autoscaled'),
      };
    }),
  };
}

const MAX_EVICTIONS = 20;
const EVICTION_ASSUMPTION =
  'This order assumes that a node is low on memory and that every pod uses its full memory limit. The kubelet first evicts pods that use more than they request, starting with the lowest priority.';
const NO_LIMIT: Bar = { figure: 'none', percent: 0, over: false, segments: [] };

function buildNodesView({ count, imported, isComplete, lines, evictionOrder }: NodesEntry): NodesView {
  const amountsElsewhere = lines
    .filter(({ resource, elsewhere }) => resource !== PODS && elsewhere > 0n)
    .map(({ resource, elsewhere }) => appendNoun(resource, display(resource, elsewhere)));
  const sharingNote =
    amountsElsewhere.length > 0
      ? ` Workloads in other folders request another ${joinWords(amountsElsewhere)} on these nodes.`
      : '';
  return {
    title: plural(count, 'node') + citeSnapshot(imported),
    lines: lines.map(({ resource, allocatable, requests, limits }) => ({
      resource,
      allocatable: allocatable === undefined ? 'unknown' : display(resource, allocatable),
      requests: buildBar(resource, requests, allocatable, isComplete),
      limits:
        limits === 'none' ? NO_LIMIT : limits && buildBar(resource, limits, allocatable, isComplete, 'overcommitted'),
    })),
    note: `These totals cover the admitted pods of the long-running workloads.${sharingNote} ${NOT_MODELLED}`,
    evictionAssumption: EVICTION_ASSUMPTION,
    evictionOrder: evictionOrder.slice(0, MAX_EVICTIONS).map(buildEvictionRow),
  };
}

function buildEvictionRow(candidate: EvictionCandidate): NodesView['evictionOrder'][number] {
  const { name, qosClass = 'QoS unknown', memoryRequest, memoryLimit, priority = 'unknown' } = candidate;
  const excess = (memoryLimit ?? 0n) - memoryRequest;
  const capped = excess > 0n ? `up to ${display('memory', excess)} above its request` : 'cannot exceed its request';
  const use = memoryLimit === undefined ? `no memory ${memoryRequest > 0n ? 'limit' : 'request or limit'}` : capped;
  return {
    name,
    reason: `${qosClass}, ${use}, priority ${priority}`,
    location: attachSubject(candidate.locateSizes(), { source: candidate.source, name }),
  };
}

export function buildOverview(model: ReportModel, allSections: readonly Section[]): Overview {
  const sections = selectListed(allSections);
  const listed = new Set(sections.map(({ entry }) => entry.target));
  const omitted = allSections.filter(({ entry }) => !listed.has(entry.target));
  const notCounted = model.notCounted.filter(({ target, notDeployed }) => (target ? listed.has(target) : !notDeployed));
  // CI or a person may deploy what no deployer reaches.
  const mayLackWorkloads = omitted.some(
    ({ entry, workloads }) => entry.target.notDeployed === 'unreached' && (workloads.length > 0 || !entry.isComplete),
  );
  const isComplete = notCounted.length === 0 && !mayLackWorkloads && sections.every(({ entry }) => entry.isComplete);
  const onlySection = getSoleItem(sections);
  return {
    measured: buildMeasuredView(sections.flatMap(({ workloads }) => workloads)),
    verdict: explainUnfetched(buildOverallVerdict(sections, isComplete), sections),
    environments: sections.map((section) => ({
      ...buildOverviewRow(section),
      namespaces: section.namespaces.map(buildOverviewRow),
    })),
    total: onlySection && buildTotals(onlySection, isComplete).total,
    notDeployed: summarizeNotDeployed(omitted),
    costNote: explainCost(sections.map(({ entry }) => entry.target.prices)),
    shares: onlySection
      ? buildWorkloadShares(onlySection.workloads)
      : buildEnvironmentShares(sections.map(({ entry }) => entry)),
    notCounted: buildNotCountedRows(model.notCounted.filter(({ target }) => !target || !listed.has(target))),
  };
}

function buildNotCountedRows(entries: ReportModel['notCounted']): TargetView['notCounted'] {
  return entries.map((gap) => {
    const { namespace = '', reason, location } = gap;
    return { name: formatNotCountedTitle(gap), namespace, reason, location };
  });
}

function buildOverviewRow(section: Section): OverviewRow {
  const { entry, namespace } = section;
  const distinctGaps = new Set(section.notCounted.map((gap) => JSON.stringify([gap.location, gap.kind, gap.name])));
  return {
    name: namespace ?? entry.target.title,
    scope: { target: entry.target.id, namespace },
    ...buildTotals(section),
    quota: findFullestQuotaLine(section),
    troubles: listProblems(section),
    notCounted: distinctGaps.size > 0 ? `${distinctGaps.size} not counted` : '',
    unfetched: describeUnfetchedRequests(section),
    isOnlyUnfetched: isOnlyUnfetched(section),
    revisions: noteRevisions([...section.workloads, ...section.quotas]),
    notDeployed: entry.target.notDeployed && describeNotDeployed(entry.target.notDeployed),
  };
}
