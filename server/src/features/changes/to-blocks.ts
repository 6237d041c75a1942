// Lays out the details of a change as blocks, for the terminal, a pull request comment and the editor's page.
import {
  isSameUse,
  type ChangeModel,
  type FindingChange,
  type NamespaceChange,
  type QuotaLineChange,
  type QuotaLineUse,
} from '../../analysis/change-model';
import { resourceOfKey } from '../../kubernetes/quota/keys';
import { amountOfKey } from '../../rules/quota/overruns';
import { SEVERITIES } from '../../rules/rule';
import { explainCost } from '../cost';
import { computePercent, formatPercent, formatTotal } from '../figures';
import { line, strong, words, type Block, type Line } from '../markup';
import { summaryOfNotCounted } from '../not-counted';
import { buildFigures } from '../report/cells';
import type { Figures } from '../report/view';
import { computeCostChange, formatCostChange, formatSigned } from './growth';
import { allNotCompared, isOver, listNamespacesByImportance } from './headline';
import { describeNotCompared } from './not-compared-lines';
import { formatLocation, type Presentation } from './presentation';
import { formatWorkloadTitle, summarizeWorkloadChange } from './workload-line';

const STATUS_LABELS = { new: 'New', worse: 'Worse', cured: 'Cured' };

/** Returns a section for each changed namespace, and a last one for whatever belongs to no single namespace. */
export function sectionsOf(model: ChangeModel, presentation: Presentation): Block[][] {
  const elsewhere = buildFindingLists(model, presentation, true);
  return [
    ...listNamespacesByImportance(model).map((namespace) => buildNamespaceSection(namespace, presentation)),
    ...(elsewhere.length > 0
      ? [[...(model.environments.length > 0 ? [{ heading: 'Other or several namespaces' }] : []), ...elsewhere]]
      : []),
  ];
}

export function closingNotesOf(model: ChangeModel, { baseline, where }: Presentation): Line[] {
  const priced = model.environments.filter(({ namespaces }) =>
    namespaces.some(({ workloads }) => workloads.length > 0),
  );
  const summary = summaryOfNotCounted(model.notCounted, where);
  const lacksEarlier = allNotCompared(model).some(({ side, cause }) => side === 'before' && cause === 'unfetched');
  const lacksLater = allNotCompared(model).some(({ side, cause }) => side !== 'before' && cause === 'unfetched');
  const fetchHint =
    where === 'editor'
      ? 'Run Fetch Remote Charts and Bases'
      : `Run kube-headroom fetch${lacksEarlier ? ' --since REVISION' : ''}`;
  return [
    ...(lacksEarlier || lacksLater ? [`${fetchHint} to compare what is not fetched.`] : []),
    ...(summary ? [summary.replace('Not counted:', 'Not counted on either side:')] : []),
    ...(priced.length > 0 ? [explainCost(priced.map(({ target }) => target.prices))] : []),
    // The editor's page already names the baseline at its top, where the user can choose another.
    ...(where === 'command' ? [`Compared with ${baseline}.`] : []),
  ].map(words);
}

export function formatNamespaceTitle({ target, namespace }: NamespaceChange): string {
  return namespace === undefined ? target.title : `${target.title}, namespace ${namespace}`;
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
  const formatChange = formatTotal(resourceOfKey(key), { ...used, exact: used.exact && isComplete });
  if (allowed === undefined) return formatChange;
  const notes = [
    ...(allowed > 0n && formatChange !== 'unknown' ? [formatPercent(computePercent(used.nanos, allowed))] : []),
    ...(isOver(use) ? ['over'] : []),
  ];
  return `${formatChange} of ${amountOfKey(key, allowed, used.nanos)}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}

function buildNamespaceSection(change: NamespaceChange, presentation: Presentation): Block[] {
  const { target, workloads, quotaLines } = change;
  const rows = [
    ...(workloads.length > 0 ? buildTotalRows(change) : []),
    ...truncate(quotaLines.filter((quotaLine) => !isSameUse(quotaLine)).map(buildQuotaRow), presentation),
  ];
  const items = workloads.map((workload) => {
    const { location, setAt, after } = workload;
    const place = setAt && setAt.file !== location?.file ? setAt : location;
    const where = place ? line` at ${formatLocation(place, presentation, after !== undefined)}` : [];
    return line`${strong(formatWorkloadTitle(workload))}${where}: ${words(summarizeWorkloadChange(workload, target.prices))}`;
  });
  return [
    { heading: formatNamespaceTitle(change) },
    ...(rows.length > 0
      ? [{ table: [['', 'Before', 'After', 'Change'].map((text) => [text]), ...rows], figuresFrom: 1 }]
      : []),
    ...buildList(items, presentation),
    ...buildFindingLists(change, presentation, false),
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
  const rows: [string, keyof Figures, string][] = [
    ['Pods', 'pods', growth.pods === 0 ? '' : `${growth.pods > 0 ? '+' : ''}${growth.pods}`],
    ['CPU request', 'cpuRequest', formatChange('requests', 'cpu')],
    ['CPU limit', 'cpuLimit', formatLimitChange('cpu')],
    ['Memory request', 'memoryRequest', formatChange('requests', 'memory')],
    ['Memory limit', 'memoryLimit', formatLimitChange('memory')],
    ['Cost a month', 'cost', cost ? formatCostChange(cost) : ''],
  ];
  return rows
    .filter(
      ([, column, difference]) =>
        !column.endsWith('Limit') || difference !== '' || earlier[column].text !== later[column].text,
    )
    .map(([label, column, difference]) => [[label], [earlier[column].text], [later[column].text], [difference]]);
}

function buildQuotaRow({ quota = '', key, location, before, after }: QuotaLineChange): Line[] {
  const difference =
    before?.isComplete && after?.isComplete && before.used.exact && after.used.exact
      ? after.used.nanos - before.used.nanos
      : 0n;
  const later = describeLineUse(key, after);
  return [
    [{ text: `Quota ${quota}: ${key}`, to: after && location }],
    [describeLineUse(key, before)],
    [isOver(after) ? strong(later) : later],
    [difference === 0n ? '' : formatSigned(resourceOfKey(key), difference)],
  ];
}

function buildFindingLists(
  { findings, notCompared }: Pick<NamespaceChange, 'findings' | 'notCompared'>,
  presentation: Presentation,
  showsEnvironment: boolean,
): Block[] {
  const rank = ({ status, diagnostic }: FindingChange): number =>
    SEVERITIES.indexOf(diagnostic.severity) + (status === 'cured' ? SEVERITIES.length : 0);
  return [
    ...buildList(
      findings
        .toSorted((left, right) => rank(left) - rank(right))
        .map((finding) => describeFinding(finding, presentation)),
      presentation,
    ),
    ...buildList(describeNotCompared(notCompared, presentation, showsEnvironment), presentation),
  ];
}

function buildList(items: readonly Line[], presentation: Presentation): Block[] {
  const shown = truncate(items, presentation);
  const rest = items.length > shown.length ? [[`${items.length - shown.length} more.`]] : [];
  return items.length > 0 ? [{ list: [...shown, ...rest] }] : [];
}

function truncate<T>(items: readonly T[], { maxItems }: Presentation): T[] {
  return items.slice(0, maxItems);
}
