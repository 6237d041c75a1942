// Turns the problems that the API server's validation finds into findings.
import type { Subject } from '../capacity/predictions';
import type { Problem, ProblemCode } from '../kubernetes/validation/problem';
import { renameTo, toFix, type Fix } from './fix';
import type { Finding } from './rule';
import { qualifyPodCount, withAssumption } from './uncertainty';

export function toFinding(problem: Problem): Finding {
  const { origin, onKey, message, against, gap, remedies = [] } = problem;
  const related = against ? [{ origin: against.origin, message: `The value ${against.text} is set here.` }] : [];
  return {
    key: getProblemKey(problem),
    origin,
    onKey,
    message,
    related,
    causes: related,
    excess: gap === undefined ? undefined : { gap },
    fixes: () => remedies.map(toFix),
  };
}

/** Returns a finding on a misspelt key, with a fix that renames the key to `meant`. */
export function suggestRename(problem: Problem, message: string, meant: string, safe: boolean): Finding {
  const { origin } = problem;
  const fixes = (): Fix[] => [renameTo(origin, meant, safe)];
  return { key: getProblemKey(problem), origin, onKey: true, message: `${message} Did you mean ${meant}?`, fixes };
}

export function getProblemKey({ code, resource = '', onKey, against }: Problem): string {
  return `${code} ${resource} ${onKey ? 'key' : against ? 'comparison' : 'value'}`;
}

/** Returns a check that reports the validation problems with one code. */
export function reportValidationErrors(code: ProblemCode, describe = toFinding): (subject: Subject) => Finding[] {
  return (subject) => {
    const { problems, podProblems } = subject.prediction;
    if (problems.length + podProblems.length === 0) return [];
    const isOfKind = (problem: Problem): boolean => problem.code === code;
    return [
      ...problems.filter(isOfKind).map(describe),
      ...podProblems.filter(isOfKind).map((problem) => withAssumption(describe(problem), qualifyPodCount(subject))),
    ];
  };
}
