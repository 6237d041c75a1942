// Chooses the hover for some outcomes: that of a workload, that of a container, or a comparison if they differ.
import type { Analysis } from '../../analysis/analysis';
import { groupBy } from '../../base/collections';
import { getBaseName } from '../../base/paths';
import { flatMapTask, type Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import type { Value } from '../../manifest/manifest';
import { BLOCK_KEY } from '../../manifest/readers/fragments';
import { getSizeKind } from '../../render/markers';
import { computeCost } from '../cost';
import { listEntriesAtCursor, type Cursor } from '../cursor';
import type { Focus } from '../focus';
import { emphasis, joinLines, line, link, strong, toPlainText, type Block, type Line } from '../markup';
import { createLabeller, describeWhere, findContainer, isOnePerEnvironment, listDistinctSubjects } from '../outcomes';
import { listQuotaShares } from '../quota-share';
import { describeComparison } from './comparison';
import { describeConsequence, type AssessedOutcome } from './consequence';
import { describeDetails } from './details';
import { buildAmountCell, type CellContext, type HoverContent } from './layout';
import { describeContainer, describeWorkload } from './workload';

type FocusedOutcomes = Pick<Focus, 'outcomes' | 'isIndirect' | 'isOverridden' | 'isPending'>;

export function* describeOutcomes(analysis: Analysis, path: string, focus: FocusedOutcomes): Task<HoverContent> {
  const { outcomes, isIndirect, isOverridden } = focus;
  const admitted = outcomes.filter((item) =>
    item.container ? findContainer(item) : item.subject.prediction.admission,
  );
  const prices = analysis.getPrices(path);
  const assessed = yield* flatMapTask(admitted, function* (outcome): Task<AssessedOutcome[]> {
    const shares = yield* listQuotaShares(analysis, outcome.subject);
    const { text, isTrouble } = describeConsequence(analysis, outcome.subject, shares);
    const overrider = isOverridden ? describeOverrider(analysis, outcome.subject) : [];
    const billed = prices.written.length > 0 ? analysis.sumResources(outcome.subject).billed : undefined;
    const cost = billed && billed.most.size > 0 ? computeCost(billed, prices) : undefined;
    return [{ ...outcome, shares, cost, consequence: { text: [...overrider, ...text], isTrouble } }];
  });
  const context: CellContext = { analysis, path };
  const subjects = listDistinctSubjects(assessed);
  // One table may represent several releases in an environment. Their number is stated, because the hint adds them up.
  const times = isOnePerEnvironment(subjects) ? '' : `, deployed ${subjects.length} times`;
  const where = describeWhere(subjects) + times;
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
  const outdated = analysis.isOutdated(path)
    ? [[emphasis('These figures do not include your last edit, which is not rendered yet.')]]
    : [];
  const pending = focus.isPending ? [[emphasis('Incomplete: some releases are not rendered yet.')]] : [];
  return { blocks: [...outdated, ...pending, ...blocks], details: details.concat(describeDetails(analysis, assessed)) };
}

/** Explains why a size in a values file or a patch reaches no workload, if a gap is the reason. */
export function describeWithoutOutcome(analysis: Analysis, cursor: Cursor): Block[] {
  const entries = listEntriesAtCursor(cursor);
  const entry = entries.at(-1);
  const { path } = cursor.source;
  const keys = entries.map(({ key }) => key);
  const kind = entry && getSizeKind(entry.value, keys);
  const isSize =
    kind === 'count' || (kind === 'block' && BLOCK_KEY.test(String(entry?.key)) && entry?.value.kind === 'map');
  if (!isSize) return [];
  const gap = analysis.listNotCounted([path]).find(({ cause }) => cause !== 'unknown-kind');
  return gap ? [line`${strong('Not counted')}: ${gap.reason}.`] : [];
}

const MAX_OVERRIDES_LISTED = 4;

/** Lists the environments in which a request or a limit ends up with a different value. */
export function describeOverrides(context: CellContext, { quantity, outcomes }: Focus, { amount }: Value): Block[] {
  if (!quantity || context.analysis.isOutdated(context.path)) return [];
  const getLabel = createLabeller(outcomes);
  const changed = outcomes.flatMap((outcome) => {
    const container = findContainer(outcome);
    const final = container?.resources[quantity.side].get(quantity.resource);
    const isSame = final !== undefined && final.quantity?.nanos === amount.quantity?.nanos;
    if (!container || isSame) return [];
    return { label: getLabel(outcome), cell: final ? buildAmountCell(context, quantity, final) : ['removed'] };
  });
  const finals = [...groupBy(changed, ({ cell }) => toPlainText([cell])).values()].map(
    ([{ cell, label }, ...others]) => line`${cell} in ${label}${others.length > 0 ? ` +${others.length}` : ''}`,
  );
  const rest = finals.length > MAX_OVERRIDES_LISTED ? `, and ${finals.length - MAX_OVERRIDES_LISTED} more` : '';
  const lead = amount.quantity ? 'Overridden' : 'Rendered as';
  return finals.length > 0 ? [line`${lead}: ${joinLines(finals.slice(0, MAX_OVERRIDES_LISTED), ', ')}${rest}.`] : [];
}

/** Names the file or the autoscaler that overrides the hovered replica count. */
function describeOverrider(analysis: Analysis, { prediction: { count, podSet } }: Subject): Line {
  const setter = count && analysis.locateSetter(count.origin);
  const name = count === podSet?.count ? getBaseName(setter?.file ?? 'another file') : 'an autoscaler';
  return line`${strong('Overridden')} by ${link(name, setter)}. `;
}
