import { isDeepEqual } from '../base/collections';
import { areSameInputs } from '../base/memo';
import type { RenderId } from '../kubernetes/objects/origin';
import type { DecodeOptions } from '../manifest/manifest';
import type { Gap } from './gap';
import type { Markers } from './markers';

/** Stands in a command for the scratch folder in which a run's copies are made. */
export const STAGE = '\0';

/** Where a render's own folder is copied if it cannot be read in place. Error messages name the original instead. */
export const STAGED_FOLDER = `${STAGE}/.chart`;

/** Where a path is within the stage. A drive letter becomes a folder. */
export function staged(path: string): string {
  return `${STAGE}/${path.replace(/^\/+|:/g, '')}`;
}

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
}

export interface Step {
  /** The first whose program is installed is run. None may enable plugins, fetching or writing. */
  readonly commands: readonly Command[];
  /** The staged file that takes its output, for the next step. */
  readonly into?: string;
}

/** A file on the stage: a copy of one on disk, or a text of its own. */
export type StagedFile = { readonly path: string } & ({ readonly from: string } | { readonly text: string });

/** How to render something. The user's files are only read: whatever must differ from them is made on the stage. */
export interface Recipe {
  readonly steps: readonly Step[];
  /** A later one replaces an earlier one of the same path. */
  readonly stage: readonly StagedFile[];
  /** Programs that the commands start themselves. */
  readonly helpers?: readonly string[];
  /** What is left out. With no steps, that is everything. */
  readonly gaps: readonly Gap[];
  /** For a run that is made only to see where values come out. */
  readonly markers?: Markers | undefined;
  /** Its output's Secrets are read in turn. */
  readonly secrets?: 'needed' | undefined;
  /** Values from a Secret may come out in any object. */
  readonly takesSecrets?: boolean | undefined;
}

/** A file's text, or a digest where the text is not kept. An absent file has neither. */
export interface InputVersion {
  readonly text: string | undefined;
  readonly digest: string | undefined;
}

/** One run that the host is asked to make. Equal jobs give equal output. */
export interface RenderJob extends Recipe, JobBasis {}

/** What a program is told of where its output goes. */
export interface RenderDestination {
  /** For objects that name none. */
  readonly namespace: string | undefined;
  /** Undefined where it is not known. */
  readonly kubernetesVersion: string | undefined;
}

/** What a job's recipe follows from. A save may move a file off the stage, and yet changes no output. */
export interface JobBasis extends RenderDestination {
  readonly id: RenderId;
  readonly renderer: string;
  readonly folder: string;
  /** The settings of what it renders, to tell when they have changed. */
  readonly settings: string;
  /** How its output will be decoded, which decides what is kept of it. */
  readonly decoding: DecodeOptions;
  /** By path. */
  readonly inputs: ReadonlyMap<string, InputVersion>;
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

export function isSameJob(left: JobBasis, right: JobBasis): boolean {
  if (left === right) return true;
  return (
    left.settings === right.settings &&
    left.namespace === right.namespace &&
    left.kubernetesVersion === right.kubernetesVersion &&
    (areSameInputs(left.decoding, right.decoding) || isDeepEqual(left.decoding, right.decoding)) &&
    left.inputs.size === right.inputs.size &&
    [...left.inputs].every(([path, input]) => {
      const other = right.inputs.get(path);
      return other !== undefined && areSameInputs(input, other);
    })
  );
}
