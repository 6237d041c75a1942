// The result of looking for the files of a source.

/** The local files of a repository or a chart. */
export interface Checkout {
  readonly root: string;
  /** Replaces the path that the deployer gives, if the deployer's source is a copy of this folder of the repository. */
  readonly path?: string;
  /** Why this may not be the repository that the deployer names, as a sentence. */
  readonly assumption?: string | undefined;
}
