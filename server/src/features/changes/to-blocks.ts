// Lays out the details of a change as blocks, for the terminal, a pull request comment and the editor's page.
import {
  isSameUse,
  type ChangeModel,
  type FindingChange,
  type NamespaceChange,
  type QuotaLineChange,
  type QuotaLineUse,
  type WorkloadChange,
  type WorkloadSize,
} from '../../analysis/change-model';
import type { RequestsAndLimits } from '../../analysis/report-model';
import { uniqueBy } from '../../base/collections';
import type { Prices } from '../../config/prices';
import { displayExactly, plural, resourceNoun } from '../../kubernetes/formatting';
import { SIDES, type Total } from '../../kubernetes/objects/amount';
import { sortResourceNames } from '../../kubernetes/objects/resource-names';
import { getQuotaKeyResource } from '../../kubernetes/quota/keys';
import { formatQuotaAmount } from '../../rules/quota/overruns';
import { SEVERITIES } from '../../rules/rule';
import { keepOnePerCause } from '../condense';
import { explainCost } from '../cost';
import { appendNotes, computePercent, formatAmounts, formatPercent, formatTotal } from '../figures';
import { buildList, line, strong, words, type Block, type Line } from '../markup';
import { summarizeNotCounted } from '../not-counted';
import { describePinChanges } from '../pins';
import { buildFigures } from '../report/cells';
import { describeNotDeployed } from '../report/not-deployed';
import type { Figures } from '../report/view';
import { isOver, listAllNotCompared, listNamespacesByImportance } from './headline';
import { describeNotCompared } from './not-compared-lines';
import {
  computeCostChange,
  formatCostChange,
  formatLocation,
  formatSigned,
  summarizeGrowth,
  type Presentation,
} from './presentation';

const STATUS_LABELS = { new: 'New', worse: 'Worse', cured: 'Fixed' };

/** Returns a section for each changed namespace, and a last one for whatever belongs to no single namespace. */
export function buildChangeSections(model: ChangeModel, presentation: Presentation): Block[][] {
  const otherFindings = buildFindingLists(model, presentation);
  const sections = listNamespacesByImportance(model).map((namespace) => buildNamespaceSection(namespace, presentation));
  const heading = model.environments.length > 0 ? [{ heading: 'Other or multiple namespaces' }] : [];
  return otherFindings.length > 0 ? [...sections, [...heading, ...otherFindings]] : sections;
}

export function buildClosingNotes(model: ChangeModel, { baseline, where, nameOfFile }: Presentation): Line[] {
  const pricedEnvironments = model.environments.filter(({ namespaces }) =>
    namespaces.some(({ workloads }) => workloads.length > 0),
  );
  const summary = summarizeNotCounted(model.notCounted, where);
  const unfetchedGaps = listAllNotCompared(model).filter(({ cause }) => cause === 'unfetched');
  const since = unfetchedGaps.some(({ side }) => side === 'before') ? ' --since REVISION' : '';
  const fetchHint = where === 'editor' ? 'Run Fetch Remote Charts and Bases' : `Run kube-headroom fetch${since}`;
  return [
    ...describePinChanges(model, nameOfFile),
    ...(unfetchedGaps.length > 0 ? [`${fetchHint} to include the remote charts and bases in the comparison.`] : []),
    ...(summary ? [summary.replace('Not counted:', 'Not counted before or after the change:')] : []),
    ...(pricedEnvironments.length > 0 ? [explainCost(pricedEnvironments.map(({ target }) => target.prices))] : []),
    // The editor's page already names the baseline at its top, where the user can choose another.
    ...(where === 'command' ? [`Compared with ${baseline}.`] : []),
  ].map(words);
}

export function formatNamespaceTitle({ target, namespace }: NamespaceChange): string {
  const title = target.notDeployed ? `${target.title} (${describeNotDeployed(target.notDeployed)})` : target.title;
  return namespace === undefined ? title : `${title}, namespace ${namespace}`;
}

export function describeFinding({ status, diagnostic }: FindingChange, presentation: Presentation): Line {
  const { severity, message, rule } = diagnostic;
  const label = `${STATUS_LABELS[status]} ${severity === 'information' ? 'note' : severity}`;
  const place = formatLocation(diagnostic, presentation, status !== 'cured');
  return line`${status === 'cured' ? label : strong(label)} at ${place}: ${words(message)} [${rule.id}]`;
}

export function describeLineUse(key: string, use: QuotaLineUse | undefined): string {
  if (!use) return 'no limit';
  const { used, allowed, isComplete } = use;
  const amount = formatTotal(getQuotaKeyResource(key), used, isComplete);
  if (allowed === undefined) return amount;
  const percent = allowed > 0n && amount !== 'unknown' && formatPercent(computePercent(used.nanos, allowed));
  return appendNotes(`${amount} of ${formatQuotaAmount(key, allowed, used.nanos)}`, [percent, isOver(use) && 'over']);
}

