import type { Analysis } from '../analysis/analysis';
import type { MeasuredContainer } from '../usage/advice';
import type { Outcome } from './outcomes';

export interface MeasuredOutcome extends Outcome {
  readonly container: string;
  readonly measured: MeasuredContainer;
}

/**
 * Lists the measured containers among some outcomes. A workload outcome covers all its containers, unless another
 * outcome names one of them.
 */
export function listMeasuredOutcomes(analysis: Analysis, outcomes: readonly Outcome[]): MeasuredOutcome[] {
  return outcomes.flatMap(({ subject, container: containerName }) => {
    const isNamed = outcomes.some((outcome) => outcome.subject === subject && outcome.container !== undefined);
    return [...analysis.measuredOf(subject)]
      .filter(([name]) => (containerName === undefined ? !isNamed : name === containerName))
      .map(([container, measured]) => ({ subject, container, measured }));
  });
}
