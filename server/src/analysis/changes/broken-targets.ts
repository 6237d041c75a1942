// A target that rendered before a change, and fails after it, is an error of that change.
import { groupBy } from '../../base/collections';
import { renderFailed } from '../../rules/engine-rules';
import type { FindingChange } from '../change-model';
import { levelOf } from '../diagnostics/diagnose';
import { clipped, inTargets } from '../diagnostics/wording';
import { uncountedIn } from '../rendering/not-counted';
import { wasCounted } from './blind-spots';
import type { GapVersion } from './gap-inputs';
import type { Sides } from './moves';

/**
 * Reports each target that rendered before the change and fails after it. `added` lists the gaps that exist only after
 * the change. Targets that fail with the same message at the same location share a finding.
 */
export function findBrokenTargets({ before, after }: Sides, added: readonly GapVersion[]): FindingChange[] {
  const failed = added.filter(({ gap }) => gap.cause === 'failed');
  // A build whose remote base is not fetched may fail although nothing is wrong with it.
  const unfetched = new Set(uncountedIn(after).flatMap(({ gap, renderable }) => (gap.remote && renderable) ?? []));
  const broken = failed.filter(
    ({ uncounted }) =>
      uncounted && !(uncounted.renderable && unfetched.has(uncounted.renderable)) && wasCounted(before, uncounted),
  );
  const groups = groupBy(broken, ({ gap: { location, reason } }) => JSON.stringify([location, reason]));
  return [...groups.values()].flatMap((group): FindingChange[] => {
    const { location, kind = '', name = '', reason } = group[0].gap;
    const severity = levelOf(after.workspace, location.file, renderFailed);
    if (severity === 'off') return [];
    const lines = after.workspace.files.get(location.file)?.source.lines;
    const span = { start: lines?.offsetAt(location.range.start) ?? 0, end: lines?.offsetAt(location.range.end) ?? 0 };
    const environments = group.flatMap(({ gap, uncounted }) => (uncounted?.deployment && gap.environment) ?? []);
    const message = clipped(`${kind} ${name} no longer renders: ${reason}.`) + inTargets(environments);
    const diagnostic = { ...location, span, rule: renderFailed, severity, message, related: [], rendered: false };
    return [{ status: 'new', diagnostic }];
  });
}
