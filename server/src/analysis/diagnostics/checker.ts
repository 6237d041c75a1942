// Runs the rules. One that throws is reported, and spares the others.
import type { Task } from '../../base/task';
import { NO_NODE_TOTALS } from '../../capacity/node-totals';
import type { Subject } from '../../capacity/predictions';
import { NO_QUOTA_TOTALS } from '../../capacity/quota-totals';
import { nameOrigin, operatorOf, type KubernetesObject } from '../../kubernetes/objects/objects';
import { isSameOrigin, isWithin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { allowingForEstimate } from '../../rules/estimates';
import type { Facts, Finding, Place, Rule } from '../../rules/rule';
import { withDoubt } from '../../rules/uncertainty';
import { NOT_MEASURED } from '../../usage/advice';
import type { AnalysisContext, Services } from '../context';
import { isMeasured, measuredOf } from '../measured-use';
import { objectsOf } from '../workspace/workspace';

/** A finding, before it has a place in a file or a severity. */
export interface RuleFinding {
  readonly rule: Rule;
  readonly finding: Finding;
  readonly manifest: Manifest;
  /** Undefined for a finding about the text. */
  readonly subject?: Subject | undefined;
  /** The finding is about how one quantity is written. */
  readonly isAboutValue?: boolean;
  /** It is about a setting that does nothing, and to mend that changes what is rendered. */
  readonly isIdle?: boolean;
}

type Checking = Pick<Services, 'rules' | 'onFailure'> & { readonly manifest: Manifest };
type SubjectCheck = Checking & { readonly subject: Subject };

/** What is wrong with the text of a document, whatever it is applied with. */
export function findingsInText({ services }: AnalysisContext, manifest: Manifest): readonly RuleFinding[] {
  const { memo, rules, onFailure } = services;
  return memo.get(manifest, checkText, { manifest, rules, onFailure });
}

/** Those, and what is wrong with its objects in each of their targets. Of the rules that need facts, only the wanted run. */
export function* findingsIn(
  context: AnalysisContext,
  manifest: Manifest,
  isWanted?: (rule: Rule) => boolean,
): Task<RuleFinding[]> {
  const { memo, rules, onFailure } = context.services;
  const found = [...findingsInText(context, manifest)];
  for (const targetObject of objectsOf(context.workspace, manifest)) {
    try {
      for (const subject of targetObject.broken ? [] : context.capacity.subjectsOf(targetObject)) {
        const checking = { subject, manifest, rules, onFailure };
        found.push(...memo.get(subject, checkAlone, checking));
        const present = factsPresentFor(context, subject);
        if (present.length > 0) found.push(...(yield* checkTogether(context, checking, present, isWanted)));
      }
    } catch (error) {
      onFailure(`Predicting ${manifest.file}`, error);
    }
    yield;
  }
  return found;
}

/** Runs only some of the rules on one subject. */
export function* checkWithRules(
  context: AnalysisContext,
  subject: Subject,
  rules: readonly Rule[],
): Task<RuleFinding[]> {
  const manifest = subject.prediction.object.origin.document as Manifest;
  const checking = { subject, manifest, rules, onFailure: context.services.onFailure };
  return [...checkAlone(checking), ...(yield* checkTogether(context, checking, factsPresentFor(context, subject)))];
}

function* checkTogether(
  context: AnalysisContext,
  checking: SubjectCheck,
  present: readonly (keyof Facts)[],
  isWanted?: (rule: Rule) => boolean,
): Task<RuleFinding[]> {
  const rules = checking.rules.filter(
    (rule) => rule.together?.needs.some((need) => present.includes(need)) && isWanted?.(rule) !== false,
  );
  const needs = present.filter((fact) => rules.some((rule) => rule.together?.needs.includes(fact)));
  const facts = yield* factsFor(context, checking.subject, needs);
  const { memo } = context.services;
  return checkSubject({ ...checking, rules }, (rule, one) => rule.together?.check(one, facts, memo));
}

function checkText({ manifest, rules, onFailure }: Checking): RuleFinding[] {
  const found: RuleFinding[] = [];
  for (const rule of rules) {
    const add = (finding: Finding, isAboutValue = false): number =>
      found.push({ rule, finding: allowingForOperator(finding, manifest), manifest, isAboutValue });
    try {
      for (const finding of rule.document?.(manifest) ?? []) add(finding);
      for (const value of rule.value ? manifest.values : []) {
        const finding = rule.value?.(value, manifest);
        if (finding) add({ key: value.key, ...finding }, true);
      }
    } catch (error) {
      onFailure(`Rule ${rule.id} on ${manifest.file}`, error);
    }
  }
  return found;
}

function checkAlone(checking: SubjectCheck): RuleFinding[] {
  const rules = checking.rules.filter(({ alone }) => alone);
  return checkSubject({ ...checking, rules }, (rule, subject) => rule.alone?.(subject));
}

function checkSubject(
  { subject, manifest, rules, onFailure }: SubjectCheck,
  check: (rule: Rule, subject: Subject) => Iterable<Finding> | undefined,
): RuleFinding[] {
  const found: RuleFinding[] = [];
  for (const rule of rules) {
    try {
      for (const raw of allowingForEstimate(subject, (one) => check(rule, one) ?? [])) {
        const finding = onOwnObject(allowingForNull(raw), subject.prediction.object);
        found.push({ rule, finding, manifest, subject });
      }
    } catch (error) {
      onFailure(`Rule ${rule.id} on ${manifest.file}`, error);
    }
  }
  return found;
}

/** `kubectl create` reads an empty quantity as 0, but `kubectl apply` drops it, so a refusal that rests on one is not certain. */
function allowingForNull(finding: Finding): Finding {
  const isNull = ({ origin }: Place): boolean =>
    (origin.document as Partial<Manifest>).values?.some(
      ({ form, amount }) => form === 'null' && isSameOrigin(amount.origin, origin),
    ) === true;
  const restsOnNull =
    !finding.uncertain && !finding.onKey && finding.related?.length && [finding, ...finding.related].some(isNull);
  return restsOnNull
    ? withDoubt(finding, 'That holds where an empty value is read as 0; kubectl apply drops it instead.')
    : finding;
}

/** What an operator's schema takes is known only of one release. */
function allowingForOperator(finding: Finding, { objects }: Manifest): Finding {
  const isOperated = objects.some((object) => operatorOf(object) && isWithin(finding.origin, object.origin));
  return isOperated ? { ...finding, uncertain: true } : finding;
}

/** A Rollout that borrows its pod template is told about it on its own name. */
function onOwnObject(finding: Finding, object: KubernetesObject): Finding {
  const { origin, onKey, related = [] } = finding;
  if (isWithin(origin, object.origin)) return finding;
  const inTemplate = { origin, onKey, message: 'In this pod template.' };
  return { ...finding, origin: nameOrigin(object), onKey: false, related: [inTemplate, ...related] };
}

/** The facts that can hold anything for a subject. */
function factsPresentFor(context: AnalysisContext, subject: Subject): (keyof Facts)[] {
  const { byTerms, cluster } = subject.effectivePolicy;
  const { object } = subject.prediction;
  const present: (keyof Facts)[] = [];
  if (byTerms.size > 0) present.push('quotaTotals');
  if (object.type === 'quota') present.push('quotaUses');
  if ('scales' in object) present.push('scaled');
  if (object.type === 'vertical-autoscaler' && !cluster.nodes.isEmpty) present.push('nodes');
  if (object.type === 'workload' && !cluster.nodes.isEmpty) present.push('nodes', 'nodeTotals');
  if (isMeasured(context, subject)) present.push('measured');
  return present;
}

/** Only the facts that are needed are worked out, and the rules' types let them read no others. */
export function* factsFor(context: AnalysisContext, subject: Subject, needs: readonly (keyof Facts)[]): Task<Facts> {
  const { capacity } = context;
  const { targetObject, effectivePolicy } = subject;
  return {
    quotaTotals: needs.includes('quotaTotals') ? yield* capacity.quotaTotalsOf(subject) : NO_QUOTA_TOTALS,
    quotaUses: needs.includes('quotaUses') ? yield* capacity.usesOf(targetObject) : [],
    scaled: needs.includes('scaled') ? capacity.scaledBy(subject) : [],
    nodes: needs.includes('nodes') ? capacity.nodesOf(subject) : effectivePolicy.cluster.nodes,
    nodeTotals: needs.includes('nodeTotals') ? yield* capacity.nodeTotalsOf(subject) : NO_NODE_TOTALS,
    measured: needs.includes('measured') ? measuredOf(context, subject) : NOT_MEASURED,
  };
}
