// Kustomize and Helm are the real programs. This is all that the rest of the engine knows of either.
import type { Memo } from '../base/memo';
import type { PersistentMap } from '../base/persistent-map';
import type { FieldPath, Origin, RenderId } from '../kubernetes/objects/origin';
import type { FileRole, Manifest } from '../manifest/manifest';
import type { SourceFile } from '../manifest/source-file';
import type { DraftMap } from '../syntax/edit/draft';
import type { Span, TreeNode } from '../syntax/tree';
import type { Lister, RenderedSource } from '../targets/bindings';
import type { Project } from '../targets/project';
import type { Address, AddressLookup } from './address';
import type { Deployment } from './deployment';
import type { Usage } from './idle';
import type { Recipe, RenderDestination, RenderFailure } from './job';
import type { Marked } from './markers';
import type { Remote, RemoteLocator } from './remotes';
import type { FileLookup, Tracer } from './trace';

export interface Paths {
  readonly files: readonly string[];
  /** With all that is inside them. */
  readonly folders: readonly string[];
}

export const NO_PATHS: Paths = { files: [], folders: [] };

/** What a run reads. */
export interface RenderInputs {
  /** What findings may be traced to. */
  readonly sources: Paths;
  /** All else that may change the output, such as a generator's `.env` file. */
  readonly data: Paths;
}

/** Something that one run of a renderer turns into objects. */
export interface Renderable<Settings = unknown> extends RenderedSource, RenderInputs {
  readonly renderer: Renderer<Settings>;
  /** Plain data that only its renderer reads. */
  readonly settings: Settings;
  readonly deployment: Deployment | undefined;
  /** The sources that belong to its environment, unlike a base or a chart, which others may use. */
  readonly ownFiles: readonly string[];
  /** A chart's default values need not be enough by themselves, where each environment has its own. */
  readonly mayFail?: boolean;
}

/** The facts from which a renderer works out what a workspace contains. */
export interface DiscoveryInputs {
  /** The results of the renderer's `summarise`, sorted by path. */
  readonly summaries: ReadonlyMap<string, unknown>;
  readonly projects: readonly Project[];
  /** The target of each symbolic link, by the path of the link. */
  readonly links: PersistentMap<string>;
  readonly locate: RemoteLocator;
}

/** What one renderer has found in a workspace, such as all the charts. `Catalog` combines those of all renderers. */
export interface Discovery {
  /** What is rendered unless a deployer says otherwise. */
  readonly renderables: readonly Renderable[];
  /** The files that hold the default values of `renderables`. */
  readonly defaultValuesFiles?: readonly string[];
  /** Returns how a file is to be decoded, or undefined if this renderer does not know the file. */
  roleOf(path: string): FileRole | undefined;
  /** Guesses the role of a file that no renderer knows. */
  likelyRoleOf?(path: string): FileRole | undefined;
  /** Whether a file is certain to be read: as an entry file, a template, values, a patch or a listed manifest. */
  isSource(path: string): boolean;
  /** Whether the files in a folder belong to this renderer, and so are not applied as plain manifests. */
  ownsFolder(folder: string): boolean;
  /** Returns the folders whose render reads a file or a folder without being told to by a deployer. */
  listFoldersReading(path: string): readonly string[];
  /** Returns the entry files that list a file of whole manifests. */
  listersOf?(path: string): readonly Lister[];
  /** Whether every entry file that lists a file may also change its values. */
  isRewrittenByListers?(path: string): boolean;
  /** Returns the files and folders that an entry file names. They are read even if git ignores them. */
  namedBy(entryFile: string): RenderInputs | undefined;
  /** Finds the reference to a value, such as `.Values.resources`, at an offset in a template. */
  referenceAt?(template: Manifest, offset: number, fileAt: FileLookup): ResolvedReference | undefined;
}

/** The sources of a render that hold values for templates, as opposed to objects or patches. */
export interface ValuesSources {
  readonly files: readonly string[];
  /** The deployers, ConfigMaps and Secrets that may hold inline values. */
  readonly documents: readonly Address[];
}

/** A template's reference to a value, with the places that set the value. */
export interface ResolvedReference extends Span {
  /** The path of the value. */
  readonly path: FieldPath;
  /** The folder of the chart. */
  readonly folder: string;
  readonly definitions: readonly { readonly origin: Origin; readonly node: TreeNode }[];
}

/** The files that a recipe is made from, as the user sees them. */
export interface FileView {
  /** Keeps what a renderer derives from files that many renders share. */
  readonly memo: Memo;
  readonly fileAt: FileLookup;
  /** Also of a template that is not parsed. */
  readonly textOf: (path: string) => string | undefined;
  readonly exists: (path: string) => boolean;
  /** The disk may say something else at this path, so a program must be given a copy. */
  readonly needsStage: (path: string) => boolean;
  /** At any depth, in order. */
  readonly filesIn: (folder: string) => readonly string[];
}

