import type { Problem, ProblemCode } from '../kubernetes/validation/problem';
import { doubtAboutPods, withDoubt } from './doubts';
import { fixOf } from './fix';
import type { Finding, Subject } from './rule';

export function findingOf({ origin, onKey, message, against, remedies = [] }: Problem): Finding {
  const related = against ? [{ origin: against.origin, message: `Compared with ${against.text}, set here.` }] : [];
  return { origin, onKey, message, related, fixes: () => remedies.map(fixOf) };
}

/** A check that reports the API server's validation problems of one kind. */
export function problemsOfKind(code: ProblemCode, describe = findingOf): (subject: Subject) => Finding[] {
  return (subject) => {
    const { problems, podProblems } = subject.prediction;
    if (problems.length + podProblems.length === 0) return [];
    const isOfKind = (problem: Problem): boolean => problem.code === code;
    return [
      ...problems.filter(isOfKind).map(describe),
      ...podProblems.filter(isOfKind).map((problem) => withDoubt(describe(problem), doubtAboutPods(subject))),
    ];
  };
}
