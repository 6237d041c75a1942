// The findings that say that something does not fit. The report's verdict must agree with them.
import { flatMapTask, type Task } from '../../base/task';
import { titleOf } from '../../kubernetes/objects/objects';
import type { Rule } from '../../rules/rule';
import type { AnalysisContext } from '../context';
import { checkWithRules } from '../diagnostics/checker';
import { levelOf } from '../diagnostics/diagnose';
import { FIT_RULES, type FitFinding } from '../report-model';
import { objectsOf } from '../workspace/workspace';
import type { Listed } from './survey';

export function listFitFindings(context: AnalysisContext, listed: readonly Listed[]): Task<FitFinding[]> {
  const isFitRule = (rule: Rule): rule is Rule & { id: FitFinding['rule'] } => FIT_RULES.some((id) => id === rule.id);
  const rules = context.services.rules.filter(isFitRule);
  const { capacity, workspace } = context;
  return flatMapTask(listed, function* ({ subject, listedUnder }) {
    yield;
    const { byTerms, cluster } = subject.effectivePolicy;
    // With no quota and no node, the verdict does not say that anything fits.
    if (byTerms.size === 0 && cluster.nodes.isEmpty && !subject.prediction.refused) return [];
    const { object, namespace, binding } = subject.targetObject;
    const autoscalers = capacity
      .autoscalersOf(subject)
      .flatMap((autoscaler) =>
        objectsOf(workspace, autoscaler.origin.document).filter((one) => one.object === autoscaler),
      )
      .filter((one) => one.binding.target.id === binding.target.id)
      .flatMap((one) => capacity.subjectsOf(one));
    const found = yield* flatMapTask([subject, ...autoscalers], (one) => checkWithRules(context, one, rules));
    return rules
      .filter(
        (rule) => found.some((one) => one.rule === rule) && levelOf(workspace, `${binding.folder}/`, rule) !== 'off',
      )
      .map(({ id }) => ({ target: listedUnder, namespace, rule: id, name: titleOf(object) }));
  });
}
