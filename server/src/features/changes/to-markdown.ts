// A change as a comment on a pull request: the sentence, a row for each namespace, why the gate fails, and all else folded.
import type { ChangeModel, NamespaceChange } from '../../analysis/change-model';
import { plural } from '../../kubernetes/units';
import { percentOf } from '../figures';
import { strong, toMarkdown, words, type Block, type Line } from '../markup';
import { costOfGrowth, signed, signedCost } from './growth';
import { allFindings, allNotCompared, headlineOf, isNewError, isOver, namespacesByImportance } from './headline';
import { describeNotCompared } from './not-compared-lines';
import type { Presentation } from './presentation';
import { closingNotesOf, describeFinding, describeLineUse, sectionsOf, titleOfPlace } from './to-blocks';

/** GitHub refuses a comment above 65,536 characters. This is in bytes, of which there are never fewer. */
const MOST_BYTES = 65_000;
const MOST_ROWS = 10;
const MOST_ERRORS = 5;
const MOST_ITEMS = 25;

/** By this a later run finds its comment. `project` is the folder, where a repository holds several. */
export function markerOf(project: string): string {
  return `<!-- kube-headroom diff${project === '.' ? '' : ` ${encodeURIComponent(project).replaceAll('-', '%2D')}`} -->`;
}

export function toComment(model: ChangeModel, own: Presentation, project: string): string {
  const presentation = { ...own, mostItems: MOST_ITEMS };
  const namespaces = namespacesByImportance(model);
  const errors = allFindings(model).filter(isNewError);
  const blocking = allNotCompared(model).filter(({ isBlocking }) => isBlocking);
  const reasonsToFail =
    errors.length > 0
      ? errors.map((one) => describeFinding(one, presentation))
      : describeNotCompared(blocking, presentation, true);
  const more = reasonsToFail.length > MOST_ERRORS ? [[`${reasonsToFail.length - MOST_ERRORS} more.`]] : [];
  const start = toMarkdown([
    words(headlineOf(model).text),
    ...(namespaces.length > 0 ? overviewOf(namespaces) : []),
    { list: [...reasonsToFail.slice(0, MOST_ERRORS), ...more] },
  ]);
  const notes = toMarkdown(closingNotesOf(model, presentation));
  const sections = sectionsOf(model, presentation).map((blocks) => toMarkdown(blocks, { headingLevel: 4 }));
  const commentWith = (shown: readonly string[]): string => {
    const left = sections.length - shown.length;
    const rest =
      left > 0 ? [`${plural(left, 'more section')} would not fit here. Run kube-headroom diff for all.`] : [];
    const details =
      sections.length > 0 ? ['<details>\n<summary>Details</summary>', ...shown, ...rest, '</details>'] : [];
    return `${[markerOf(project), start, ...details, notes].join('\n\n')}\n`;
  };
  let room = MOST_BYTES - bytesOf(commentWith([]));
  return commentWith(sections.filter((section) => (room -= bytesOf(section) + 2) >= 0));
}

function bytesOf(text: string): number {
  return new TextEncoder().encode(text).length;
}

function overviewOf(namespaces: readonly NamespaceChange[]): Block[] {
  const shown = namespaces.slice(0, MOST_ROWS);
  const rows = [
    ['', 'CPU request', 'Memory request', 'Cost a month', 'Fullest quota line', 'Findings'].map((text) => [text]),
    ...shown.map(rowOf),
  ];
  const isUsed = (column: number): boolean => rows.slice(1).some((row) => row[column]?.some(Boolean));
  const table = rows.map((row) => row.filter((_, column) => isUsed(column)));
  if (table[0]?.length === 1) return [];
  const rest =
    namespaces.length > shown.length ? [[`And ${plural(namespaces.length - shown.length, 'more namespace')}.`]] : [];
  return [{ table, figuresFrom: 1, figuresTo: 1 + [1, 2, 3].filter(isUsed).length }, ...rest];
}

function rowOf(change: NamespaceChange): Line[] {
  const { growth, target, quotaLines, findings } = change;
  const amountOf = (resource: string): Line => {
    const [inAll, onEach] = [growth.requests.get(resource), growth.onEachNode.get(resource)];
    return [
      [inAll && signed(resource, inAll), onEach && `${signed(resource, onEach)} a node`].filter(Boolean).join(', '),
    ];
  };
  const cost = costOfGrowth(growth, target.prices);
  const [fullest] = quotaLines
    .flatMap(({ key, after }) =>
      after?.allowed === undefined ? [] : [{ key, after, percent: percentOf(after.used.nanos, after.allowed) }],
    )
    .sort((left, right) => right.percent - left.percent || 0);
  const quota = fullest ? `${fullest.key} ${describeLineUse(fullest.key, fullest.after)}` : '';
  const counts = (['new', 'worse', 'cured'] as const).flatMap((status) => {
    const { length } = findings.filter((one) => one.status === status);
    return length > 0 ? [`${length} ${status}`] : [];
  });
  return [
    [titleOfPlace(change)],
    amountOf('cpu'),
    amountOf('memory'),
    [cost ? signedCost(cost) : ''],
    [isOver(fullest?.after) ? strong(quota) : quota],
    [counts.join(', ')],
  ];
}
