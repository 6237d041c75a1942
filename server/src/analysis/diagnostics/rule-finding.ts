import type { Subject } from '../../capacity/predictions';
import type { Manifest } from '../../manifest/manifest';
import type { Finding, Rule } from '../../rules/rule';

/** A finding with its rule, before it has a range in a file or a severity. */
export interface RuleFinding {
  readonly rule: Rule;
  readonly finding: Finding;
  readonly manifest: Manifest;
  /** The object as deployed to one target. Undefined for a finding that follows from the text alone. */
  readonly subject?: Subject | undefined;
  /** The finding is about how one quantity is written. */
  readonly isAboutValue?: boolean;
  /** The finding is about a value that no render uses, so fixing it changes the rendered output. */
  readonly isAboutUnusedValue?: boolean;
}
