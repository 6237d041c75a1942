// Runs the rules. One that throws is reported, and spares the others.
import type { Task } from '../../base/task';
import type { Subject } from '../../capacity/predictions';
import type { Manifest } from '../../manifest/manifest';
import { allowingForEstimate } from '../../rules/estimates';
import type { Facts, Finding, Rule } from '../../rules/rule';
import type { AnalysisContext, Services } from '../context';
import { objectsOf } from '../workspace/workspace';
import { allowingForNull, allowingForOperator, onOwnObject } from './adjustments';
import { factsFor, factsPresentFor } from './facts';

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

/** What is wrong with the text of a document, whatever it is applied with. */
export function findingsInText(
  { services: { memo, rules, onFailure } }: AnalysisContext,
  manifest: Manifest,
): readonly RuleFinding[] {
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
        found.push(...memo.get(subject, checkAlone, { subject, manifest, rules, onFailure }));
        const present = factsPresentFor(context, subject);
        if (present.length > 0) found.push(...(yield* checkTogether(context, subject, manifest, present, isWanted)));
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
  return [
    ...checkAlone({ subject, manifest, rules, onFailure: context.services.onFailure }),
    ...(yield* checkTogether(context, subject, manifest, factsPresentFor(context, subject), (one) =>
      rules.includes(one),
    )),
  ];
}

function* checkTogether(
  context: AnalysisContext,
  subject: Subject,
  manifest: Manifest,
  present: readonly (keyof Facts)[],
  isWanted?: (rule: Rule) => boolean,
): Task<RuleFinding[]> {
  const { rules: all, onFailure, memo } = context.services;
  const rules = all.filter(
    (rule) => rule.together?.needs.some((need) => present.includes(need)) && isWanted?.(rule) !== false,
  );
  const facts = yield* factsFor(
    context,
    subject,
    present.filter((fact) => rules.some(({ together }) => together?.needs.includes(fact))),
  );
  return checkSubject({ subject, manifest, rules, onFailure }, (rule, one) => rule.together?.check(one, facts, memo));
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

function checkAlone(checking: Checking & { subject: Subject }): RuleFinding[] {
  const rules = checking.rules.filter(({ alone }) => alone);
  return checkSubject({ ...checking, rules }, (rule, subject) => rule.alone?.(subject));
}

function checkSubject(
  { subject, manifest, rules, onFailure }: Checking & { subject: Subject },
  check: (rule: Rule, subject: Subject) => Iterable<Finding> | undefined,
): RuleFinding[] {
  const found: RuleFinding[] = [];
  for (const rule of rules) {
    try {
      for (const finding of allowingForEstimate(subject, (one) => check(rule, one) ?? []))
        found.push({
          rule,
          finding: onOwnObject(allowingForNull(finding), subject.prediction.object),
          manifest,
          subject,
        });
    } catch (error) {
      onFailure(`Rule ${rule.id} on ${manifest.file}`, error);
    }
  }
  return found;
}
