import type { Memo } from '../base/memo';
import type { QuotaUse } from '../capacity/capacity';
import type { NodeTotals } from '../capacity/node-totals';
import type { Subject } from '../capacity/predictions';
import type { QuotaTotals } from '../capacity/quota-totals';
import type { Origin } from '../kubernetes/objects/origin';
import type { NodeSet } from '../kubernetes/scheduling/node-set';
import type { Underline } from '../manifest/locate';
import type { Manifest, Value } from '../manifest/manifest';
import type { UnusedValue } from '../render/unused-value';
import type { Span } from '../syntax/tree';
import type { Measured } from '../usage/recommendation';
import type { Fix, FixContext } from './fix';

export const SEVERITIES = ['error', 'warning', 'information', 'hint'] as const;
export type Severity = (typeof SEVERITIES)[number];
export type Level = Severity | 'off';

/** A field, or a part of a field, that a finding underlines. */
export interface FindingPlace extends Underline {
  readonly origin: Origin;
  /** The text to underline where there is no field, as for a syntax error. */
  readonly span?: Span;
}

export interface RelatedInformation extends FindingPlace {
  readonly message: string;
}

export type RootCause = 'wrong-unit' | 'no-resources';

export interface Finding extends RelatedInformation {
  /** Distinguishes the problems that one rule can find. The key has no figures, so it survives a partial fix. */
  readonly key?: string | undefined;
  /** The amount by which each bound is missed. A problem has got worse if one of these amounts has grown. */
  readonly excess?: Readonly<Record<string, bigint | number>> | undefined;
  /** Kubernetes may still accept the object, so an error is lowered to a warning. */
  readonly uncertain?: boolean;
  /** The finding is only advice, so it is shown as information, whatever its rule's severity. */
  readonly isAdvice?: boolean;
  /** A fix is rejected if it sets this field and this finding remains. */
  readonly guardedField?: Origin | undefined;
  /** Sentences that start with "Assumes". They are shown once for a file, and not with each finding. */
  readonly assumptions?: readonly string[] | undefined;
  /** Findings at one position that have the same root cause can be shown as one finding. */
  readonly rootCause?: RootCause | undefined;
  /** The finding is not shown, usually because another rule rejects the object first. Fixes still count it. */
  readonly isHidden?: boolean;
  readonly related?: readonly RelatedInformation[];
  /** Other fields that could be edited instead. In a render, the finding goes to the one in the most specific file. */
  readonly causes?: readonly FindingPlace[];
  /** Returns what is left of a finding about missing values when some, such as `requests.cpu`, are excused. */
  readonly withoutExcused?: (values: readonly string[]) => Finding | undefined;
  readonly fixes?: ((context: FixContext) => readonly Fix[]) | undefined;
}

/** What a rule can ask for besides its subject, the pods or object that it checks. Inapplicable facts are empty. */
export interface Facts {
  /** What the objects in the subject's namespace request from its quotas. */
  readonly quotaTotals: QuotaTotals;
  /** If the subject is a quota, its use in each target that it governs. */
  readonly quotaUses: readonly QuotaUse[];
  /** If the subject is an autoscaler, each definition of the workload that it scales. */
  readonly scaled: readonly Subject[];
  /** The subject's nodes, with the pods of DaemonSets on them. */
  readonly nodes: NodeSet;
  /** What the objects in the subject's target request from those nodes. */
  readonly nodeTotals: NodeTotals;
  /** The measured use of the subject's containers. */
  readonly measured: Measured;
}

export interface CheckWithFacts {
  readonly needs: readonly (keyof Facts)[];
  readonly check: (subject: Subject, facts: Facts, memo: Memo) => Iterable<Finding>;
}

/** What the findings of a rule depend on. The code that orders, places and validates fixes reads these traits. */
export interface RuleTraits {
  /** When a bulk run makes the rule's unsafe fixes. The default is `text`, which comes first. */
  readonly fixStage?: 'text' | 'object' | 'measured' | 'shared';
  /** A finding may hold in only some environments, so its fix must not reach the others. */
  readonly isPerEnvironment?: boolean;
  /** A finding depends on other objects or on measurements, so a change elsewhere may affect it or its fix. */
  readonly dependsOnOthers?: boolean;
  /** A finding means that pods do not fit a quota or the nodes. */
  readonly reportsNoCapacity?: boolean;
  /** The rule recommends setting a value that is missing, which defaults, a base or an example may leave out. */
  readonly advisesValue?: boolean;
  /** The fixes move a container's values towards its measured use. */
  readonly rightSizes?: boolean;
}

/** The traits of a rule that checks an object by itself, after defaults. */
export const OBJECT_TRAITS: RuleTraits = { fixStage: 'object' };
/** The traits of a rule that checks an object against the LimitRanges, quotas or version of its cluster. */
export const POLICY_TRAITS: RuleTraits = { fixStage: 'object', isPerEnvironment: true };
/** The traits of a rule that checks several objects together, such as an autoscaler and its workload. */
export const CROSS_OBJECT_TRAITS: RuleTraits = { fixStage: 'shared', isPerEnvironment: true, dependsOnOthers: true };
/** The traits of a rule that checks whether pods fit a quota or the nodes. */
export const CAPACITY_TRAITS: RuleTraits = { ...CROSS_OBJECT_TRAITS, reportsNoCapacity: true };
/** The traits of a rule that compares a container's values with its measured use. */
export const USAGE_TRAITS: RuleTraits = { ...CROSS_OBJECT_TRAITS, fixStage: 'measured', rightSizes: true };

export interface Rule extends RuleTraits {
  readonly id: string;
  readonly severity: Level;
  readonly summary: string;
  readonly reason: string;
  /** A file that has the finding, the same file without it, and the other files that they need. */
  readonly example?: {
    readonly bad: string;
    readonly good: string;
    readonly beside?: Readonly<Record<string, string>>;
  };
  /** A sentence that replaces a finding's message if the finding is only the effect of a typo in a unit. */
  readonly wrongUnitEffect?: string;
  /** A file that is not indexed yet could overturn the findings, so the editor holds them back while indexing. */
  readonly awaitsIndex?: boolean;
  /** Neither the config nor a suppression comment can silence the rule. */
  readonly isMandatory?: boolean;
  readonly checkDocument?: (manifest: Manifest) => Iterable<Finding>;
  readonly checkValue?: (value: Value, manifest: Manifest) => Finding | undefined;
  /** Checks a value or a patch that no render uses. Its origin is in `manifest`. */
  readonly checkUnused?: (unused: UnusedValue, manifest: Manifest) => Finding | undefined;
  /** Checks one subject, such as a workload's pods or a quota. The result is reused until the subject changes. */
  readonly checkWorkload?: (subject: Subject) => Iterable<Finding>;
  /** Checks a subject with the facts that `requireFacts` names. Runs after every change, where those facts apply. */
  readonly checkWithTotals?: CheckWithFacts;
}

export function requireFacts<Need extends keyof Facts>(
  needs: readonly Need[],
  check: (subject: Subject, facts: Pick<Facts, Need>, memo: Memo) => Iterable<Finding>,
): CheckWithFacts {
  return { needs, check };
}
