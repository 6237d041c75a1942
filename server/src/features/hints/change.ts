// How some workloads differ from the last commit, in the few characters of a hint.
import type { Analysis } from '../../analysis/analysis';
import { groupBy } from '../../base/collections';
import type { Subject } from '../../capacity/predictions';
import { summarizeGrowth } from '../changes/presentation';
import { inEnvironments, targetsOf } from '../outcomes';
import type { FieldHint } from './field-hint';

const MOST_IN_TOOLTIP = 10;

/** "Burstable · +8 CPU, +38Gi in prod". The change is the news, so the rest gives way to it. */
export function withChange(analysis: Analysis, baseline: Analysis, hint: FieldHint): FieldHint {
  const { subjects = [], briefWordings = [] } = hint;
  const changes = [...groupBy(subjects, ({ targetObject }) => targetObject.binding.target.id).values()].flatMap(
    (own) => {
      const growth = analysis.growthSince(baseline, own);
      const parts = growth?.isNew ? ['new'] : growth ? summarizeGrowth(growth) : [];
      const weight = ['memory', 'cpu'].map((resource) => Math.abs(Number(growth?.requests.get(resource) ?? 0n)));
      return parts.length > 0 ? [{ subjects: own, parts, weight }] : [];
    },
  );
  const alike = [...groupBy(changes, ({ parts }) => parts.join()).values()]
    .map((own) => ({ ...own[0], where: inEnvironments(targetsOf(own.flatMap((one): Subject[] => one.subjects))) }))
    .sort(
      (left, right) => (right.weight[0] ?? 0) - (left.weight[0] ?? 0) || (right.weight[1] ?? 0) - (left.weight[1] ?? 0),
    );
  const [largest] = alike;
  if (!largest) return hint;
  const { parts, where } = largest;
  const others = changes.filter((one) => one.parts.join() !== parts.join()).length;
  const rest = others > 0 ? `, ${others} more` : '';
  const texts = [parts.join(', ') + where + rest, (parts.at(-1) ?? '') + where + rest, parts.join(', ') + rest];
  const lines = alike.slice(0, MOST_IN_TOOLTIP).map((one) => one.parts.join(', ') + one.where);
  return {
    ...hint,
    wordings: texts.flatMap((text) => [...briefWordings.map((wording) => `${wording} · ${text}`), text]),
    tooltip: `Since the last commit: ${lines.join('; ')}.`,
  };
}
