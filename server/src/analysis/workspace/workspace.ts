import { countLeading } from '../../base/collections';
import { PersistentMap } from '../../base/persistent-map';
import { Layout } from '../../deploy/layout';
import { EMPTY_PLAN } from '../../deploy/plan';
import type { Declaration } from '../../deploy/tool';
import type { SourceDocument } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import type { ManifestInFile, SourceFile } from '../../manifest/source-file';
import type { RenderResult } from '../../render/job';
import type { MarkedOutput } from '../../render/markers';
import { isFetchedPath } from '../../render/remotes';
import type { Renderable } from '../../render/renderer';
import { Catalog, type FileSummary } from '../../render/renderers';
import { getBoundObjects, type BoundSource } from '../../targets/bound-source';
import type { FolderNamespaces } from '../../targets/folder-namespaces';
import { EMPTY_INDEX, type ObjectIndex } from '../../targets/object-index';
import type { TargetObject } from '../../targets/target-object';
import type { Unreadable, UsageFile } from '../../usage/usage-file';
import { NO_INPUTS, type FileContent, type Inputs } from '../inputs';
import { createLocator, ProjectIndex } from './project-index';

export interface WorkspaceFile extends BoundSource {
  /** The content exactly as the host reported it. */
  readonly content: FileContent;
  /** The reason why the file could not be read as text, if any. */
  readonly unreadableReason: string | undefined;
  /** The file is open in a language other than YAML, and is not parsed. */
  readonly isOnlySearched: boolean;
}

/** The latest result of rendering one renderable. */
export interface Render {
  readonly renderable: Renderable;
  readonly result: RenderResult;
  readonly output: BoundSource | undefined;
  /** The output of an extra run in which unique numbers replace the sizes, so that they can be traced. */
  readonly marked: MarkedOutput | undefined;
  /** The run succeeded, so its objects are in a target. */
  readonly isActive: boolean;
  /** The sources have changed since the run. The old output stays in use until the next run finishes. */
  readonly isStale: boolean;
}

/** All files and renders, parsed and indexed. A workspace is immutable, and shares unchanged parts with the next. */
export interface Workspace {
  readonly inputs: Inputs;
  readonly projects: ProjectIndex;
  /** What the renderers have read from their entry files, by path. */
  readonly summaries: PersistentMap<FileSummary>;
  /** The deployers, such as Argo CD Applications, and the objects that they refer to, by path. */
  readonly declared: PersistentMap<readonly Declaration[]>;
  readonly layout: Layout;
  readonly folderNamespaces: FolderNamespaces;
  readonly files: PersistentMap<WorkspaceFile>;
  readonly renders: PersistentMap<Render>;
  /** The parsed outputs by job id, including those that are in no target. `key` has the settings of the parse. */
  readonly parsedOutputs: PersistentMap<{ readonly key: string; readonly source: SourceFile }>;
  readonly objects: ObjectIndex;
  readonly usageFiles: PersistentMap<UsageFile | Unreadable>;
}

export const EMPTY_WORKSPACE: Workspace = {
  inputs: NO_INPUTS,
  projects: ProjectIndex.EMPTY,
  summaries: PersistentMap.empty(),
  declared: PersistentMap.empty(),
  layout: new Layout(
    new Catalog([], {
      projects: [],
      links: NO_INPUTS.links,
      locate: createLocator(ProjectIndex.EMPTY, NO_INPUTS.cache),
    }),
    EMPTY_PLAN,
  ),
  folderNamespaces: PersistentMap.empty(),
  files: PersistentMap.empty(),
  renders: PersistentMap.empty(),
  parsedOutputs: PersistentMap.empty(),
  objects: EMPTY_INDEX,
  usageFiles: PersistentMap.empty(),
};

/** Lists the user's files in order, without fetched files. */
export function listUserPaths({ disk, searchedTexts, buffers, cache }: Inputs): string[] {
  return [...new Set([...disk.keys(), ...searchedTexts.keys(), ...buffers.keys()])]
    .filter((path) => !isFetchedPath(cache, path))
    .sort();
}

export function getRawText({ files }: Workspace, path: string): string | undefined {
  const content = files.get(path)?.content;
  return typeof content === 'string' ? content : undefined;
}

/** Returns the current version of the file or the output that a document came from. */
export function findSource({ files, renders }: Workspace, { file, render }: SourceDocument): BoundSource | undefined {
  return render === undefined ? files.get(file) : renders.get(render)?.output;
}

/** Returns undefined for a document that an edit has replaced. */
export function findManifest(workspace: Workspace, document: SourceDocument): ManifestInFile | undefined {
  return findSource(workspace, document)?.source.findManifest(document);
}

export function listTargetObjects(workspace: Workspace, document: SourceDocument): readonly TargetObject[] {
  const bound = findSource(workspace, document);
  return bound ? getBoundObjects(bound, document) : [];
}

/** Lists the successful renders that read a file, and the renders that those deploy in turn. */
export function listActiveRenders({ layout, renders }: Workspace, path: string): Render[] {
  const downstream = renders.size === 0 ? [] : layout.listDownstreamRenders(path);
  return downstream.flatMap(({ id }) => renders.get(id) ?? []).filter(({ isActive }) => isActive);
}

export function listManifests(bound: BoundSource | undefined): Manifest[] {
  return bound?.source.manifests.map(({ manifest }) => manifest) ?? [];
}

export function areAllActive({ renders }: Workspace, renderables: readonly Renderable[]): boolean {
  return renderables.every(({ id }) => renders.get(id)?.isActive);
}

/** Lists the keys of a map that are paths inside a folder, at any depth, in order. */
export function listPathsBelow(files: PersistentMap<unknown>, folder: string): string[] {
  const sorted = files.sortedKeys();
  const findFirstIndex = (start: string): number => countLeading(sorted, (path) => path < start);
  // "0" is the character that follows "/".
  return sorted.slice(findFirstIndex(`${folder}/`), findFirstIndex(`${folder}0`));
}
