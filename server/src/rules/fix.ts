import type { NodeTotals } from '../capacity/node-totals';
import type { QuotaTotals } from '../capacity/quota-totals';
import type { Origin, SourceDocument } from '../kubernetes/objects/origin';
import type { NodeSet } from '../kubernetes/scheduling/node-set';
import type { Remedy } from '../kubernetes/validation/problem';
import type { FieldChange } from '../syntax/edit/changes';
import type { Measured } from '../usage/advice';

/** Says how far an edit may reach, where the edited text also feeds other containers or other environments. */
export interface EditPolicy {
  /** The value suits only one environment, whichever rule proposes it. */
  readonly isPerEnvironment?: boolean;
  /**
   * Who else may get the new value. With `same-fix`, which is the default, other targets may if they have a finding with
   * the same fix. With `safe-size`, other containers of the same environment may if the size is safe for them.
   */
  readonly sharing?: 'same-fix' | 'safe-size';
  /** If the text that sets the value cannot be edited, the value may go into an override, a new patch or a common file. */
  readonly mayRelocate?: boolean;
  /** The edit is rejected if it leaves more pods without room in a quota or on the nodes, even where that is no error. */
  readonly mustFit?: boolean;
}

export type Edit = FieldChange & {
  readonly document: SourceDocument;
  /** Where a proposed size comes from. A guess is only a starting value, and says nothing of what the container needs. */
  readonly valueSource?: 'guess' | 'measurement';
  readonly policy?: EditPolicy;
  /** For a new patch, the values in it. */
  readonly standsFor?: readonly Edit[];
};

export interface Fix {
  readonly title: string;
  /** Changes no value that Kubernetes accepts today, and guesses no number and no unit. */
  readonly safe: boolean;
  readonly edits: readonly Edit[];
  /** It restores what the user meant to write, so an error that follows was there before, unseen. */
  readonly corrects?: boolean;
  /**
   * A bulk run makes the fix only if its rule is named. The fix is a decision, or a risky guess: a memory limit, or the
   * workload that some values were meant for.
   */
  readonly onRequest?: boolean;
}

export const DEFAULT_STARTING_VALUES = {
  cpuRequest: '100m',
  memoryRequest: '128Mi',
  cpuLimit: '1',
  memoryLimit: '256Mi',
};
export type StartingValues = Readonly<typeof DEFAULT_STARTING_VALUES>;

/** What others take of a workload's quotas and nodes. */
export interface Room {
  readonly quotaTotals: QuotaTotals;
  readonly nodes: NodeSet;
  readonly nodeTotals: NodeTotals;
}

/** What a fix may consult when it chooses a value. The nodes are counted only where there are measurements. */
export interface FixContext extends Room {
  readonly starting: StartingValues;
  readonly measured: Measured;
}

export function set(origin: Origin, value: string | number): Edit {
  // An annotation is text, even where it reads as a number.
  return /annotations$/i.test(String(origin.path.at(-2)))
    ? setText(origin, String(value))
    : { ...origin, kind: 'set', value };
}

export function setText(origin: Origin, value: string): Edit {
  return { ...origin, kind: 'set', value, isText: true };
}

export function guess(origin: Origin, value: string): Edit {
  return { ...set(origin, value), valueSource: 'guess' };
}

/** Returns an edit that sets a size which follows from one container's measured use in one environment. */
export function setMeasured(origin: Origin, value: string): Edit {
  const policy: EditPolicy = { isPerEnvironment: true, sharing: 'safe-size', mayRelocate: true, mustFit: true };
  return { ...set(origin, value), valueSource: 'measurement', policy };
}

export function correction(title: string, safe: boolean, ...edits: Edit[]): Fix {
  return { title, safe, edits, corrects: true };
}

export function unsafe(title: string, ...edits: Edit[]): Fix {
  return { title, safe: false, edits };
}

/** A fix that a person must choose, because it changes policy, lowers the number of pods or allows downtime. */
export function decision(title: string, ...edits: Edit[]): Fix {
  return { title, safe: false, edits, onRequest: true };
}

export function changeTo(origin: Origin, value: string | number, safe = false): Fix {
  return correction(`Change to ${value}`, safe, set(origin, value));
}

export function renameTo(origin: Origin, to: string, safe: boolean): Fix {
  return correction(`Rename to ${to}`, safe, { ...origin, kind: 'rename', to });
}

export function addSpace(origin: Origin, kind: 'respell' | 'space', safe: boolean): Fix {
  return correction('Put a space after the colon', safe, { ...origin, kind });
}

export function fixOf({ title, origin, text }: Remedy): Fix {
  return unsafe(title, set(origin, text));
}
