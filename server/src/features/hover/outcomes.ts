// Picks the hover that suits some outcomes: one workload, one container, or a row for each where they differ.
import type { Analysis } from '../../analysis/analysis';
import { flatMapTask, type Task } from '../../base/task';
import { BLOCK_KEY } from '../../manifest/readers/fragments';
import { sizeKindOf } from '../../render/markers';
import { computeCost } from '../cost';
import { entriesUnder, type Cursor } from '../cursor';
import type { Focus } from '../focus';
import { emphasis, line, strong, toPlainText, type Block } from '../markup';
import { containerOf, inEnvironments, isOneInEach, subjectsOf, targetsOf } from '../outcomes';
import { listQuotaShares } from '../quota-share';
import type { Cells } from './cells';
import { describeComparison } from './comparison';
import { consequenceOf, type Judged } from './consequence';
import { describeContainer } from './container';
import type { Described } from './described';
import { describeDetails } from './details';
import { describeOverrider } from './overrides';
import { describeWorkload } from './workload';

export function* describeOutcomes(
  analysis: Analysis,
  path: string,
  { outcomes, isFed, isOverridden }: Pick<Focus, 'outcomes' | 'isFed' | 'isOverridden'>,
): Task<Described> {
  const known = outcomes.filter((one) => one.subject.prediction.admission && (!one.container || containerOf(one)));
  const prices = analysis.pricesAt(path);
  const judged = yield* flatMapTask(known, function* (outcome): Task<Judged[]> {
    const shares = yield* listQuotaShares(analysis, outcome.subject);
    const { text, isTrouble } = consequenceOf(analysis, outcome.subject, shares);
    const overrider = isOverridden ? describeOverrider(analysis, outcome.subject) : [];
    const billed = prices.written.length > 0 ? analysis.sumOf(outcome.subject).billed : undefined;
    const cost = billed && billed.most.size > 0 ? computeCost(billed, prices) : undefined;
    return [{ ...outcome, shares, cost, consequence: { text: [...overrider, ...text], isTrouble } }];
  });
  const cells: Cells = { analysis, path };
  const subjects = subjectsOf(judged);
  // One table may stand for several releases in an environment, which a hint adds up.
  const times = isOneInEach(subjects) ? '' : `, ${subjects.length} times in all`;
  const where = inEnvironments(targetsOf(subjects)) + times;
  const describeOne = (one: Judged): readonly Block[] =>
    one.container !== undefined && !isFed
      ? describeContainer(cells, one, where)
      : describeWorkload(cells, one, where, isFed);
  const [first, ...others] = judged;
  if (!first) return { blocks: [] };
  const own = describeOne(first);
  const ownText = toPlainText(own);
  const isAlike = others.every((one) => toPlainText(describeOne(one)) === ownText);
  const { blocks, details = [] } = isAlike ? { blocks: own } : describeComparison(cells, judged);
  const outdated = analysis.isOutdated(path) ? [[emphasis('Before your last edit, which is not rendered yet.')]] : [];
  return {
    blocks: [...outdated, ...blocks],
    details: [...details, ...describeDetails(analysis, judged)],
  };
}

/** Why a size in a values file or a patch shows no result. */
export function describeWithoutOutcome(analysis: Analysis, cursor: Cursor): Block[] {
  const entries = entriesUnder(cursor);
  const entry = entries.at(-1);
  const { path } = cursor.source;
  const keys = entries.map(({ key }) => key);
  const kind = entry && sizeKindOf(entry.value, keys);
  const isSize =
    kind === 'count' || (kind === 'block' && BLOCK_KEY.test(String(entry?.key)) && entry?.value.kind === 'map');
  if (!isSize) return [];
  const gap = analysis.notCounted([path]).find(({ cause }) => cause !== 'unknown-kind');
  return gap ? [line`${strong('Not counted')}: ${gap.reason}.`] : [];
}
