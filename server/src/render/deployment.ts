// How something comes to be in a cluster: by which object, into which environment, and how sure that is.
import type { Placement } from '../targets/bindings';
import type { Address } from './address';

/** An Argo CD or Flux object that deploys something. */
export interface Deployer {
  readonly kind: string;
  readonly name: string;
  readonly address: Address;
}

/** A value that Flux or an ApplicationSet puts in for a name. */
export interface Variable {
  readonly value: string;
  readonly address: Address | undefined;
  /** It is the number 0 or `false`, which a Go template treats as empty. The strings "0" and "false" are not. */
  readonly isZeroValue?: boolean;
}

export type Variables = Readonly<Record<string, Variable>>;

export interface Deployment extends Placement {
  /** Absent where only a guess or the folder gives the environment. */
  readonly by?: Deployer | undefined;
  /** The values file whose name is all that tells of it. */
  readonly guessedFrom?: string;
  /** Other objects that it takes values from. */
  readonly takesFrom?: readonly Address[];
  /** The files of its deployers that belong to its environment. */
  readonly ownFiles: readonly string[];
  /** What was put into the deployer's own text. */
  readonly parameters?: Variables | undefined;
  readonly substitution?: Substitution | undefined;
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
