import type { Figures } from '../../../server/src/features/report/view';
import type { Overview, OverviewRow, Report } from '../../../server/src/lsp/protocol';
import { drawShares, MAX_ROWS_ABOVE_CHART } from './bars';
import { button, element, fetchLink, note, scopeLink, type Child } from './dom';
import { drawFigureTable, type Row } from './figure-table';
import { drawMeasuredUse, drawNotCounted, drawVerdict } from './sections';
import { state } from './state';

/** With more namespaces than this in total, the environments start collapsed. */
const MAX_EXPANDED_NAMESPACES = 24;

export function drawOverviewPage({ overview, notCounted, canFetch, progress }: Report): Child[] {
  const { verdict, environments, total, shares, costNote } = overview;
  if (progress && environments.length === 0) return [];
  const startsUnfolded =
    environments.length === 1 || environments.flatMap(({ namespaces }) => namespaces).length <= MAX_EXPANDED_NAMESPACES;
  const rows = environments.map((environment) => buildEnvironmentRow(environment, startsUnfolded));
  const table = rows.length > 0 ? [drawFigureTable('Environment', rows, total), note(costNote)] : [];
  const summaries = rows.length > 0 ? [...drawShares(shares), drawMeasuredUse(overview.measured)] : [];

  return [
    ...(progress ? [] : [drawVerdict(verdict)]),
    ...(notCounted ? [element('p', 'note', notCounted, ' ', canFetch ? fetchLink() : '')] : []),
    ...(overview.notDeployed ? [note(overview.notDeployed)] : []),
    element('p', '', button('link', { showsChanges: true }, 'Changes on this branch')),
    ...(rows.length > MAX_ROWS_ABOVE_CHART ? [...summaries, ...table] : [...table, ...summaries]),
    ...drawNotCounted(overview.notCounted),
  ];
}

function buildEnvironmentRow(environment: Overview['environments'][number], startsUnfolded: boolean): Row {
  const { name, scope, namespaces } = environment;
  const row = buildRow(environment, name);
  const namespace = namespaces[0]?.name ?? '';
  if (namespaces.length <= 1) return { ...row, remarks: [namespace && `namespace ${namespace}`, ...row.remarks] };
  const isUnfolded = state.unfolded[scope.target] ?? startsUnfolded;
  const toggle = button('fold', { unfolded: { ...state.unfolded, [scope.target]: !isUnfolded } });
  toggle.setAttribute('aria-expanded', String(isUnfolded));
  toggle.setAttribute('aria-label', `Namespaces of ${name}`);
  return {
    ...row,
    label: [toggle, ...row.label],
    remarks: [`${namespaces.length} namespaces`, ...row.remarks],
    children: isUnfolded ? namespaces.map((child) => buildRow(child, name)) : [],
  };
}

function buildRow(row: OverviewRow, title: string): Row {
  const { name, scope, total, jobs, quota, troubles, notCounted, notDeployed, revisions } = row;
  return {
    name,
    label: [scopeLink(name || 'no namespace', scope, title)],
    remarks: [
      notDeployed ?? '',
      revisions ?? '',
      quota ? element('span', quota.over ? 'over' : '', `quota ${quota.text}`) : '',
      ...troubles.map((trouble) => element('span', 'over', scopeLink(trouble, scope, title))),
      jobs ? describeJobs(jobs) : '',
      notCounted && element('span', 'caution', notCounted),
    ],
    total,
    isTrouble: quota?.over === true || troubles.length > 0,
  };
}

function describeJobs({ cpuRequest, memoryRequest }: Figures): string {
  const amounts = [`${cpuRequest.text} CPU`, memoryRequest.text].filter((text) => /\d/.test(text));
  return amounts.length > 0 ? `Jobs add ${amounts.join(', ')}` : 'has Jobs';
}
