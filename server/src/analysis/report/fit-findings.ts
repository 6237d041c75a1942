// Collects the findings that explain why pods are rejected, stay Pending or cannot be updated.
import { type Task, flatMapTask } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import { formatTitle, type KubernetesObject } from '../../kubernetes/objects/objects';
import { isWithin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { AnalysisContext } from '../context';
import { checkWithRules, checkDocumentText } from '../diagnostics/checker';
import { getRuleLevel } from '../diagnostics/diagnose';
import { locateCause } from '../diagnostics/located-findings';
import { toFileLocation } from '../diagnostics/locations';
import type { RuleFinding } from '../diagnostics/rule-finding';
import { clipMessage } from '../diagnostics/wording';
import { FIT_RULES, type FitFinding } from '../report-model';
import { listTargetObjects } from '../workspace/workspace';
import type { ListedSubject } from './selection';

/** The report's verdict must agree with these findings. */
export function listFitFindings(context: AnalysisContext, listed: readonly ListedSubject[]): Task<FitFinding[]> {
  const { rules } = context.services;
  const fitRules = rules.filter((rule) => FIT_RULES.some((id) => id === rule.id));
  const rejectionRules = rules.filter((rule) => rule.severity === 'error' || fitRules.includes(rule));
  return flatMapTask(listed, function* ({ subject, listedUnder }) {
    yield;
    const { byTerms, cluster } = subject.effectivePolicy;
    const { rejected } = subject.prediction;
    // Without a quota or a node, the verdict makes no claim about fitting, so only a rejection matters.
    if (byTerms.size === 0 && cluster.nodes.isEmpty && !rejected) return [];
    const { object, namespace, binding } = subject.targetObject;
    const findings = [
      ...(rejected ? listTextErrors(context, object) : []),
      ...(yield* flatMapTask([subject, ...listAutoscalerSubjects(context, subject)], (item) =>
        checkWithRules(context, item, rejected ? rejectionRules : fitRules),
      )),
    ];
    return findings
      .filter(({ rule }) => getRuleLevel(context.workspace, `${binding.folder}/`, rule) !== 'off')
      .map(({ rule, finding }) => {
        const location = locateCause(context, finding);
        return {
          target: listedUnder,
          namespace,
          source: binding.source,
          rule: rule.id,
          name: formatTitle(object),
          message: finding.isHidden ? undefined : clipMessage(finding.message),
          isCertain: !finding.uncertain,
          location: location && toFileLocation(location),
        };
      });
  });
}

function listTextErrors(context: AnalysisContext, { origin }: KubernetesObject): RuleFinding[] {
  return checkDocumentText(context, origin.document as Manifest).filter(
    ({ rule, finding }) => rule.severity === 'error' && isWithin(finding.origin, origin),
  );
}

function listAutoscalerSubjects({ capacity, workspace }: AnalysisContext, subject: Subject): Subject[] {
  return capacity
    .findAutoscalers(subject)
    .flatMap((scaler) => listTargetObjects(workspace, scaler.origin.document).filter(({ object }) => object === scaler))
    .filter(({ binding }) => binding.target.id === subject.targetObject.binding.target.id)
    .flatMap((candidate) => capacity.getSubjects(candidate));
}
