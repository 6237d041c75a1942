import type { QuotaTotals } from '../capacity/quota-totals';
import type { Origin, SourceDocument } from '../kubernetes/objects/origin';
import type { Remedy } from '../kubernetes/validation/problem';
import type { FieldChange } from '../syntax/edit/changes';

export type Edit = FieldChange & { readonly document: SourceDocument };

export interface Fix {
  readonly title: string;
  /** Changes no value that Kubernetes accepts today, and guesses no number. */
  readonly safe: boolean;
  readonly edits: readonly Edit[];
}

export const DEFAULT_STARTING_VALUES = {
  cpuRequest: '100m',
  memoryRequest: '128Mi',
  cpuLimit: '1',
  memoryLimit: '256Mi',
};
export type StartingValues = Readonly<typeof DEFAULT_STARTING_VALUES>;

/** What a fix may consult when it chooses a value. */
export interface FixContext {
  readonly starting: StartingValues;
  readonly quotaTotals: QuotaTotals;
}

export function set(origin: Origin, value: string | number): Edit {
  return { ...origin, kind: 'set', value };
}

export function unsafe(title: string, ...edits: Edit[]): Fix {
  return { title, safe: false, edits };
}

export function changeTo(origin: Origin, value: string | number, safe = false): Fix {
  return { title: `Change to ${value}`, safe, edits: [set(origin, value)] };
}

export function renameTo(origin: Origin, to: string, safe: boolean): Fix {
  return { title: `Rename to ${to}`, safe, edits: [{ ...origin, kind: 'rename', to }] };
}

export function fixOf({ title, origin, text }: Remedy): Fix {
  return unsafe(title, set(origin, text));
}
