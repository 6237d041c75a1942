import type { Overview, OverviewRow, Report } from '../../../server/src/lsp/protocol';
import { button, element, fetchLink, note, scopeLink, type Child } from './dom';
import { figureTable, type Row } from './figure-table';
import { measuredSection } from './measured';
import { FEW_ROWS, picture } from './picture';
import { choose, state } from './state';
import { notCountedSection, verdictLine } from './words';

/** With more rows than this in all, the environments start folded. */
const FEW_NAMESPACES = 24;

export function overviewPage({ overview, notCounted, canFetch, progress }: Report): Child[] {
  const { verdict, environments, total, shares, costNote } = overview;
  if (progress && environments.length === 0) return [];
  const isFew =
    environments.length === 1 || environments.flatMap(({ namespaces }) => namespaces).length <= FEW_NAMESPACES;
  const rows = environments.map((environment) => environmentRow(environment, isFew));
  const table = rows.length > 0 ? [figureTable('Environment', rows, total), note(costNote)] : [];
  const summaries = rows.length > 0 ? [...picture(shares), measuredSection(overview.measured)] : [];
  const review = (): void => {
    choose({ showsChanges: true });
  };
  return [
    ...(progress ? [] : [verdictLine(verdict)]),
    ...(notCounted ? [element('p', 'note', notCounted, ' ', canFetch ? fetchLink() : '')] : []),
    element('p', '', button('link', review, 'Changes on this branch')),
    ...(rows.length > FEW_ROWS ? [...summaries, ...table] : [...table, ...summaries]),
    ...notCountedSection(overview.notCounted),
  ];
}

function environmentRow(environment: Overview['environments'][number], startsUnfolded: boolean): Row {
  const { name, scope, namespaces } = environment;
  const row = rowOf(environment, name);
  const namespace = namespaces[0]?.name ?? '';
  if (namespaces.length <= 1) return { ...row, remarks: [namespace && `namespace ${namespace}`, ...row.remarks] };
  const isUnfolded = state.unfolded[scope.target] ?? startsUnfolded;
  const toggle = button('fold', () => {
    choose({ unfolded: { ...state.unfolded, [scope.target]: !isUnfolded } });
  });
  toggle.setAttribute('aria-expanded', String(isUnfolded));
  toggle.setAttribute('aria-label', `Namespaces of ${name}`);
  return {
    ...row,
    label: [toggle, ...row.label],
    remarks: [`${namespaces.length} namespaces`, ...row.remarks],
    below: isUnfolded ? namespaces.map((one) => rowOf(one, name)) : [],
  };
}

function rowOf({ name, scope, total, quota, troubles, notCounted }: OverviewRow, title: string): Row {
  return {
    name,
    label: [scopeLink(name || 'no namespace', scope, title)],
    remarks: [
      quota ? element('span', quota.over ? 'over' : '', `quota ${quota.text}`) : '',
      ...troubles.map((trouble) => element('span', 'over', trouble)),
      notCounted && element('span', 'caution', notCounted),
    ],
    total,
    isTrouble: quota?.over === true || troubles.length > 0,
  };
}
