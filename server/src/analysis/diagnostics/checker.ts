// Runs the rules. A rule that throws is logged, and the other rules still run.
import type { Task } from '../../base/task';
import { NO_NODE_TOTALS } from '../../capacity/node-totals';
import type { Subject } from '../../capacity/predictions';
import { NO_QUOTA_TOTALS } from '../../capacity/quota-totals';
import { getNameOrigin, getOperator, type KubernetesObject } from '../../kubernetes/objects/objects';
import { isSameOrigin, isWithin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { checkWithEstimates } from '../../rules/estimates';
import type { Facts, Finding, FindingPlace, Rule } from '../../rules/rule';
import { withAssumption } from '../../rules/uncertainty';
import { attributeToWrongUnit } from '../../rules/wrong-unit';
import { NOT_MEASURED } from '../../usage/recommendation';
import type { AnalysisContext, Services } from '../context';
import { findMeasuredUse, isMeasured } from '../measured-use';
import { checkUnfetchedValues } from '../unfetched/findings';
import { listTargetObjects } from '../workspace/workspace';
import type { RuleFinding } from './rule-finding';

type Fact = keyof Facts;
type RuleFilter = (rule: Rule) => boolean;
type DocumentCheck = Pick<Services, 'rules' | 'onFailure'> & { readonly manifest: Manifest };
type SubjectCheck = DocumentCheck & { readonly subject: Subject };

/** Returns the findings that follow from a document's text, whichever targets deploy it. */
export function checkDocumentText({ services }: AnalysisContext, manifest: Manifest): readonly RuleFinding[] {
  const { memo, rules, onFailure } = services;
  return memo.get(manifest, runTextChecks, { manifest, rules, onFailure });
}

/** Returns the findings of a document in all its targets. `isWanted` skips only the checks that need totals. */
export function* checkManifest(
  context: AnalysisContext,
  manifest: Manifest,
  isWanted?: RuleFilter,
): Task<RuleFinding[]> {
  const { memo, rules, onFailure } = context.services;
  const findings = [...checkDocumentText(context, manifest), ...checkUnfetchedValues(context, manifest)];
  for (const targetObject of listTargetObjects(context.workspace, manifest)) {
    try {
      for (const subject of targetObject.broken ? [] : context.capacity.getSubjects(targetObject)) {
        const subjectCheck = { subject, manifest, rules, onFailure };
        findings.push(...memo.get(subject, runWorkloadChecks, subjectCheck));
        const presentFacts = listPresentFacts(context, subject);
        if (presentFacts.length > 0)
          findings.push(...(yield* runTotalsChecks(context, subjectCheck, presentFacts, isWanted)));
      }
    } catch (error) {
      onFailure(`Predicting ${manifest.file}`, error);
    }
    yield;
  }
  return findings;
}

export function* checkWithRules(
  context: AnalysisContext,
  subject: Subject,
  rules: readonly Rule[],
): Task<RuleFinding[]> {
  const manifest = subject.prediction.object.origin.document as Manifest;
  const subjectCheck = { subject, manifest, rules, onFailure: context.services.onFailure };
  const presentFacts = listPresentFacts(context, subject);
  return [...runWorkloadChecks(subjectCheck), ...(yield* runTotalsChecks(context, subjectCheck, presentFacts))];
}

function* runTotalsChecks(
  context: AnalysisContext,
  subjectCheck: SubjectCheck,
  presentFacts: readonly Fact[],
  isWanted?: RuleFilter,
): Task<RuleFinding[]> {
  const rules = subjectCheck.rules.filter(
    (rule) => rule.checkWithTotals?.needs.some((need) => presentFacts.includes(need)) && isWanted?.(rule) !== false,
  );
  const neededFacts = presentFacts.filter((fact) => rules.some((rule) => rule.checkWithTotals?.needs.includes(fact)));
  const facts = yield* computeFacts(context, subjectCheck.subject, neededFacts);
  const { memo } = context.services;
  return runChecks({ ...subjectCheck, rules }, (rule, variant) => rule.checkWithTotals?.check(variant, facts, memo));
}

function runTextChecks({ manifest, rules, onFailure }: DocumentCheck): RuleFinding[] {
  const findings: RuleFinding[] = [];
  for (const rule of rules) {
    const add = (finding: Finding, isAboutValue = false): number =>
      findings.push({
        rule,
        finding: qualifyCustomResource(attributeToWrongUnit(rule, finding), manifest),
        manifest,
        isAboutValue,
      });
    try {
      for (const finding of rule.checkDocument?.(manifest) ?? []) add(finding);
      for (const value of rule.checkValue ? manifest.values : []) {
        const finding = rule.checkValue?.(value, manifest);
        if (finding) add({ key: value.key, ...finding }, true);
      }
    } catch (error) {
      onFailure(`Rule ${rule.id} on ${manifest.file}`, error);
    }
  }
  return findings;
}

function runWorkloadChecks(subjectCheck: SubjectCheck): RuleFinding[] {
  const rules = subjectCheck.rules.filter((rule) => rule.checkWorkload);
  return runChecks({ ...subjectCheck, rules }, (rule, subject) => rule.checkWorkload?.(subject));
}

function runChecks(
  { subject, manifest, rules, onFailure }: SubjectCheck,
  check: (rule: Rule, subject: Subject) => Iterable<Finding> | undefined,
): RuleFinding[] {
  const findings: RuleFinding[] = [];
  for (const rule of rules) {
    try {
      for (const rawFinding of checkWithEstimates(subject, (variant) => check(rule, variant) ?? [])) {
        const qualified = attributeToWrongUnit(rule, qualifyEmptyQuantity(rawFinding));
        const finding = moveToOwnObject(qualified, subject.prediction.object);
        findings.push({ rule, finding, manifest, subject });
      }
    } catch (error) {
      onFailure(`Rule ${rule.id} on ${manifest.file}`, error);
    }
  }
  return findings;
}

/** Makes a finding uncertain if it relies on an empty quantity: `kubectl create` reads 0, and `apply` drops it. */
function qualifyEmptyQuantity(finding: Finding): Finding {
  const isNull = ({ origin }: FindingPlace): boolean =>
    (origin.document as Partial<Manifest>).values?.some(
      ({ form, amount }) => form === 'null' && isSameOrigin(amount.origin, origin),
    ) === true;
  const reliesOnNull =
    !finding.uncertain && !finding.onKey && finding.related?.length && [finding, ...finding.related].some(isNull);
  return reliesOnNull
    ? withAssumption(
        finding,
        'Assumes that an empty value is read as 0, as kubectl create does. kubectl apply drops the value instead.',
      )
    : finding;
}

/** Makes a finding in a custom resource uncertain, because the operator's schema is known for one release only. */
function qualifyCustomResource(finding: Finding, { objects }: Manifest): Finding {
  const isInCustomResource = objects.some((object) => getOperator(object) && isWithin(finding.origin, object.origin));
  return isInCustomResource ? { ...finding, uncertain: true } : finding;
}

/** Moves a finding to the name of a Rollout whose `workloadRef` takes the pod template from another object. */
function moveToOwnObject(finding: Finding, object: KubernetesObject): Finding {
  const { origin, onKey, related = [] } = finding;
  if (isWithin(origin, object.origin)) return finding;
  const inTemplate = { origin, onKey, message: 'The pod template is defined here.' };
  return { ...finding, origin: getNameOrigin(object), onKey: false, related: [inTemplate, ...related] };
}

/** Lists the facts that may be non-empty for a subject, without computing them. */
function listPresentFacts(context: AnalysisContext, subject: Subject): Fact[] {
  const { byTerms, cluster } = subject.effectivePolicy;
  const { object } = subject.prediction;
  const present: Fact[] = [];
  if (byTerms.size > 0) present.push('quotaTotals');
  if (object.type === 'quota') present.push('quotaUses');
  if ('scales' in object) present.push('scaled');
  if (object.type === 'vertical-autoscaler' && !cluster.nodes.isEmpty) present.push('nodes');
  if (object.type === 'workload' && !cluster.nodes.isEmpty) present.push('nodes', 'nodeTotals');
  if (isMeasured(context, subject)) present.push('measured');
  return present;
}

/** Computes the facts that are named in `needs`, and leaves the others empty. */
export function* computeFacts(context: AnalysisContext, subject: Subject, needs: readonly Fact[]): Task<Facts> {
  const { capacity } = context;
  const { targetObject, effectivePolicy } = subject;
  return {
    quotaTotals: needs.includes('quotaTotals') ? yield* capacity.getQuotaTotals(subject) : NO_QUOTA_TOTALS,
    quotaUses: needs.includes('quotaUses') ? yield* capacity.listQuotaUses(targetObject) : [],
    scaled: needs.includes('scaled') ? capacity.findScaledWorkloads(subject) : [],
    nodes: needs.includes('nodes') ? capacity.getNodes(subject) : effectivePolicy.cluster.nodes,
    nodeTotals: needs.includes('nodeTotals') ? yield* capacity.getNodeTotals(subject) : NO_NODE_TOTALS,
    measured: needs.includes('measured') ? findMeasuredUse(context, subject) : NOT_MEASURED,
  };
}
