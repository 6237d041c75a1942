import { isDeepEqual } from '../base/collections';
import { areSameInputs } from '../base/memo';
import type { RenderId } from '../kubernetes/objects/origin';
import type { Command } from './renderer';

/** A file as it is on disk: its text, or a digest where the text is not kept. An absent file has neither. */
export interface InputVersion {
  readonly text: string | undefined;
  readonly digest: string | undefined;
}

/** One run that the host is asked to make. Equal jobs give equal output. */
export interface RenderJob {
  readonly id: RenderId;
  readonly renderer: string;
  readonly folder: string;
  readonly commands: readonly Command[];
  readonly obstacle: string | undefined;
  /** By path. */
  readonly inputs: ReadonlyMap<string, InputVersion>;
  /** Stands for the whole disk where `inputs` may lack some of what the program reads, and is otherwise empty. */
  readonly wholeDisk: readonly object[];
}

export interface RenderFailure {
  readonly cause: 'missing' | 'timeout' | 'failed';
  readonly message: string;
}

export type RenderOutcome = { readonly output: string } | { readonly failure: RenderFailure };

export interface RenderResult {
  readonly job: RenderJob;
  readonly outcome: RenderOutcome;
}

export function isSameJob(left: RenderJob, right: RenderJob): boolean {
  const settingsOf = ({ commands, obstacle }: RenderJob): unknown => [commands, obstacle];
  return (
    isDeepEqual(settingsOf(left), settingsOf(right)) &&
    areSameInputs({ disk: left.wholeDisk }, { disk: right.wholeDisk }) &&
    left.inputs.size === right.inputs.size &&
    [...left.inputs].every(([path, input]) => {
      const other = right.inputs.get(path);
      return other !== undefined && areSameInputs(input, other);
    })
  );
}