function buildNamespaceSection(change: NamespaceChange, presentation: Presentation): Block[] {
  const { target, workloads, quotaLines } = change;
  const changedLines = quotaLines.filter((quotaLine) => !isSameUse(quotaLine));
  const rows = [
    ...(workloads.length > 0 ? buildTotalRows(change) : []),
    ...changedLines.slice(0, presentation.maxItems).map(buildQuotaRow),
  ];
  const items = workloads.map((workload) => {
    const { location, setAt, after } = workload;
    // Point to the file that sets the changed value, such as a values file, if that is not the workload's own file.
    const place = setAt && setAt.file !== location?.file ? setAt : location;
    const where = place ? line` at ${formatLocation(place, presentation, after !== undefined)}` : [];
    return line`${strong(formatWorkloadTitle(workload))}${where}: ${words(summarizeWorkloadChange(workload, target.prices))}`;
  });
  return [
    { heading: formatNamespaceTitle(change) },
    ...(rows.length > 0 ? [{ table: [[[''], ['Before'], ['After'], ['Change']], ...rows], figuresFrom: 1 }] : []),
    ...buildList(items, presentation.maxItems),
    ...buildFindingLists(change, { ...presentation, isInNamespace: true }),
  ];
}

function buildTotalRows({ target, before, after, growth, isComplete }: NamespaceChange): Line[][] {
  const [earlier, later] = [buildFigures(before, target, isComplete), buildFigures(after, target, isComplete)];
  const formatChange = (side: 'requests' | 'limits', resource: string): string => {
    const nanos = growth[side].get(resource);
    return nanos === undefined ? '' : formatSigned(resource, nanos);
  };
  const formatLimitChange = (resource: string): string =>
    before.limits.has(resource) && after.limits.has(resource) ? formatChange('limits', resource) : '';
  const cost = computeCostChange(growth, target.prices);
  const rows: [string, Exclude<keyof Figures, 'storage' | 'isBlank'>, string][] = [
    ['Pods', 'pods', growth.pods === 0 ? '' : `${growth.pods > 0 ? '+' : ''}${growth.pods}`],
    ['CPU request', 'cpuRequest', formatChange('requests', 'cpu')],
    ['CPU limit', 'cpuLimit', formatLimitChange('cpu')],
    ['Memory request', 'memoryRequest', formatChange('requests', 'memory')],
    ['Memory limit', 'memoryLimit', formatLimitChange('memory')],
    ['Cost per month', 'cost', cost ? formatCostChange(cost) : ''],
  ];
  return rows
    .filter(
      ([, column, difference]) =>
        !column.endsWith('Limit') || difference !== '' || earlier[column].text !== later[column].text,
    )
    .map(([label, column, difference]) => [[label], [earlier[column].text], [later[column].text], [difference]]);
}

function buildQuotaRow({ quota = '', key, location, before, after }: QuotaLineChange): Line[] {
  const isExact = before?.isComplete && after?.isComplete && before.used.exact && after.used.exact;
  const difference = isExact ? after.used.nanos - before.used.nanos : 0n;
  const useAfter = describeLineUse(key, after);
  return [
    [{ text: `Quota ${quota}: ${key}`, to: after && location }],
    [describeLineUse(key, before)],
    [isOver(after) ? strong(useAfter) : useAfter],
    [difference === 0n ? '' : formatSigned(getQuotaKeyResource(key), difference)],
  ];
}

function buildFindingLists(
  { findings, notCompared }: NamespaceChange | ChangeModel,
  presentation: Presentation,
): Block[] {
  const rank = ({ status, diagnostic }: FindingChange): number =>
    SEVERITIES.indexOf(diagnostic.severity) + (status === 'cured' ? SEVERITIES.length : 0);
  const sorted = findings.toSorted((left, right) => rank(left) - rank(right));
  const current = sorted.flatMap(({ status, diagnostic }) => (status === 'cured' ? [] : [diagnostic]));
  const shown = new Set(keepOnePerCause(current, ['wrong-unit', 'no-resources']));
  const lines = sorted
    .filter(({ status, diagnostic }) => status === 'cured' || shown.has(diagnostic))
    .map((finding) => describeFinding(finding, presentation));
  const assumptions = [...new Set([...shown].flatMap((diagnostic) => diagnostic.assumptions ?? []))];
  const gaps = describeNotCompared(notCompared, presentation);
  return [lines, assumptions.map(words), gaps].flatMap((items) => buildList(items, presentation.maxItems));
}

function formatWorkloadTitle({ kind, name, podSet }: WorkloadChange): string {
  return [kind, name, podSet && `(${podSet})`].filter(Boolean).join(' ');
}

