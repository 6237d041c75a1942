// Why a command has left some findings as they are.
import { flatMapTask, type Task } from '../../base/task';
import { titleOf } from '../../kubernetes/objects/objects';
import type { AnalysisContext } from '../context';
import type { FixableDiagnostic } from '../diagnostics/diagnose';
import type { LocatedFinding } from '../diagnostics/located-findings';
import type { Obstacle } from '../results';
import { proposedFixes } from './proposals';
import { trialOf } from './validate';

/** Each takes a trial to explain, and nobody reads more. */
const MOST_EXPLAINED = 20;

/** `withoutFix` is the reason where a rule proposes none. */
export function obstaclesTo(
  context: AnalysisContext,
  diagnostics: readonly FixableDiagnostic[],
  withoutFix: string,
  editable?: readonly string[],
): Task<Obstacle[]> {
  function* whyUnfixed({ sharers }: FixableDiagnostic, found: LocatedFinding): Task<string> {
    if (!found.location.exact) return 'its resources cannot be traced to a line';
    const fix = (yield* proposedFixes(context, found, sharers)).find(({ edits }) => edits.length > 0);
    if (!fix) return withoutFix;
    const candidate = { fix, clears: found, home: found.location.origin };
    const verdict = yield* trialOf(context, candidate, editable && new Set(editable));
    return 'obstacle' in verdict ? verdict.obstacle : 'it takes another run of this command';
  }
  return flatMapTask(diagnostics.entries(), function* ([index, diagnostic]) {
    const { file, range, fixSource } = diagnostic;
    if (!fixSource) return [];
    const reason = index < MOST_EXPLAINED ? yield* whyUnfixed(diagnostic, fixSource) : 'it has no fix either';
    return [{ location: { file, range }, about: nameOf(fixSource), reason }];
  });
}

export function nameOf({ subject }: LocatedFinding): string {
  return subject ? titleOf(subject.prediction.object) : 'a workload';
}
