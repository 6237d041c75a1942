// The interface of a deployment tool. Each tool implements it in a folder of its own, and has a row in tools.ts.
import type { SourceFile } from '../manifest/source-file';
import { Data } from '../render/data';
import type { Deployer, Deployment } from '../render/deployment';
import type { Gap } from '../render/gap';
import type { BuildOptions } from '../render/kustomize/build';
import type { Renderable } from '../render/renderer';
import type { DeclarationTraits, DeclaredObject, ParsedDeclaration } from './declared-object';
import type { PathPattern, RepositoryLookup } from './path-patterns';
import type { SourceResolver, WorkspaceFiles } from './sources';

export interface DeploymentTool {
  /** The Kubernetes objects that the tool reads, by API group and kind. */
  readonly kinds: readonly DeclaredKind[];
  /** Finds the declarations that are not objects of `kinds`, such as a file that is recognised by its name. */
  findDeclarations?(file: SourceFile): DeclaredObject[];
  /** Returns what a deployer deploys, with one entry for each of its sources. */
  plan(deployer: DeployerObject): DeploySpec[];
  /** Returns every path that a deployer may deploy. This is asked when `plan` could not follow the deployer. */
  listPaths(deployer: Data, findRepository: RepositoryLookup, gap?: Gap): PathPattern[];
  /** Whether a field of a deployer, given by its keys, selects the repository, chart, revision or folder. */
  isSourceField(keys: readonly string[]): boolean;

  /** Returns the ConfigMaps and Secrets from which a deployer takes values or variables. */
  listStoreReferences?(deployer: Declaration): StoreReference[];
  /** Returns what a deployer does to a folder, so that the folder's files can be checked before any render is done. */
  describeFolder?(deployer: Declaration, workspace: WorkspaceFiles): DeployedFolder | undefined;
  /** Whether a change to a file that `plan` neither declares nor reads may still change the result of `plan`. */
  affectsPlan?(path: string, oldText: string | undefined, newText: string | undefined): boolean;
  /** Whether the tool may read the labels, ConfigMaps, Secrets and variables in an output that has deployers. */
  mayReadOutput?(output: string): boolean;
  /** Searches a text, which may be a template, for a setting that `findDeclarations` would return. */
  mayHoldSettings?(text: string): boolean;
  /** Matches the `group/kind` of the objects whose `resources` blocks are values or patches, and are not pods. */
  readonly valueHolders?: RegExp;
  /** Maps a deployer's key to another key under which the same values can be written. */
  readonly keyAliases?: readonly (readonly [alias: string, key: string])[];
  /** Matches the annotations from which the tool takes instructions. */
  readonly annotations?: RegExp;
  /** A deployer names its destination, so one that cannot be read may deploy to any cluster. */
  readonly deploysToAnyCluster?: boolean;
  /** The subfolder of a cluster's folder in which the tool keeps its own manifests. */
  readonly bootstrapFolder?: string;
  /** How to build a kustomization that lists the tool's deployers or sources, until its own deployer is known. */
  readonly buildOptions?: BuildOptions;
}

export interface DeclaredKind extends DeclarationTraits {
  readonly group: string;
  /** Absent for every kind of the group. */
  readonly kind?: string;
  /** Findings may be traced to any field of the object, as to those of a deployer. */
  readonly holdsValues?: boolean;
}

export interface Declaration extends ParsedDeclaration {
  readonly tool: DeploymentTool;
}

export interface Setting {
  readonly declaration: Declaration;
  /** The deployer's root deploys its `own` settings, and is taken to have the `shared` ones. The others are `foreign`. */
  readonly reach: 'own' | 'shared' | 'foreign';
}

/** A deployer, such as an Argo CD Application, in one environment, with access to the other objects there. */
export interface DeployerObject {
  readonly by: Deployer;
  readonly data: Data;
  /** The workspace file that holds the deployer, or that leads to the render which produces it. */
  readonly home: string;
  readonly sources: SourceResolver;
  /** The tool's settings in the deployer's project. */
  readonly settings: readonly Setting[];
  /** The cluster that the deployer is in has been named by the config or by another deployer. */
  readonly isClusterNamed: boolean;
  readonly namespace: string | undefined;
  /** Unless the source is optional, planning waits for other deployers to supply a source that is not yet deployed. */
  readonly findSource: (reference: DeclarationReference, isOptional?: boolean) => Declaration | undefined;
  /** Lists the deployed sources of one kind. Planning waits until no other deployer can supply more. */
  readonly listSources: (kind: string) => Declaration[];
  /** Finds a ConfigMap or a Secret that is deployed, or else is written in one of `files`. */
  readonly findStore: (reference: DeclarationReference, files?: readonly string[]) => Declaration | undefined;
  /**
   * Returns the last output of a render whose recipe has `isRawOutput`, or else the gap to report. The deployer is
   * planned again whenever the result changes. Renders are told apart by their id and the order of the calls.
   */
  readonly readRender: (renderable: Renderable) => string | Gap;
}

export type DeclarationReference = Pick<DeclaredObject, 'kind' | 'name' | 'namespace'>;

/** What a deployer deploys from one of its sources, and where to. */
export interface DeploySpec extends Omit<Deployment, 'environment' | 'home' | 'ownFiles'> {
  readonly by: Deployer;
  /** Undefined for the cluster that the deployer itself is in, and null if the cluster is not known. */
  readonly cluster?: string | null | undefined;
  readonly source: DeploySource;
  /** The folder from which the whole cluster is synced. It represents the cluster, wherever the deployer is written. */
  readonly clusterFolder?: string | undefined;
}

export type DeploySource =
  | RenderSource
  /** Plain manifests. `partialGap` says why further files cannot be read. */
  | { readonly files: readonly string[]; readonly partialGap?: Gap | undefined }
  /** Nothing is counted from these files and folders, such as a disabled release's chart, not even by themselves. */
  | { readonly claimedPaths: readonly string[] }
  /** The source cannot be followed. `claimedFolder` is deployed all the same, and so is not checked by itself. */
  | { readonly gap: Gap; readonly claimedFolder?: string | undefined };

export interface RenderSource {
  readonly renderable: Renderable<{ readonly takesSecrets?: boolean }>;
  /** A required values file does not exist. */
  readonly lacksValues?: boolean;
}

export interface StoreReference {
  readonly name: string;
  readonly key: string;
  /** The path of the single value that the store's entry `key` sets, in the syntax of `--set`. */
  readonly targetPath: string | undefined;
}

export interface DeployedFolder {
  readonly folder: string;
  /** The namespace that the deployer gives to every object in the folder. */
  readonly namespace: string | undefined;
  /** If the deployer may change replicas, resources or quotas, the sentence that says so in a finding. */
  readonly rewriteNotice: string | undefined;
}
