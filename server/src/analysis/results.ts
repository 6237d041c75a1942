// The types that the methods of `Analysis` take and return.
import type { Subject } from '../capacity/predictions';
import type { FieldPath, Origin, RenderId } from '../kubernetes/objects/origin';
import type { Requirements } from '../kubernetes/objects/pod';
import type { Gap } from '../render/gap';
import type { RenderFailure, RenderJob } from '../render/job';
import type { Remote } from '../render/remotes';
import type { Fix } from '../rules/fix';
import type { Rule, Severity, RootCause } from '../rules/rule';
import type { Splice } from '../syntax/edit/changes';
import type { Range } from '../syntax/lines';
import type { Span } from '../syntax/tree';
import type { Pin } from '../targets/pins';
import type { NotDeployedReason } from '../targets/target-object';

export interface Location {
  readonly file: string;
  readonly range: Range;
}

export interface Diagnostic extends Location {
  readonly span: Span;
  readonly rule: Rule;
  readonly severity: Severity;
  readonly message: string;
  readonly related: readonly (Location & { readonly message: string })[];
  /** Whether the finding is in the output of a render, and was traced to this place. */
  readonly rendered: boolean;
  /** The renders whose output has the finding. */
  readonly renders?: readonly RenderId[];
  /** The sentences that state what the finding assumes. They are not part of `message`. */
  readonly assumptions?: readonly string[] | undefined;
  readonly rootCause?: RootCause | undefined;
  /** The diagnostic is advice that holds only for defaults, a base or an example, so a whole check omits it. */
  readonly isAdviceOnUndeployed?: boolean;
  /** The remotes that must be fetched to resolve the diagnostic. */
  readonly remotes?: readonly Remote[] | undefined;
}

/** Text edits, by file. */
export type Splices = ReadonlyMap<string, readonly Splice[]>;

/** A fix that is ready to offer. A rule's fix has been validated on a copy of the workspace. */
export interface VerifiedFix {
  readonly title: string;
  /** The fix changes no value that Kubernetes accepts and guesses none, so it may be applied on save. */
  readonly safe: boolean;
  readonly splices: Splices;
}

export type FixFilter = (diagnostic: Diagnostic, fix: Pick<Fix, 'safe' | 'explicitOnly'>) => boolean;

/** The combined edits of many fixes, with the number of values that they write into each file. */
export interface BulkFix {
  readonly splices: Splices;
  readonly values: ReadonlyMap<string, ValueCounts>;
}

/** How many values are written into a file, and how many of them are starting values or follow from measured use. */
export type ValueCounts = Readonly<Record<'written' | 'guessed' | 'measured', number>>;

/** The reason why a command could not do some of its work. */
export interface Obstacle {
  readonly location: Location | undefined;
  /** The object that was left unchanged, such as "Deployment web". */
  readonly about: string;
  /** A phrase that can follow a colon. */
  readonly reason: string;
}

/** The values that a command adds to a file, and the places where it could not add any. */
export interface AddedValues {
  readonly splices: Splices;
  readonly written: number;
  readonly measured: number;
  readonly obstacles: readonly Obstacle[];
}

/** The edits that right-size some workloads, and the workloads that could not be changed. */
export interface RightSized {
  readonly splices: Splices;
  /** Each workload that changes, before and after the edits. */
  readonly changed: readonly { readonly before: Subject; readonly after: Subject }[];
  readonly obstacles: readonly Obstacle[];
}

/** A refactoring that can be applied, or the reason why it cannot. */
export type FixOrObstacle = VerifiedFix | { readonly title: string; readonly obstacle: string };

/** Connects a request, limit or count (`place`) in values, a patch or a HelmRelease with a field that it can set. */
export interface ValueFlow {
  /** A block is a whole `resources` map. */
  readonly kind: 'block' | 'quantity' | 'count';
  readonly place: Origin;
  /** The rendered field. A file with higher precedence may override `place`. */
  readonly field: Origin;
  readonly subject: Subject;
  readonly container: string | undefined;
}

/** A `resources` block in the values of a release whose chart is not fetched. */
export interface UnfetchedBlock {
  /** Where one document writes the block, or one of its amounts. */
  readonly path: FieldPath;
  /** The kind and name of the release. */
  readonly release: string;
  readonly environment: string | undefined;
  readonly gap: Gap;
  /** The amounts that take effect, from all the values of the release. */
  readonly resources: Requirements;
}

/** Tells the user, in one place, that something is not counted. */
export interface RenderNotice {
  readonly file: string;
  readonly span: Span;
  readonly message: string;
  readonly remotes: readonly Remote[];
  /** The renders that the notice is about. */
  readonly renders: readonly RenderId[];
}

/** Something that may request resources but is in no total. An undefined member is not known. */
export interface NotCounted extends Gap {
  readonly location: Location;
  readonly kind: string | undefined;
  readonly name: string | undefined;
  readonly environment: string | undefined;
  readonly namespace: string | undefined;
  /** Set if the item would be in no environment's total even if it could be counted. */
  readonly notDeployed?: NotDeployedReason | undefined;
}

/** `unread` also covers a size whose part of a chart is switched off. */
export type UnusedCause = 'overridden' | 'unread' | 'not-deployed';

/** A size is counted if it reaches a workload or a policy in some environment. */
export type SizeState =
  | { readonly state: 'counted' }
  | { readonly state: 'unused'; readonly cause: UnusedCause }
  | { readonly state: 'notCounted'; readonly gap: Gap };

export type LocatedSizeState = SizeState & { readonly location: Location };

export type SizeCounts = Readonly<Record<SizeState['state'], number>>;

/** The files that renders are made for. The whole plan is rendered in any case, so this decides order and tracing. */
export interface RenderScope {
  /** The files whose findings must be traced to their source. */
  readonly traced: readonly string[];
  /** The files that get hovers and hints, the most urgent first. Their renders come first, and are traced too. */
  readonly open: readonly string[];
  /** The parts of the open files that are on screen. The renders that their sizes reach come first of all. */
  readonly visible?: readonly Location[];
  /** A render whose sizes the user is waiting to open. It is traced before any other work. */
  readonly requested?: string | undefined;
  /** Every size in the workspace must be traced, to count those that are used. */
  readonly countsSizes?: boolean;
}

export interface DueOptions {
  /** A failed job is due again only if its inputs change, or if it failed for one of these causes. */
  readonly retried?: readonly RenderFailure['cause'][];
  /** The jobs in progress. Those that are still up to date stay due, so that more urgent jobs do not cancel them. */
  readonly running?: readonly RenderJob[];
}

export interface PinnedEnvironment {
  readonly name: string;
  readonly pins: readonly Pin[];
}
