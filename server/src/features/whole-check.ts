import type { Analysis } from '../analysis/analysis';
import type { Diagnostic } from '../analysis/results';

/**
 * Whether a check of a whole project leaves out a diagnostic, because it is advice on something that is not deployed.
 * A project without any environment, such as a folder of examples, keeps all its advice.
 */
export function isOmittedFromWholeCheck(analysis: Analysis, { isAdviceOnUndeployed, file }: Diagnostic): boolean {
  if (!isAdviceOnUndeployed) return false;
  const environments = analysis.listEnvironments(analysis.getProjectRoot(file));
  return environments.some(({ isOffered, notDeployed }) => isOffered && !notDeployed);
}
