// The overview that `report` prints, which should fit on one screen.
import { joinBriefly, plural } from '../../kubernetes/formatting';
import { getSoleItem } from '../../render/trace';
import { buildTextTable, type Block, type Table, words, strong } from '../markup';
import type { Section } from './sections';
import { listReasons } from './to-view';
import type { Overview, OverviewRow } from './view';

const MAX_ROWS = 25;
const MAX_NAMESPACE_ROWS = 12;
const MAX_PROBLEMS = 5;
const MAX_NAMED_BLANK_ROWS = 5;

/** Builds a table with a row for each environment or, if there is only one, for each of its largest namespaces. */
export function buildOverviewTable({ environments }: Overview, showsAll: boolean): Block[] {
  const only = getSoleItem(environments);
  const counted = environments.filter(hasFigures);
  const [shown, omitted] = selectRows(counted, showsAll ? Infinity : MAX_ROWS);
  const notes = [describeOmitted(omitted, 'environment'), only ? '' : describeBlank(environments, 'environment')];
  const rows = shown.flatMap((environment) => {
    const { name, namespaces } = environment;
    if (namespaces.length <= 1 || !(showsAll || only)) return [[name, ...listCells(environment)]];
    const [largest, omittedNamespaces] = selectRows(
      namespaces.filter(hasFigures),
      showsAll ? Infinity : MAX_NAMESPACE_ROWS,
    );
    notes.push(
      describeOmitted(omittedNamespaces, 'namespace'),
      describeBlank(namespaces, 'namespace', only ? '' : ` of ${name}`),
    );
    return [[name, ...listCells(environment)], ...largest.map((row) => [`  ${nameRow(row)}`, ...listCells(row)])];
  });
  const head = [
    'Environment',
    'Pods',
    'CPU request',
    'Memory request',
    'Cost',
    'Storage included',
    'Jobs and CronJobs',
    'Notes',
  ];
  const table = rows.length > 0 ? [buildFigureTable(head, rows, 1, 4)] : [];
  return [...table, words(notes.filter(Boolean).join(' '))];
}

function hasProblem({ quota, troubles }: OverviewRow): boolean {
  return quota?.over === true || troubles.length > 0;
}

function hasFigures(row: OverviewRow): boolean {
  return !row.total.isBlank || row.jobs?.isBlank === false || hasProblem(row);
}

function nameRow({ name }: OverviewRow): string {
  return name || '(no namespace)';
}

/** Keeps the rows with problems and then the costliest, in their original order. Also returns how many are left out. */
function selectRows<T extends OverviewRow>(rows: readonly T[], count: number): [T[], number] {
  const ranked = rows.toSorted(
    (left, right) =>
      Number(hasProblem(right)) - Number(hasProblem(left)) || right.total.cost.order - left.total.cost.order,
  );
  const kept = new Set(ranked.slice(0, count));
  return [rows.filter((row) => kept.has(row)), rows.length - kept.size];
}

function describeOmitted(count: number, noun: string): string {
  return count > 0 ? `--details lists ${plural(count, `more ${noun}`)}.` : '';
}

function describeBlank(rows: readonly OverviewRow[], noun: string, suffix = ''): string {
  const names = rows.filter((row) => !hasFigures(row)).map(nameRow);
  return names.length > 0
    ? `Nothing could be counted in ${plural(names.length, noun)}${suffix}: ${joinBriefly(names, MAX_NAMED_BLANK_ROWS)}.`
    : '';
}

function listCells({ total, jobs, quota, troubles, notCounted, notDeployed, revisions }: OverviewRow): string[] {
  const jobRequests = jobs ? [appendUnit(jobs.cpuRequest.text, ' CPU'), appendUnit(jobs.memoryRequest.text, '')] : [];
  return [
    ...[total.pods, total.cpuRequest, total.memoryRequest, total.cost].map(({ text }) => text),
    total.storage,
    jobs ? jobRequests.filter(Boolean).join(', ') || 'no requests' : '',
    [notDeployed, revisions, ...troubles, quota && `quota ${quota.text}`, notCounted].filter(Boolean).join('; '),
  ];
}

/** Returns an empty string for a text such as "none". */
function appendUnit(figure: string, unit: string): string {
  return /\d/.test(figure) ? figure + unit : '';
}

/** Builds a table with `figureCount` columns of figures. Empty columns after the figures are dropped. */
export function buildFigureTable(
  head: readonly string[],
  body: readonly string[][],
  figuresFrom: number,
  figureCount: number,
): Table {
  const figuresTo = figuresFrom + figureCount;
  const keptColumns = [...head.keys()].filter((column) => column < figuresTo || body.some((row) => row[column]));
  const rows = [head, ...body].map((row) => keptColumns.map((column) => row[column] ?? ''));
  return { ...buildTextTable(rows), figuresFrom, figuresTo, wraps: true };
}

/** Lists the reasons why pods do not run. The first reason of each environment comes before any second one. */
export function buildProblemList(
  sections: readonly Section[],
  nameOfFile: (path: string) => string,
  showsAll: boolean,
): Block[] {
  const items = sections
    .flatMap((section) => listReasons(section).map((problem, rank) => ({ ...problem, rank, section })))
    .sort((left, right) => left.rank - right.rank)
    .map(({ name, text, location, section }) => {
      const where = sections.length > 1 ? ` (in ${section.entry.target.title})` : '';
      const place = location ? `${nameOfFile(location.file)}:${location.range.start.line + 1}: ` : '';
      return words(place + name + text + where);
    });
  const shown = showsAll ? items : items.slice(0, MAX_PROBLEMS);
  const omitted = describeOmitted(items.length - shown.length, 'problem');
  return items.length > 0 ? [[strong('Problems:')], { list: omitted ? [...shown, [omitted]] : shown }] : [];
}
