// Runs the rules. One that throws is reported, and spares the others.
import type { Task } from '../../base/task';
import type { Capacity } from '../../capacity/capacity';
import { NO_NODE_TOTALS } from '../../capacity/node-totals';
import type { Subject } from '../../capacity/predictions';
import { NO_QUOTA_TOTALS } from '../../capacity/quota-totals';
import type { KubernetesObject } from '../../kubernetes/objects/objects';
import { isSameOrigin, isWithin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { withDoubt } from '../../rules/doubts';
import { nameOrigin } from '../../rules/places';
import type { Facts, Finding, Place, Rule } from '../../rules/rule';
import type { Context, Services } from '../context';
import { objectsOf } from '../workspace/workspace';

/** A finding, before it has a place in a file or a severity. */
export interface RuleFinding {
  readonly rule: Rule;
  readonly finding: Finding;
  readonly manifest: Manifest;
  /** Undefined for a finding about the text. */
  readonly subject?: Subject | undefined;
}

type Checking = Pick<Services, 'rules' | 'onFailure'> & { readonly manifest: Manifest };

/** What is wrong with the text of a document, whatever it is applied with. */
export function findingsInText(
  { services: { memo, rules, onFailure } }: Context,
  manifest: Manifest,
): readonly RuleFinding[] {
  return memo.get(manifest, checkText, { manifest, rules, onFailure });
}

/** Those, and what is wrong with its objects in each of their targets. Of the rules that need facts, only the wanted run. */
export function* findingsIn(
  context: Context,
  manifest: Manifest,
  isWanted: (rule: Rule) => boolean = () => true,
): Task<RuleFinding[]> {
  const { memo, rules, onFailure } = context.services;
  const together = rules.filter((rule) => rule.together && isWanted(rule));
  const needs = together.flatMap((rule) => rule.together?.needs ?? []);
  const found = [...findingsInText(context, manifest)];
  for (const targetObject of objectsOf(context.workspace, manifest)) {
    try {
      for (const subject of targetObject.broken ? [] : context.capacity.subjectsOf(targetObject)) {
        const checking = { subject, manifest, rules, onFailure };
        const facts = yield* factsFor(context.capacity, subject, needs);
        found.push(...memo.get(subject, checkAlone, checking));
        found.push(...checkSubject({ ...checking, rules: together }, (rule) => rule.together?.check(subject, facts)));
      }
    } catch (error) {
      onFailure(`Predicting ${manifest.file}`, error);
    }
    yield;
  }
  return found;
}

/** Only the facts that are needed are worked out, and the rules' types let them read no others. */
function* factsFor(capacity: Capacity, subject: Subject, needs: readonly (keyof Facts)[]): Task<Facts> {
  const { targetObject, effectivePolicy } = subject;
  return {
    quotaTotals: needs.includes('quotaTotals') ? yield* capacity.quotaTotalsOf(subject) : NO_QUOTA_TOTALS,
    quotaUses: needs.includes('quotaUses') ? yield* capacity.usesOf(targetObject) : [],
    scaled: needs.includes('scaled') ? capacity.scaledBy(subject) : [],
    nodes: needs.includes('nodes') ? capacity.nodesOf(subject) : effectivePolicy.cluster.nodes,
    nodeTotals: needs.includes('nodeTotals') ? yield* capacity.nodeTotalsOf(subject) : NO_NODE_TOTALS,
  };
}

function checkText({ manifest, rules, onFailure }: Checking): RuleFinding[] {
  const found: RuleFinding[] = [];
  for (const rule of rules) {
    try {
      for (const finding of rule.document?.(manifest) ?? []) found.push({ rule, finding, manifest });
      for (const value of rule.value ? manifest.values : []) {
        const finding = rule.value?.(value, manifest);
        if (finding) found.push({ rule, finding: { key: value.key, ...finding }, manifest });
      }
    } catch (error) {
      onFailure(`Rule ${rule.id} on ${manifest.file}`, error);
    }
  }
  return found;
}

function checkAlone(checking: Checking & { subject: Subject }): RuleFinding[] {
  return checkSubject(checking, (rule) => rule.alone?.(checking.subject));
}

function checkSubject(
  { subject, manifest, rules, onFailure }: Checking & { subject: Subject },
  check: (rule: Rule) => Iterable<Finding> | undefined,
): RuleFinding[] {
  const found: RuleFinding[] = [];
  for (const rule of rules) {
    try {
      for (const finding of check(rule) ?? [])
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

/** A Rollout that borrows its pod template is told about it on its own name. */
function onOwnObject(finding: Finding, object: KubernetesObject): Finding {
  const { origin, onKey, related = [] } = finding;
  if (isWithin(origin, object.origin)) return finding;
  return {
    ...finding,
    origin: nameOrigin(object),
    onKey: false,
    related: [{ origin, onKey, message: 'In this pod template.' }, ...related],
  };
}
