// Chooses the hover for some outcomes: that of a workload, that of a container, or a comparison if they differ.
import type { Analysis } from '../../analysis/analysis';
import { flatMapTask, type Task } from '../../base/task';
import { BLOCK_KEY } from '../../manifest/readers/fragments';
import { sizeKindOf } from '../../render/markers';
import { computeCost } from '../cost';
import { listEntriesAtCursor, type Cursor } from '../cursor';
import type { Focus } from '../focus';
import { emphasis, line, strong, toPlainText, type Block } from '../markup';
import {
  describeEnvironments,
  findContainer,
  isOnePerEnvironment,
  listDistinctSubjects,
  listTargets,
} from '../outcomes';
import { listQuotaShares } from '../quota-share';
import type { CellContext } from './cells';
import { describeComparison } from './comparison';
import { describeConsequence, type AssessedOutcome } from './consequence';
import { describeContainer } from './container';
import type { HoverContent } from './described';
import { describeDetails } from './details';
import { describeOverrider } from './overrides';
import { describeWorkload } from './workload';

export function* describeOutcomes(
  analysis: Analysis,
  path: string,
  { outcomes, isIndirect, isOverridden }: Pick<Focus, 'outcomes' | 'isIndirect' | 'isOverridden'>,
): Task<HoverContent> {
  const admitted = outcomes.filter(
    (outcome) => outcome.subject.prediction.admission && (!outcome.container || findContainer(outcome)),
  );
  const prices = analysis.pricesAt(path);
  const assessed = yield* flatMapTask(admitted, function* (outcome): Task<AssessedOutcome[]> {
    const shares = yield* listQuotaShares(analysis, outcome.subject);
    const { text, isTrouble } = describeConsequence(analysis, outcome.subject, shares);
    const overrider = isOverridden ? describeOverrider(analysis, outcome.subject) : [];
    const billed = prices.written.length > 0 ? analysis.sumOf(outcome.subject).billed : undefined;
    const cost = billed && billed.most.size > 0 ? computeCost(billed, prices) : undefined;
    return [{ ...outcome, shares, cost, consequence: { text: [...overrider, ...text], isTrouble } }];
  });
  const context: CellContext = { analysis, path };
  const subjects = listDistinctSubjects(assessed);
  // One table may represent several releases in an environment. Their number is stated, because the hint adds them up.
  const times = isOnePerEnvironment(subjects) ? '' : `, ${subjects.length} times in all`;
  const where = describeEnvironments(listTargets(subjects)) + times;
  const describeOutcome = (outcome: AssessedOutcome): readonly Block[] =>
    outcome.container !== undefined && !isIndirect
      ? describeContainer(context, outcome, where)
      : describeWorkload(context, outcome, where, isIndirect);
  const [first, ...others] = assessed;
  if (!first) return { blocks: [] };
  const firstBlocks = describeOutcome(first);
  const firstText = toPlainText(firstBlocks);
  const areAllSame = others.every((outcome) => toPlainText(describeOutcome(outcome)) === firstText);
  const { blocks, details = [] } = areAllSame ? { blocks: firstBlocks } : describeComparison(context, assessed);
  const outdated = analysis.isOutdated(path) ? [[emphasis('Before your last edit, which is not rendered yet.')]] : [];
  return {
    blocks: [...outdated, ...blocks],
    details: [...details, ...describeDetails(analysis, assessed)],
  };
}

/** Explains why a size in a values file or a patch reaches no workload, if a gap is the reason. */
export function describeWithoutOutcome(analysis: Analysis, cursor: Cursor): Block[] {
  const entries = listEntriesAtCursor(cursor);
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
