// Says what is in sight of the releases whose charts are not fetched: the requests that their values set.
import { groupBy, uniqueBy } from '../../base/collections';
import { joinWords, plural } from '../../kubernetes/formatting';
import { COMPUTE } from '../../kubernetes/objects/resource-names';
import { addTotals, formatAmounts, formatTotal } from '../figures';
import { buildTextTable, strong, words, type Block } from '../markup';
import type { Section } from './sections';
import type { FitVerdict } from './view';

type Gaps = Section['notCounted'];

const TABLE_NOTE =
  'These sums count each resources block once, because replica counts and chart defaults are not known until the charts are fetched.';

/** Replaces the verdict if no workload is counted because charts are not fetched. */
export function explainUnfetched(verdict: FitVerdict, sections: readonly Section[]): FitVerdict {
  const releases = sections.flatMap(listReleases);
  if (verdict.isTrouble || releases.length === 0 || sections.some(({ workloads }) => workloads.length > 0))
    return verdict;
  const [needs, their] = releases.length === 1 ? ['needs', 'Its'] : ['need', 'Their'];
  const state = `No pods are counted yet, because ${plural(releases.length, 'release')} ${needs} a remote chart.`;
  const blocks = countBlocks(releases);
  // Environments may be alternatives, and so have no total.
  const amounts = sections.filter(hasBlocks).length === 1 ? joinWords(formatRequests(releases)) : '';
  const inSight = `${their} values have ${plural(blocks, 'resources block')}${amounts && `, with requests of ${amounts}`}.`;
  const summary = blocks > 0 ? `${state} ${inSight}` : state;
  return { summary, answer: 'Fetch the charts to count their pods.', isTrouble: false };
}

/** Returns a remark such as "values of 3 unfetched releases request 2 CPU, 4Gi", or else the empty string. */
export function describeUnfetchedRequests(section: Section): string {
  const releases = listReleases(section);
  const amounts = formatRequests(releases).join(', ');
  return amounts && `values of ${plural(releases.length, 'unfetched release')} request ${amounts}`;
}

/** Whether all that is known of a section is that it has releases which are not fetched. */
export function isOnlyUnfetched(section: Section): boolean {
  return section.workloads.length + section.quotas.length === 0 && listReleases(section).length > 0;
}

/** Builds a table with a row for each namespace. There is none if the overview already shows all that is known. */
export function buildUnfetchedBlocks(sections: readonly Section[]): Block[] {
  if (!sections.some((section) => hasBlocks(section) || [section, ...section.namespaces].some(isOnlyUnfetched)))
    return [];
  const rows = sections.flatMap((section) => {
    const releases = listReleases(section);
    const byNamespace = [...groupBy(releases, ({ namespace = '-' }) => namespace)].sort(([left], [right]) =>
      left.localeCompare(right),
    );
    const groups = byNamespace.length > 1 ? [['(all)', releases] as const, ...byNamespace] : byNamespace;
    return groups.map(([namespace, group], index) => [
      index === 0 ? section.entry.target.title : '',
      namespace,
      ...listFigures(group),
    ]);
  });
  const head = ['Environment', 'Namespace', 'Releases', 'Resources blocks', 'CPU request', 'Memory request'];
  const table = { ...buildTextTable([head, ...rows]), figuresFrom: 2 };
  return [[strong('Requests in the values of releases whose charts are not fetched')], table, words(TABLE_NOTE)];
}

function listFigures(releases: Gaps): string[] {
  const requests = addTotals(releases.flatMap(({ written }) => written?.requests ?? []));
  const amounts = COMPUTE.map((resource) => {
    const total = requests.get(resource);
    return total ? formatTotal(resource, total) : 'not set';
  });
  return [String(releases.length), String(countBlocks(releases)), ...amounts];
}

/** A render that lacks several charts has a gap for each, and every one of them has all its blocks. */
function listReleases({ notCounted }: Section): Gaps {
  return uniqueBy(
    notCounted.filter(({ written }) => written),
    ({ written }) => written,
  );
}

function hasBlocks(section: Section): boolean {
  return countBlocks(listReleases(section)) > 0;
}

function countBlocks(releases: Gaps): number {
  return releases.reduce((sum, { written }) => sum + (written?.blocks ?? 0), 0);
}

function formatRequests(releases: Gaps): string[] {
  return formatAmounts(addTotals(releases.flatMap(({ written }) => written?.requests ?? [])));
}
