import type { Task } from '../base/task';
import type { SourceFile } from '../manifest/source-file';
import type { RemoteLocator } from '../render/remotes';
import type { Renderable } from '../render/renderer';
import type { Catalog } from '../render/renderers';
import type { Project } from '../targets/project';
import type { Declared } from './declared';

/** A git checkout, or a workspace folder that is in none. */
export interface Repository {
  readonly root: string;
  /** Of its remotes. */
  readonly urls: readonly string[];
}

/** All that a plan is made from. */
export interface WorkspaceFiles {
  readonly catalog: Catalog;
  readonly locate: RemoteLocator;
  /** By file. */
  readonly declared: ReadonlyMap<string, readonly Declared[]>;
  /** The YAML and JSON files at any depth, in order. */
  listManifestFiles(folder: string): readonly string[];
  jsonnetBelow(folder: string): readonly string[];
  exists(path: string): boolean;
  readText(path: string): string | undefined;
  /** It is neither ignored, nor fetched, nor outside the workspace. */
  isUserFile(path: string): boolean;
  isInWorkspace(path: string): boolean;
  findProject(path: string): Project;
  findRepository(path: string): Repository;
  /** The last output, if it may hold objects that a plan reads. */
  outputOf(renderable: Renderable): Task<SourceFile | undefined>;
}

/** Argo CD evaluates these. All that is known of them here is that they exist. */
export function isJsonnet(path: string): boolean {
  return path.endsWith('.jsonnet');
}
