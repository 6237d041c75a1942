// How some workloads differ from the last commit, in the few characters of a hint.
import type { Analysis } from '../../analysis/analysis';
import { groupBy } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import { summarizeGrowth } from '../changes/presentation';
import { describeEnvironments, listTargets } from '../outcomes';
import type { FieldHint } from './field-hint';

const MAX_CHANGES_IN_TOOLTIP = 10;

/**
 * Adds the change since the last commit to a hint, as in "Burstable · +8 CPU, +38Gi in prod". When room is short, the
 * change is kept and the rest is dropped.
 */
export function addChangeToHint(analysis: Analysis, baseline: Analysis, hint: FieldHint): FieldHint {
  const { subjects = [], briefWordings = [] } = hint;
  const changes = [...groupBy(subjects, ({ targetObject }) => targetObject.binding.target.id).values()].flatMap(
    (inTarget) => {
      const growth = analysis.growthSince(baseline, inTarget);
      const parts = growth?.isNew ? ['new'] : growth ? summarizeGrowth(growth) : [];
      const weight = ['memory', 'cpu'].map((resource) => Math.abs(Number(growth?.requests.get(resource) ?? 0n)));
      return parts.length > 0 ? [{ subjects: inTarget, parts, weight }] : [];
    },
  );
  const distinct = [...groupBy(changes, ({ parts }) => parts.join()).values()]
    .map((group) => ({
      ...group[0],
      where: describeEnvironments(listTargets(group.flatMap((change): Subject[] => change.subjects))),
    }))
    .sort(
      (left, right) => (right.weight[0] ?? 0) - (left.weight[0] ?? 0) || (right.weight[1] ?? 0) - (left.weight[1] ?? 0),
    );
  const [largest] = distinct;
  if (!largest) return hint;
  const { parts, where } = largest;
  const otherCount = changes.filter((change) => change.parts.join() !== parts.join()).length;
  const rest = otherCount > 0 ? `, ${otherCount} more` : '';
  const texts = [parts.join(', ') + where + rest, (parts.at(-1) ?? '') + where + rest, parts.join(', ') + rest];
  const lines = distinct.slice(0, MAX_CHANGES_IN_TOOLTIP).map((change) => change.parts.join(', ') + change.where);
  return {
    ...hint,
    wordings: texts.flatMap((text) => [...briefWordings.map((wording) => `${wording} · ${text}`), text]),
    tooltip: `Since the last commit: ${lines.join('; ')}.`,
  };
}
