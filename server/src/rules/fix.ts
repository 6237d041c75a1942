import { Memo } from '../base/memo';
import type { NodeTotals } from '../capacity/node-totals';
import type { QuotaTotals } from '../capacity/quota-totals';
import type { Origin, SourceDocument } from '../kubernetes/objects/origin';
import type { NodeSet } from '../kubernetes/scheduling/node-set';
import type { Remedy } from '../kubernetes/validation/problem';
import type { FieldChange } from '../syntax/edit/changes';
import type { Measured } from '../usage/recommendation';

/** Says how far an edit may reach, where the edited text also feeds other containers or environments. */
export interface EditPolicy {
  /** The value suits only one environment, whichever rule proposes it. */
  readonly isPerEnvironment?: boolean;
  /** Who else may get the value: targets that want the same fix (the default), or containers for which it is safe. */
  readonly sharing?: 'same-fix' | 'safe-size';
  /** If the place that sets the value must stay, the value may go into an override, a new patch or a common file. */
  readonly mayRelocate?: boolean;
  /** The edit is rejected if it adds a finding that pods do not fit a quota or the nodes, even a warning. */
  readonly mustFit?: boolean;
}

export type Edit = FieldChange & {
  readonly document: SourceDocument;
  /** Where a proposed size comes from. A guess is a starting value, which says nothing of the container's needs. */
  readonly valueSource?: 'guess' | 'measurement';
  readonly policy?: EditPolicy;
  /** If the edit adds a patch, the edits of rendered output that the patch makes. */
  readonly patchedValues?: readonly Edit[];
};

export interface Fix {
  readonly title: string;
  /** A safe fix changes no value that Kubernetes accepts today, and guesses no number and no unit. */
  readonly safe: boolean;
  readonly edits: readonly Edit[];
  /** The fix restores what the user meant to write, so any error that follows was only hidden before. */
  readonly corrects?: boolean;
  /** A bulk run makes the fix only if its rule is named, because the fix is a decision or a risky guess. */
  readonly explicitOnly?: boolean;
  /** A bulk run never makes the fix, because only a person can judge whether the workload still works with it. */
  readonly interactiveOnly?: boolean;
}

export const DEFAULT_STARTING_VALUES = {
  cpuRequest: '100m',
  memoryRequest: '128Mi',
  cpuLimit: '1',
  memoryLimit: '256Mi',
};
export type StartingValues = Readonly<typeof DEFAULT_STARTING_VALUES>;

/** What other workloads take of a workload's quotas and nodes. */
export interface CapacityInUse {
  readonly quotaTotals: QuotaTotals;
  readonly nodes: NodeSet;
  readonly nodeTotals: NodeTotals;
}

/** What a fix may consult when it chooses a value. The nodes are counted only where there are measurements. */
export interface FixContext extends CapacityInUse {
  readonly starting: StartingValues;
  readonly measured: Measured;
  readonly memo: Memo;
}

export function set(origin: Origin, value: string | number): Edit {
  // An annotation must be a string, even if it looks like a number.
  return /annotations$/i.test(String(origin.path.at(-2)))
    ? setText(origin, String(value))
    : { ...origin, kind: 'set', value };
}

export function setText(origin: Origin, value: string): Edit {
  return { ...origin, kind: 'set', value, isText: true };
}

export function setGuessed(origin: Origin, value: string): Edit {
  return { ...set(origin, value), valueSource: 'guess' };
}

/** Returns an edit that sets a size which follows from one container's measured use in one environment. */
export function setMeasured(origin: Origin, value: string): Edit {
  const policy: EditPolicy = { isPerEnvironment: true, sharing: 'safe-size', mayRelocate: true, mustFit: true };
  return { ...set(origin, value), valueSource: 'measurement', policy };
}

export function correctionFix(title: string, safe: boolean, ...edits: Edit[]): Fix {
  return { title, safe, edits, corrects: true };
}

export function unsafeFix(title: string, ...edits: Edit[]): Fix {
  return { title, safe: false, edits };
}

/** Returns a fix that a person must choose, because it changes policy, lowers the pod count or allows downtime. */
export function decisionFix(title: string, ...edits: Edit[]): Fix {
  return { title, safe: false, edits, explicitOnly: true };
}

export function changeTo(origin: Origin, value: string | number, safe = false): Fix {
  return correctionFix(`Change to ${value}`, safe, set(origin, value));
}

export function renameTo(origin: Origin, to: string, safe: boolean): Fix {
  return correctionFix(`Rename to ${to}`, safe, { ...origin, kind: 'rename', to });
}

export function addSpace(origin: Origin, kind: 'respell' | 'space', safe: boolean): Fix {
  return correctionFix('Add a space after the colon', safe, { ...origin, kind });
}

export function toFix({ title, origin, text }: Remedy): Fix {
  return unsafeFix(title, set(origin, text));
}
