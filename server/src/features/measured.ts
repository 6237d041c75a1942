import type { Analysis } from '../analysis/analysis';
import type { MeasuredContainer } from '../usage/advice';
import type { Outcome } from './outcomes';

export interface MeasuredOutcome extends Outcome {
  readonly container: string;
  readonly measured: MeasuredContainer;
}

/** Those that were measured. A whole workload stands for each of its containers. */
export function measuredAmong(analysis: Analysis, outcomes: readonly Outcome[]): MeasuredOutcome[] {
  return outcomes.flatMap(({ subject, container: own }) => {
    const isNamed = outcomes.some((one) => one.subject === subject && one.container !== undefined);
    return [...analysis.measuredOf(subject)]
      .filter(([name]) => (own === undefined ? !isNamed : name === own))
      .map(([container, measured]) => ({ subject, container, measured }));
  });
}
