// What an analysis answers with.
import type { Subject } from '../capacity/predictions';
import type { Origin, RenderId } from '../kubernetes/objects/origin';
import type { Gap } from '../render/gap';
import type { RenderFailure, RenderJob } from '../render/job';
import type { Remote } from '../render/remotes';
import type { Fix } from '../rules/fix';
import type { Rule, Severity } from '../rules/rule';
import type { Splice } from '../syntax/edit/changes';
import type { Range } from '../syntax/lines';
import type { Span } from '../syntax/tree';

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
  /** It was found in the output of a render, and traced to this place. */
  readonly rendered: boolean;
  /** The renders in whose output it was found. */
  readonly renders?: readonly RenderId[];
  /** To fetch these would cure it. */
  readonly remotes?: readonly Remote[] | undefined;
}

/** Text edits, by file. */
export type Splices = ReadonlyMap<string, readonly Splice[]>;

/** A fix that is ready to offer. One from a rule has passed a trial. */
export interface VerifiedFix {
  readonly title: string;
  readonly safe: boolean;
  readonly splices: Splices;
}

export type FixFilter = (diagnostic: Diagnostic, fix: Pick<Fix, 'safe' | 'onRequest'>) => boolean;

/** Many fixes at once. */
export interface BulkFix {
  readonly splices: Splices;
  readonly values: ReadonlyMap<string, ValueCounts>;
}

/** How many values are written into a file, and how many of them are guesses or follow from measured use. */
export type ValueCounts = Readonly<Record<'written' | 'guessed' | 'measured', number>>;

/** What keeps a command from doing some of its work. */
export interface Obstacle {
  readonly location: Location | undefined;
  /** What is left as it is, such as "Deployment web". */
  readonly about: string;
  /** In words that can follow a colon. */
  readonly reason: string;
}

/** The values that a command adds to a file, and what it had to leave. */
export interface Supplied {
  readonly splices: Splices;
  readonly written: number;
  readonly measured: number;
  readonly obstacles: readonly Obstacle[];
}

/** What right-sizing some workloads comes to, and what it had to leave. */
export interface RightSized {
  readonly splices: Splices;
  /** Each workload that changes, as it is and as it will be. */
  readonly changed: readonly { readonly before: Subject; readonly after: Subject }[];
  readonly obstacles: readonly Obstacle[];
}

/** A refactoring as it can be made, or the reason why it cannot. */
export type TriedFix = VerifiedFix | { readonly title: string; readonly obstacle: string };

/** A size in a values file, a patch or a deployer, and a rendered field in which it has a say. */
export interface Feed {
  readonly kind: 'block' | 'quantity' | 'count';
  readonly place: Origin;
  /** A later file may be what sets it in the end. */
  readonly field: Origin;
  readonly subject: Subject;
  readonly container: string | undefined;
}

/** Tells the user, in one place, that something is not counted. */
export interface RenderNotice {
  readonly file: string;
  readonly span: Span;
  readonly message: string;
  readonly remotes: readonly Remote[];
  /** Those that it is about. */
  readonly renders: readonly RenderId[];
}

/** Something that may ask for resources, and that no total holds. What is undefined is not known. */
export interface NotCounted extends Gap {
  readonly location: Location;
  readonly kind: string | undefined;
  readonly name: string | undefined;
  readonly environment: string | undefined;
  readonly namespace: string | undefined;
}

/** The files that renders are made for. The whole plan is rendered in any case, so this decides order and tracing. */
export interface RenderScope {
  /** The files whose findings must be traced to their source. */
  readonly traced: readonly string[];
  /** The files that get hovers and hints, the most urgent first. Their renders come first, and are traced too. */
  readonly open: readonly string[];
  /** The parts of the open files that are on screen. The renders that their sizes reach come first of all. */
  readonly visible?: readonly Location[];
}

export interface DueOptions {
  /** A run that failed is due again only with other inputs, or for one of these causes. */
  readonly retried?: readonly RenderFailure['cause'][];
  /** The runs in progress. Those that are still up to date are returned too, so that more urgent runs do not cancel them. */
  readonly running?: readonly RenderJob[];
}
