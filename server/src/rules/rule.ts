import type { Memo } from '../base/memo';
import type { QuotaUse } from '../capacity/capacity';
import type { NodeTotals } from '../capacity/node-totals';
import type { Subject } from '../capacity/predictions';
import type { QuotaTotals } from '../capacity/quota-totals';
import type { Origin } from '../kubernetes/objects/origin';
import type { NodeSet } from '../kubernetes/scheduling/node-set';
import type { Underline } from '../manifest/locate';
import type { Manifest, Value } from '../manifest/manifest';
import type { Idle } from '../render/idle';
import type { Span } from '../syntax/tree';
import type { Measured } from '../usage/advice';
import type { Fix, FixContext } from './fix';

export const SEVERITIES = ['error', 'warning', 'information', 'hint'] as const;
export type Severity = (typeof SEVERITIES)[number];
export type Level = Severity | 'off';

export interface Place extends Underline {
  readonly origin: Origin;
  /** For text that is no field, such as a syntax error. */
  readonly span?: Span;
}

export interface RelatedInformation extends Place {
  readonly message: string;
}

export interface Finding extends RelatedInformation {
  /** Tells apart the faults that one rule can find. It has no figures, so a fault that a fix only eases keeps its key. */
  readonly key?: string | undefined;
  /** By how much it misses each of its bounds. A fault that keeps its key has got worse when one of these has grown. */
  readonly excess?: Readonly<Record<string, bigint | number>> | undefined;
  /** Kubernetes may yet accept it, so it is no error. */
  readonly uncertain?: boolean;
  /** Nothing goes wrong for sure, so it is information, whatever its rule's severity. */
  readonly isAdvice?: boolean;
  /** A fix that writes this field, and leaves this finding, is not offered. */
  readonly guards?: Origin | undefined;
  /** Why it is uncertain, as a sentence to follow the message. */
  readonly doubt?: string | undefined;
  /** True, but not shown while the object is refused for another reason. */
  readonly latent?: boolean;
  readonly related?: readonly RelatedInformation[];
  /** Other fields that could as well be edited. In a render, the finding goes to whichever is set in the most specific file. */
  readonly causes?: readonly Place[];
  /** What is left of a finding about missing values, once some, such as `requests.cpu`, are excused. */
  readonly excusing?: (values: readonly string[]) => Finding | undefined;
  readonly fixes?: ((context: FixContext) => readonly Fix[]) | undefined;
}

/** What a rule can ask for beside its subject. Each is empty where there is nothing to say. */
export interface Facts {
  /** What the subject's namespace asks of its quotas. */
  readonly quotaTotals: QuotaTotals;
  /** For a quota: its use in each target that it governs. */
  readonly quotaUses: readonly QuotaUse[];
  /** For an autoscaler: each definition of the workload that it scales. */
  readonly scaled: readonly Subject[];
  /** The subject's nodes, with the pods of DaemonSets on them. */
  readonly nodes: NodeSet;
  /** What the subject's target asks of those nodes. */
  readonly nodeTotals: NodeTotals;
  /** What its containers were measured to use. */
  readonly measured: Measured;
}

export interface CheckWithFacts {
  readonly needs: readonly (keyof Facts)[];
  readonly check: (subject: Subject, facts: Facts, memo: Memo) => Iterable<Finding>;
}

/** What the findings of a rule depend on. The code that places, orders and validates fixes reads only these declarations. */
export interface RuleTraits {
  /** When a bulk run makes the rule's unsafe fixes. The default is `text`, which comes first. */
  readonly fixStage?: 'text' | 'object' | 'measured' | 'shared';
  /** A finding may hold in one environment and not in another, so a fix must not reach an environment that lacks it. */
  readonly isPerEnvironment?: boolean;
  /** A finding depends on other objects or on measurements, so a change elsewhere may cause it, clear it or alter its fix. */
  readonly dependsOnOthers?: boolean;
  /** A finding means that pods do not fit a quota or the nodes. */
  readonly reportsNoCapacity?: boolean;
  /** The fixes move a container's values towards its measured use. */
  readonly rightSizes?: boolean;
}

/** The traits of a rule that checks an object by itself, after defaults. */
export const OBJECT_TRAITS: RuleTraits = { fixStage: 'object' };
/** The traits of a rule that checks an object against the LimitRanges, quotas or version of its cluster. */
export const POLICY_TRAITS: RuleTraits = { fixStage: 'object', isPerEnvironment: true };
/** The traits of a rule that checks an object together with other objects, such as an autoscaler with its workload. */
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
  /** Policy in a file that is not read yet could overturn it, so an editor holds it back while indexing. */
  readonly awaitsIndex?: boolean;
  /** The config, the settings of a path and suppression comments cannot silence the rule. */
  readonly isMandatory?: boolean;
  readonly document?: (manifest: Manifest) => Iterable<Finding>;
  readonly value?: (value: Value, manifest: Manifest) => Finding | undefined;
  /** For a setting that no render makes use of. Its origin is in `manifest`. */
  readonly idle?: (idle: Idle, manifest: Manifest) => Finding | undefined;
  /** Sees one subject and no more, and is not run again until that changes. */
  readonly alone?: (subject: Subject) => Iterable<Finding>;
  /** Sees the facts that it declares with `needing`, and runs after every change. It is skipped where none of them can apply. */
  readonly together?: CheckWithFacts;
}

export function needing<Need extends keyof Facts>(
  needs: readonly Need[],
  check: (subject: Subject, facts: Pick<Facts, Need>, memo: Memo) => Iterable<Finding>,
): CheckWithFacts {
  return { needs, check };
}