/** One run, and the sources that its output is traced to. */
export interface RunView extends Pick<FileView, 'fileAt' | 'memo'> {
  readonly originAt: AddressLookup;
  readonly output: SourceFile | undefined;
  readonly failure: RenderFailure | undefined;
  readonly marked: Marked | undefined;
  /** The sources have been edited since. */
  readonly isStale: boolean;
  /** Something was left out of it. */
  readonly isPartial: boolean;
}

/** For a field of a rendered document. */
export interface NewValue extends Origin {
  readonly value: string | number;
}

/** For the end of a list at the top of a source. */
export interface NewItem extends Origin {
  readonly item: DraftMap;
}

/** Gives the patch that sets some fields of one rendered object. Undefined if no patch can be written. */
export type Patcher = (values: readonly NewValue[]) => NewItem | undefined;

export interface Renderer<Settings = unknown, Found extends Discovery = Discovery> {
  readonly name: string;
  /** What it renders, to start a sentence: "Charts". */
  readonly pluralName: string;
  /** The names of the files that say what there is to render. */
  readonly entryNames: readonly string[];
  /** The key with which a target in the config names a folder for this renderer. */
  readonly targetKey?: string;
  /** The tracer cannot follow a size to its source without a marked run. Otherwise, markers only settle unclear cases. */
  readonly requiresMarkers: boolean;
  /** Plain data, so that an edit which leaves it equal changes nothing else. Undefined if the file is no entry after all. */
  summarise(entryFile: SourceFile): unknown;
  /** Whether a file other than an entry file may name further inputs, and must be summarised too. */
  mayNameInputs?(text: string): boolean;
  discover(inputs: DiscoveryInputs): Found;
  /** Returns every path that a file might name, even if the file does not parse. */
  guessNamedPaths?(file: string, text: string): string[];
  /** Returns the remote charts, bases and files that a render needs, whether or not they are fetched. */
  listRemotes(renderable: Renderable<Settings>): Remote[];
  findValuesSources?(renderable: Renderable<Settings>): ValuesSources;
  /** Whether a source is a template. A partial object in any other source is a patch. */
  isTemplate?(renderable: Renderable<Settings>, path: string): boolean;
  /** The files in its folders that belong to other renders. The program can still read them, but nothing is traced to them. */
  ignores?(renderable: Renderable<Settings>): (path: string) => boolean;
  /** Whether a source may change objects other than those that it holds or names. */
  mayAffectAnyObject?(renderable: Renderable<Settings>, path: string): boolean;
  recipeFor(
    renderable: Renderable<Settings>,
    files: FileView,
    destination: RenderDestination,
    isMarked: boolean,
  ): Recipe;
  tracerOf(renderable: Renderable<Settings>, run: RunView): Tracer;
  usageOf(renderable: Renderable<Settings>, run: RunView, files: FileView, trace: Tracer): Usage;
  /** Where its objects will go, if that is not simply the namespace that it is deployed to. Undefined for several. */
  namespaceOf?(renderable: Renderable<Settings>, deployedTo: string | undefined): string | undefined;
  /** What gives some rendered fields other values in this render alone, where none of its own files has a place for them. */
  patcherOf?(renderable: Renderable<Settings>, run: RunView, trace: Tracer): Patcher;
  /** Whether a source names a field of another by its path, and so needs it to stay there. */
  refersTo?(sourceText: string, path: FieldPath): boolean;
  /** Whether a source makes a quantity from the bare number at this path of the values. */
  addsUnit?(sourceText: string, path: FieldPath): boolean;
}

export function renderIdOf(...parts: string[]): RenderId {
  return parts.join('\0') as RenderId;
}

/** The file in the workspace that it stems from. Its own may be a fetched one, or be made on the stage. */
export function homeOf({ deployment, file }: Renderable): string {
  return deployment?.home ?? file;
}

/** The documents beyond its own sources that say how it is rendered. */
export function addressesOf({ deployment, configured }: Renderable): Address[] {
  return [
    ...(deployment?.by ? [deployment.by.address, ...(deployment.takesFrom ?? [])] : []),
    ...(configured?.set ? [{ file: configured.file, index: 0, path: [] }] : []),
  ];
}

/** Equal for two that are rendered alike from the same files. */
export function settingsTextOf(renderable: Renderable): string {
  // Where a value is written has no bearing on the output, and a kustomization is among the files.
  const bearing = (key: string, value: unknown): unknown =>
    (key === 'address' && typeof value === 'object') || key === 'closure' ? undefined : value;
  const { settings, deployment, configured } = renderable;
  return JSON.stringify([settings, deployment?.namespace, configured?.namespace], bearing);
}
