import { isDeepEqual } from '../base/collections';
import { areSameInputs } from '../base/memo';
import type { RenderId } from '../kubernetes/objects/origin';
import type { DecodeOptions } from '../manifest/manifest';
import type { Gap } from './gap';
import type { Markers } from './markers';
import type { SchemaViolation } from './schema-violation';

/** The placeholder for the staging folder, a temporary folder for the files that must differ from those on disk. */
export const STAGE = '\0';

/** Where a render's own folder is copied if it cannot be read in place. Error messages name the original instead. */
export const STAGED_FOLDER = `${STAGE}/.chart`;

/** Returns the path of a file's copy in the staging folder. A drive letter becomes a folder. */
export function toStagedPath(path: string): string {
  return `${STAGE}/${path.replace(/^\/+|:/g, '')}`;
}

/** Helm has this flag since 3.16. */
export const SKIP_SCHEMA_FLAG = '--skip-schema-validation';

export interface ProgramCommand {
  readonly program: string;
  readonly args: readonly string[];
  /** The cause and the remedy to report if the program is too old to know one of the flags. */
  readonly whenTooOld?: string;
  /** Environment variables to set for the program. */
  readonly variables?: Readonly<Record<string, string>>;
  /** The error message is not shortened, because a deployment tool reads it. */
  readonly keepsWholeError?: boolean;
}

export interface Step {
  /** Alternatives, of which the first that is installed runs. None may enable plugins, fetching or writing. */
  readonly commands: readonly ProgramCommand[];
  /** The staged file that receives the output, for the next step to read. */
  readonly into?: string;
}

/** A file in the staging folder: either a copy of a file on disk, or a given text. */
export type StagedFile = { readonly path: string } & ({ readonly from: string } | { readonly text: string });

/** The commands that make one render. They only read the user's files, and anything that must differ is staged. */
export interface Recipe {
  readonly steps: readonly Step[];
  /** The output, if the renderer has computed it without a program. There are no steps then, and nothing is cached. */
  readonly output?: string;
  /** A later file replaces an earlier file with the same path. */
  readonly stage: readonly StagedFile[];
  /** Programs that the commands start themselves. */
  readonly helpers?: readonly string[];
  /** The reasons why parts of the input are left out. If there are no steps, nothing is rendered at all. */
  readonly gaps: readonly Gap[];
  /** The first step is `helm template` on a chart that may have a values.schema.json, which the host makes safe to check. */
  readonly checksSchema?: boolean;
  /** Present only for a marked run. */
  readonly markers?: Markers | undefined;
  /** The Secrets in the output must be kept, because a deployer may take values from them. */
  readonly secrets?: 'needed' | undefined;
  /** Values from a Secret may appear in any object of the output. */
  readonly takesSecrets?: boolean | undefined;
  /** The output is text for a deployment tool to plan with. It holds no objects, and is kept whole. */
  readonly isRawOutput?: boolean;
}

/** A file's text, or a digest where the text is not kept. An absent file has neither. */
export interface InputVersion {
  readonly text: string | undefined;
  readonly digest: string | undefined;
}

/** One run that the host is asked to perform. Equal jobs give equal output. */
export interface RenderJob extends Recipe, JobBasis {}

export interface RenderRequest extends Pick<JobBasis, 'namespace' | 'kubernetesVersion'> {
  /** Markers are to replace the sizes in the sources. */
  readonly isMarked: boolean;
}

/** The facts that determine a job's output. The recipe is not one: saving a file changes it, but not the output. */
export interface JobBasis {
  readonly id: RenderId;
  readonly renderer: string;
  readonly folder: string;
  /** The namespace for objects that specify none. */
  readonly namespace: string | undefined;
  readonly kubernetesVersion: string | undefined;
  /** The serialised settings of the renderable, for detecting changes. */
  readonly settings: string;
  /** The options for decoding the output, which decide the fields that are kept. */
  readonly decoding: DecodeOptions;
  /** The version of each input file, by path. */
  readonly inputs: ReadonlyMap<string, InputVersion>;
}

export interface RenderFailure {
  readonly cause: 'missing' | 'timeout' | 'failed';
  readonly message: string;
}

export type RenderOutcome = ({ readonly output: string } | { readonly failure: RenderFailure }) & {
  /** Present if Helm has rejected the values because of a schema. Any output comes from a run without the check. */
  readonly violations?: readonly SchemaViolation[] | undefined;
};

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
      const counterpart = right.inputs.get(path);
      return counterpart !== undefined && areSameInputs(input, counterpart);
    })
  );
}
