// Describes how a render or a file reaches a cluster: through which deployer, and into which environment.
import type { FieldPath } from '../kubernetes/objects/origin';
import type { DeployDestination } from '../targets/bindings';
import type { Pin } from '../targets/pins';
import type { Address } from './address';
import type { InlineValues, Parameter, UnfetchedValues } from './release-values';

/** An object that deploys something, such as an Argo CD Application or a Flux HelmRelease. */
export interface Deployer {
  readonly kind: string;
  readonly name: string;
  readonly address: Address;
}

/** A value that a deployment tool substitutes for a name, with the place where the user can change it. */
export interface Variable {
  readonly value: string;
  readonly address: Address | undefined;
}

export type Variables = Readonly<Record<string, Variable>>;

/** A pin, with the field that names it. */
export interface WrittenPin extends Pin {
  readonly address: Address;
}

export interface Deployment extends DeployDestination {
  /** Absent if the environment is only guessed from the name of a file or a folder. */
  readonly by?: Deployer | undefined;
  /** The values file, such as values-prod.yaml, from whose name the deployment is guessed. */
  readonly guessedFrom?: string;
  /** The other documents from which the deployer takes values. */
  readonly takesFrom?: readonly Address[];
  /** The pins that lead here, nearest first. A finding in a pinned file is shown on one of them. */
  readonly writtenPins?: readonly WrittenPin[] | undefined;
  /** The branches, other than the default one, that the deployer names and for which the working tree is read. */
  readonly branches?: readonly Pick<WrittenPin, 'name' | 'address'>[];
  /** The deployers' files that belong to this environment alone, and so are the best place for a fix. */
  readonly ownFiles: readonly string[];
  /** The parameters that were filled into the deployer's own template. */
  readonly parameters?: Variables | undefined;
  readonly templatePatch?: TemplatePatch | undefined;
  /**
   * Set if the deployer does not name its cluster, but has `selected` it among the known ones, or deploys to its `own`,
   * whose name is known. Where several roots are alternatives, such a cluster belongs to only one of them.
   */
  readonly clusterChoice?: 'selected' | 'own' | undefined;
  /** For a gap, every file and folder that the source may read, if the deployer's own text does not show them. */
  readonly namedPaths?: readonly string[];
  /** For a gap, this takes the place of the deployer's document in a comparison, if that document deploys more. */
  readonly summary?: GapSummary;
  readonly substitution?: Substitution | undefined;
  /** If the chart is not fetched, the values that it would be given. */
  readonly unfetchedValues?: UnfetchedValues | undefined;
}

/** What a deployment tool has worked out about a source that is not counted. */
export interface GapSummary {
  /** Changes with the chart or its version, and with any other setting that may change the sizes in an unknown way. */
  readonly source: string;
  readonly values: readonly InlineValues[];
  readonly parameters: readonly Parameter[];
  /** The members of `namedPaths` that have no effect beyond `values` and `parameters`. */
  readonly evaluatedFiles: readonly string[];
}

/** A template whose output is merged into the deployer's own template. */
export interface TemplatePatch {
  readonly address: Address;
  readonly text: string;
  /** The fields of the deployer's document that the output replaces. */
  readonly paths: readonly FieldPath[];
}

/** The variables that a deployment tool replaces in the output of a render. */
export interface Substitution {
  readonly variables: Variables;
  /** False if a name that is not among `variables` may still have a value. */
  readonly isComplete: boolean;
  readonly hasSecrets: boolean;
  /** Returns the output as it reaches the cluster. */
  readonly apply: (output: string, substitution: Substitution) => string;
}

const LONE_VARIABLE =
  /^\$\{(\w+)(?::?[=-][^}]*)?\}$|^\{\{-?\s*\$?\.?([\w./-]*\w)\s*(?:\|\s*(?:quote|toString|default [^|{}]+?)\s*)*-?\}\}$/;
const LONE_LOOKUP = /^\{\{-?\s*index \$?\.([\w.]+) +"([^"]+)"\s*-?\}\}$/;

/** Returns the name of the variable that a text consists of: `${name}`, `{{ .name | quote }}` or `{{ index .map "key" }}`. */
export function findLoneVariable(text: string): string | undefined {
  const [, shellName, templateName] = LONE_VARIABLE.exec(text) ?? [];
  return shellName ?? templateName ?? LONE_LOOKUP.exec(text)?.slice(1).join('.');
}
