// Prints a change as a pull request comment: a summary and the reasons for failing, above the collapsed details.
import { CHANGE_STATUSES, type ChangeModel, type NamespaceChange } from '../../analysis/change-model';
import { plural } from '../../kubernetes/formatting';
import { computePercent } from '../figures';
import { buildList, strong, toMarkdown, words, type Block, type Line } from '../markup';
import {
  buildHeadline,
  isNewError,
  isOver,
  listAllFindings,
  listAllNotCompared,
  listNamespacesByImportance,
} from './headline';
import { describeNotCompared } from './not-compared-lines';
import { computeCostChange, formatCostChange, formatSigned, type Presentation } from './presentation';
import {
  buildChangeSections,
  buildClosingNotes,
  describeFinding,
  describeLineUse,
  formatNamespaceTitle,
} from './to-blocks';

/** GitHub rejects a comment above 65,536 characters, and a text never has fewer bytes than characters. */
const MAX_BYTES = 65_000;
const MAX_ROWS = 10;
const MAX_ERRORS = 5;
const MAX_ITEMS = 25;

/** Returns the hidden text by which a later run finds its comment. `project` tells apart folders of one repository. */
function buildCommentMarker(project: string): string {
  return `<!-- kube-headroom diff${project === '.' ? '' : ` ${encodeURIComponent(project).replaceAll('-', '%2D')}`} -->`;
}

export function toComment(model: ChangeModel, options: Presentation, project: string): string {
  const presentation = { ...options, maxItems: MAX_ITEMS };
  const namespaces = listNamespacesByImportance(model);
  const errors = listAllFindings(model).filter(isNewError);
  const blocking = listAllNotCompared(model).filter(({ isBlocking }) => isBlocking);
  const reasonsToFail =
    errors.length > 0
      ? errors.map((finding) => describeFinding(finding, presentation))
      : describeNotCompared(blocking, presentation);
  const summary = toMarkdown([
    words(buildHeadline(model).text),
    ...(namespaces.length > 0 ? buildOverviewTable(namespaces) : []),
    ...buildList(reasonsToFail, MAX_ERRORS),
  ]);
  const notes = toMarkdown(buildClosingNotes(model, presentation));
  const sections = buildChangeSections(model, presentation).map((blocks) => toMarkdown(blocks, { headingLevel: 4 }));
  const assemble = (shown: readonly string[]): string => {
    const omittedCount = sections.length - shown.length;
    const omittedNote =
      omittedCount > 0
        ? [
            `${plural(omittedCount, 'more section')} did not fit here. Run kube-headroom diff to see the full comparison.`,
          ]
        : [];
    const details =
      sections.length > 0 ? ['<details>\n<summary>Details</summary>', ...shown, ...omittedNote, '</details>'] : [];
    return `${[buildCommentMarker(project), summary, ...details, notes].join('\n\n')}\n`;
  };
  // Keep the sections up to the first that does not fit. Each takes two more bytes for its separator.
  let bytesLeft = MAX_BYTES - countBytes(assemble([]));
  return assemble(sections.filter((section) => (bytesLeft -= countBytes(section) + 2) >= 0));
}

function countBytes(text: string): number {
  return new TextEncoder().encode(text).length;
}

function buildOverviewTable(namespaces: readonly NamespaceChange[]): Block[] {
  const shown = namespaces.slice(0, MAX_ROWS);
  const rows = [
    ['', 'CPU request', 'Memory request', 'Cost per month', 'Highest quota usage', 'Findings'].map((text) => [text]),
    ...shown.map(buildOverviewRow),
  ];
  const isColumnUsed = (column: number): boolean => rows.slice(1).some((row) => row[column]?.some(Boolean));
  const table = rows.map((row) => row.filter((_, column) => isColumnUsed(column)));
  if (table[0]?.length === 1) return [];
  const omittedNote =
    namespaces.length > shown.length ? [[`And ${plural(namespaces.length - shown.length, 'more namespace')}.`]] : [];
  // Columns 1 to 3 hold the figures, unless they were dropped for being empty.
  return [{ table, figuresFrom: 1, figuresTo: 1 + [1, 2, 3].filter(isColumnUsed).length }, ...omittedNote];
}

function buildOverviewRow(change: NamespaceChange): Line[] {
  const { growth, target, quotaLines, findings } = change;
  const formatRequestChange = (resource: string): Line => {
    const [total, perNode] = [growth.requests.get(resource), growth.onEachNode.get(resource)];
    const amounts = [total && formatSigned(resource, total), perNode && `${formatSigned(resource, perNode)} per node`];
    return [amounts.filter(Boolean).join(', ')];
  };
  const cost = computeCostChange(growth, target.prices);
  const [fullest] = quotaLines
    .flatMap(({ key, after }) =>
      after?.allowed === undefined ? [] : [{ key, after, percent: computePercent(after.used.nanos, after.allowed) }],
    )
    .sort((left, right) => right.percent - left.percent || 0);
  const quota = fullest ? `${fullest.key} ${describeLineUse(fullest.key, fullest.after)}` : '';
  const counts = CHANGE_STATUSES.flatMap((status) => {
    const findingCount = findings.filter((finding) => finding.status === status).length;
    return findingCount > 0 ? [`${findingCount} ${status}`] : [];
  });
  return [
    [formatNamespaceTitle(change)],
    formatRequestChange('cpu'),
    formatRequestChange('memory'),
    [cost ? formatCostChange(cost) : ''],
    [isOver(fullest?.after) ? strong(quota) : quota],
    [counts.join(', ')],
  ];
}
