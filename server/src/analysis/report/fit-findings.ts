// The findings that say that something does not fit. The report's verdict must agree with them.
import { flatMapTask, type Task } from '../../base/task';
import { titleOf } from '../../kubernetes/objects/objects';
import type { Rule } from '../../rules/rule';
import type { AnalysisContext } from '../context';
import { checkWithRules } from '../diagnostics/checker';
import { levelOf } from '../diagnostics/diagnose';
import { FIT_RULES, type FitFinding } from '../report-model';
import { objectsOf } from '../workspace/workspace';
import type { ListedSubject } from './survey';

/** Lists the findings that say that something does not fit. The report's verdict must agree with them. */
export function listFitFindings(context: AnalysisContext, listed: readonly ListedSubject[]): Task<FitFinding[]> {
  const isFitRule = (rule: Rule): rule is Rule & { id: FitFinding['rule'] } => FIT_RULES.some((id) => id === rule.id);
  const rules = context.services.rules.filter(isFitRule);
  const { capacity, workspace } = context;
  return flatMapTask(listed, function* ({ subject, listedUnder }) {
    yield;
    const { byTerms, cluster } = subject.effectivePolicy;
    // Without a quota or a node, the verdict makes no claim about fitting, so only a rejection matters.
    if (byTerms.size === 0 && cluster.nodes.isEmpty && !subject.prediction.refused) return [];
    const { object, namespace, binding } = subject.targetObject;
    const autoscalers = capacity
      .autoscalersOf(subject)
      .flatMap((autoscaler) =>
        objectsOf(workspace, autoscaler.origin.document).filter((candidate) => candidate.object === autoscaler),
      )
      .filter((candidate) => candidate.binding.target.id === binding.target.id)
      .flatMap((candidate) => capacity.subjectsOf(candidate));
    const findings = yield* flatMapTask([subject, ...autoscalers], (checked) =>
      checkWithRules(context, checked, rules),
    );
    return rules
      .filter(
        (rule) =>
          findings.some((finding) => finding.rule === rule) && levelOf(workspace, `${binding.folder}/`, rule) !== 'off',
      )
      .map(({ id }) => ({ target: listedUnder, namespace, rule: id, name: titleOf(object) }));
  });
}