/** Returns a line such as "1 → 40 pods, memory request 256Mi → 16Gi. In all +640Gi, +$1,977 a month." */
function summarizeWorkloadChange({ before, after, growth }: WorkloadChange, prices: Prices): string {
  const [latest, status] = after ? [after, 'new'] : [before, 'removed'];
  const differences =
    before && after ? listDifferences(before, after) : [status, ...(latest ? describeSize(latest) : [])];
  const cost = computeCostChange(growth, prices);
  const totalChanges = [
    ...(growth.requests.size + growth.onEachNode.size > 0 ? summarizeGrowth(growth) : []),
    ...(cost ? [`${formatCostChange(cost)} per month`] : []),
  ];
  const estimate = latest?.isEstimate ? ' (estimated)' : '';
  return `${differences.join(', ') || 'its containers changed'}${estimate}.${totalChanges.length > 0 ? ` In total: ${totalChanges.join(', ')}.` : ''}`;
}

/** Describes a new or removed workload or PVC, such as "3 pods (250m CPU and 128Mi per pod)" and its QoS class. */
function describeSize(size: WorkloadSize): string[] {
  const { isClaim, pod, storage, qosClass } = size;
  const volumes = storage.nanos > 0n || !storage.exact ? [`${formatTotal('storage', storage)} storage`] : [];
  if (isClaim) return volumes;
  const perPod = [...(pod ? formatAmounts(pod.requests) : []), ...volumes].join(' and ');
  return [`${describePods(size)}${perPod && ` (${perPod} per pod)`}`, ...(qosClass ? [qosClass] : [])];
}

function listDifferences(before: WorkloadSize, after: WorkloadSize): string[] {
  const inContainers = listContainerDifferences(before, after);
  const pods = describeIfChanged('', describePods(before), describePods(after));
  return [
    // This shortens "1 pod → 40 pods" to "1 → 40 pods".
    ...pods.map((text) => text.replace(/^(\d+) pods? →/, '$1 →')),
    // If no container differs, the difference is in the pod-level resources or the overhead.
    ...(inContainers.length > 0 || !before.pod || !after.pod
      ? inContainers
      : listValueDifferences(before.pod, after.pod, "the pod's ")),
    ...describeIfChanged('storage ', formatTotal('storage', before.storage), formatTotal('storage', after.storage)),
    ...describeIfChanged('', before.qosClass ?? 'QoS unknown', after.qosClass ?? 'QoS unknown'),
  ];
}

function listContainerDifferences(
  { containers: earlier }: WorkloadSize,
  { containers: later }: WorkloadSize,
): string[] {
  if (earlier.length === 0 || later.length === 0) return [];
  // If there is one container before and one after, they are compared without their names.
  if (earlier[0] && later[0] && earlier.length + later.length === 2)
    return listValueDifferences(earlier[0], later[0], '');
  const describeContainer = (status: string, { name, requests }: WorkloadSize['containers'][number]): string => {
    const amounts = formatAmounts(requests).join(' and ');
    return `${status} container ${name}${amounts && ` with ${amounts}`}`;
  };
  const changed = uniqueBy(later, ({ name }) => name).flatMap((container) => {
    const previous = earlier.find(({ name }) => name === container.name);
    if (!previous) return describeContainer('new', container);
    return listValueDifferences(previous, container, `${container.name}'s `);
  });
  const removed = earlier.filter(({ name }) => !later.some((container) => container.name === name));
  return [...changed, ...removed.map((container) => describeContainer('removed', container))];
}

function listValueDifferences(before: RequestsAndLimits, after: RequestsAndLimits, owner: string): string[] {
  const names = [before, after].flatMap(({ requests, limits }) => [...requests.keys(), ...limits.keys()]);
  const differences = sortResourceNames(names).flatMap((resource) =>
    SIDES.flatMap((side) => {
      const format = (values: RequestsAndLimits): string => formatUnrounded(resource, values[side].get(resource));
      return describeIfChanged(`${resourceNoun(resource)} ${side.slice(0, -1)} `, format(before), format(after));
    }),
  );
  return differences.map((text, index) => (index === 0 ? owner + text : text));
}

function describeIfChanged(label: string, before: string, after: string): string[] {
  return before === after ? [] : [`${label}${before} → ${after}`];
}

function describePods({ replicas, autoscaled, onEachNode }: WorkloadSize): string {
  if (replicas === undefined) return onEachNode ? 'one pod per node' : 'an unknown number of pods';
  return plural(replicas, 'pod') + (autoscaled ? ` (scaling from ${autoscaled.least} to ${autoscaled.most})` : '');
}

/** Formats an amount without rounding, so that two different values never look the same. */
function formatUnrounded(resource: string, total: Total | undefined): string {
  if (!total) return 'none';
  const brief = formatTotal(resource, total);
  return total.exact && !brief.endsWith(' B') ? displayExactly(resource, total.nanos) : brief;
}
