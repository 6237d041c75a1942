// The details of a change, for the terminal, a pull request and the editor's page.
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
import { noteOnCost } from '../cost';
import { briefTotal, displayPercent, percentOf } from '../figures';
import { line, strong, words, type Block, type Line } from '../markup';
import { summaryOfNotCounted } from '../not-counted';
import { figuresOf } from '../report/cells';
import type { Figures } from '../report/view';
import { costOfGrowth, signed, signedCost } from './growth';
import { allNotCompared, isOver, namespacesByImportance } from './headline';
import { describeNotCompared } from './not-compared-lines';
import { linkTo, type Presentation } from './presentation';
import { describeWorkloadChange, titleOfChange } from './workload-line';

const STATUSES = { new: 'New', worse: 'Worse', cured: 'Cured' };

/** One for each namespace, and one for what is in none. */
export function sectionsOf(model: ChangeModel, presentation: Presentation): Block[][] {
  const elsewhere = listsOf(model, presentation, true);
  return [
    ...namespacesByImportance(model).map((one) => sectionOf(one, presentation)),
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
  const fetching =
    where === 'editor'
      ? 'Run Fetch Remote Charts and Bases'
      : `Run kube-headroom fetch${lacksEarlier ? ' --since REVISION' : ''}`;
  return [
    ...(lacksEarlier || lacksLater ? [`${fetching} to compare what is not fetched.`] : []),
    ...(summary ? [summary.replace('Not counted:', 'Not counted on either side:')] : []),
    ...(priced.length > 0 ? [noteOnCost(priced.map(({ target }) => target.prices))] : []),
    // The editor's page names the base at its top, where the user can choose another.
    ...(where === 'command' ? [`Compared with ${baseline}.`] : []),
  ].map(words);
}

export function titleOfPlace({ target, namespace }: NamespaceChange): string {
  return namespace === undefined ? target.title : `${target.title}, namespace ${namespace}`;
}

export function describeFinding({ status, diagnostic }: FindingChange, presentation: Presentation): Line {
  const { severity, message, rule } = diagnostic;
  const label = `${STATUSES[status]} ${severity === 'information' ? 'note' : severity}`;
  const place = linkTo(diagnostic, presentation, status !== 'cured');
  return line`${status === 'cured' ? label : strong(label)} at ${place}: ${words(message)} [${rule.id}]`;
}

export function describeLineUse(key: string, use: QuotaLineUse | undefined): string {
  if (!use) return 'no limit';
  const { used, allowed, isComplete } = use;
  const amount = briefTotal(resourceOfKey(key), { ...used, exact: used.exact && isComplete });
  if (allowed === undefined) return amount;
  const notes = [
    ...(allowed > 0n && amount !== 'unknown' ? [displayPercent(percentOf(used.nanos, allowed))] : []),
    ...(isOver(use) ? ['over'] : []),
  ];
  return `${amount} of ${amountOfKey(key, allowed, used.nanos)}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}`;
}

function sectionOf(change: NamespaceChange, presentation: Presentation): Block[] {
  const { target, workloads, quotaLines } = change;
  const rows = [
    ...(workloads.length > 0 ? totalRows(change) : []),
    ...limited(quotaLines.filter((one) => !isSameUse(one)).map(quotaRow), presentation),
  ];
  const items = workloads.map((one) => {
    const { location, setAt, after } = one;
    const place = setAt && setAt.file !== location?.file ? setAt : location;
    const where = place ? line` at ${linkTo(place, presentation, after !== undefined)}` : [];
    return line`${strong(titleOfChange(one))}${where}: ${words(describeWorkloadChange(one, target.prices))}`;
  });
  return [
    { heading: titleOfPlace(change) },
    ...(rows.length > 0
      ? [{ table: [['', 'Before', 'After', 'Change'].map((text) => [text]), ...rows], figuresFrom: 1 }]
      : []),
    ...listOf(items, presentation),
    ...listsOf(change, presentation, false),
  ];
}

function totalRows({ target, before, after, growth, isComplete }: NamespaceChange): Line[][] {
  const [earlier, later] = [figuresOf(before, target, isComplete), figuresOf(after, target, isComplete)];
  const amount = (side: 'requests' | 'limits', resource: string): string => {
    const nanos = growth[side].get(resource);
    return nanos === undefined ? '' : signed(resource, nanos);
  };
  const ifCapped = (resource: string): string =>
    before.limits.has(resource) && after.limits.has(resource) ? amount('limits', resource) : '';
  const cost = costOfGrowth(growth, target.prices);
  const rows: [string, keyof Figures, string][] = [
    ['Pods', 'pods', growth.pods === 0 ? '' : `${growth.pods > 0 ? '+' : ''}${growth.pods}`],
    ['CPU request', 'cpuRequest', amount('requests', 'cpu')],
    ['CPU limit', 'cpuLimit', ifCapped('cpu')],
    ['Memory request', 'memoryRequest', amount('requests', 'memory')],
    ['Memory limit', 'memoryLimit', ifCapped('memory')],
    ['Cost a month', 'cost', cost ? signedCost(cost) : ''],
  ];
  return rows
    .filter(
      ([, column, difference]) =>
        !column.endsWith('Limit') || difference !== '' || earlier[column].text !== later[column].text,
    )
    .map(([label, column, difference]) => [[label], [earlier[column].text], [later[column].text], [difference]]);
}

function quotaRow({ quota = '', key, location, before, after }: QuotaLineChange): Line[] {
  const difference =
    before?.isComplete && after?.isComplete && before.used.exact && after.used.exact
      ? after.used.nanos - before.used.nanos
      : 0n;
  const later = describeLineUse(key, after);
  return [
    [{ text: `Quota ${quota}: ${key}`, to: after && location }],
    [describeLineUse(key, before)],
    [isOver(after) ? strong(later) : later],
    [difference === 0n ? '' : signed(resourceOfKey(key), difference)],
  ];
}

function listsOf(
  { findings, notCompared }: Pick<NamespaceChange, 'findings' | 'notCompared'>,
  presentation: Presentation,
  namesEnvironment: boolean,
): Block[] {
  const rankOf = ({ status, diagnostic }: FindingChange): number =>
    SEVERITIES.indexOf(diagnostic.severity) + (status === 'cured' ? SEVERITIES.length : 0);
  return [
    ...listOf(
      findings.toSorted((left, right) => rankOf(left) - rankOf(right)).map((one) => describeFinding(one, presentation)),
      presentation,
    ),
    ...listOf(describeNotCompared(notCompared, presentation, namesEnvironment), presentation),
  ];
}

function listOf(items: readonly Line[], presentation: Presentation): Block[] {
  const shown = limited(items, presentation);
  const rest = items.length > shown.length ? [[`${items.length - shown.length} more.`]] : [];
  return items.length > 0 ? [{ list: [...shown, ...rest] }] : [];
}

function limited<T>(items: readonly T[], { mostItems }: Presentation): T[] {
  return items.slice(0, mostItems);
}
