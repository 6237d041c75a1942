// The interface between the engine and a program, such as Helm or Kustomize, that turns source files into objects.
import type { Memo } from '../base/memo';
import type { PersistentMap } from '../base/persistent-map';
import type { FieldPath, Origin, RenderId } from '../kubernetes/objects/origin';
import type { FileRole, Manifest } from '../manifest/manifest';
import type { SourceFile } from '../manifest/source-file';
import type { DraftMap } from '../syntax/edit/draft';
import type { Span, TreeNode } from '../syntax/tree';
import type { Includer, RenderedSource } from '../targets/bindings';
import type { Project } from '../targets/project';
import type { Address, AddressLookup } from './address';
import type { Deployment } from './deployment';
import type { Recipe, RenderFailure, RenderRequest } from './job';
import type { MarkedOutput } from './markers';
import type { UnfetchedValues } from './release-values';
import type { Remote, RemoteLocator } from './remotes';
import type { RejectedValue, SchemaViolation } from './schema-violation';
import type { FileLookup, Tracer } from './trace';
import type { ValueReferences } from './unused-value';

export interface Paths {
  readonly files: readonly string[];
  /** Each folder includes everything inside it. */
  readonly folders: readonly string[];
}

export const NO_PATHS: Paths = { files: [], folders: [] };

/** The files that one run of a program reads. */
export interface RenderInputs {
  /** The files that findings may be traced to. */
  readonly sources: Paths;
  /** Other files that may change the output, such as a generator's `.env` file. */
  readonly data: Paths;
}

/** The input of one render, such as a chart with a set of values, or a kustomization. */
export interface Renderable<Settings = unknown> extends RenderedSource, RenderInputs {
  readonly renderer: Renderer<Settings>;
  /** Plain data that only `renderer` understands. */
  readonly settings: Settings;
  readonly deployment: Deployment | undefined;
  /** The sources that belong to this environment alone, unlike a shared base or chart. */
  readonly ownFiles: readonly string[];
  /** A failure is not reported. A chart's defaults may be incomplete if each environment has its own values. */
  readonly mayFail?: boolean;
  /** A deployer is planned with this render's output, and has the gap while there is none. */
  readonly feedsPlan?: boolean;
}

/** The facts from which a renderer works out what a workspace contains. */
export interface DiscoveryInputs {
  readonly renderer: Renderer;
  /** The results of the renderer's `summarizeFile`, sorted by path. */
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
  getRole(path: string): FileRole | undefined;
  /** Guesses the role of a file that no renderer knows. */
  guessRole?(path: string): FileRole | undefined;
  /** Whether a file is certain to be read: as an entry file, a template, values, a patch or a listed manifest. */
  isSource(path: string): boolean;
  /** Whether the files in a folder belong to this renderer, and so are not applied as plain manifests. */
  ownsFolder(folder: string): boolean;
  /** Returns the folders whose render reads a file or a folder without being told to by a deployer. */
  listFoldersReading(path: string): readonly string[];
  /** Returns the entry files that list a file of whole manifests. */
  findIncluders?(path: string): readonly Includer[];
  /** Whether every entry file that lists a file may also change its values. */
  isRewrittenByIncluders?(path: string): boolean;
  /** Returns the files and folders that an entry file names. They are read even if git ignores them. */
  listNamedInputs(entryFile: string): RenderInputs | undefined;
  /** Finds the reference to a value, such as `.Values.resources`, at an offset in a template. */
  findReference?(template: Manifest, offset: number, getFile: FileLookup): ResolvedReference | undefined;
}

/** The discovery of a renderer that is used only when a deployment tool asks for it. */
export const NO_DISCOVERY: Discovery = {
  renderables: [],
  getRole: () => undefined,
  isSource: () => false,
  ownsFolder: () => false,
  listFoldersReading: () => [],
  listNamedInputs: () => undefined,
};

/** The sources of a render that hold values for templates, as opposed to objects or patches. */
export interface ValuesSources {
  readonly files: readonly string[];
  /** The deployers, ConfigMaps and Secrets that may hold inline values. */
  readonly documents: readonly Address[];
}

/** A template's reference to a value, with the places that set the value. */
export interface ResolvedReference extends Span {
  readonly path: FieldPath;
  /** The folder of the chart. */
  readonly folder: string;
  readonly definitions: readonly { readonly origin: Origin; readonly node: TreeNode }[];
}

/** The workspace's files as the user sees them, including unsaved edits. */
export interface FileView {
  /** Keeps what a renderer derives from files that many renders share. */
  readonly memo: Memo;
  readonly getFile: FileLookup;
  /** Returns the text of a file, including a template that is not parsed. */
  readonly getText: (path: string) => string | undefined;
  readonly exists: (path: string) => boolean;
  /** Whether the file on disk may have other content, so that a program must be given a staged copy. */
  readonly needsStaging: (path: string) => boolean;
  /** Lists the files in a folder at any depth, sorted by path. */
  readonly listFiles: (folder: string) => readonly string[];
}

/** The result of one run, with the sources that its output is traced to. */
export interface RunView extends Pick<FileView, 'getFile' | 'memo'> {
  readonly resolveAddress: AddressLookup;
  readonly output: SourceFile | undefined;
  readonly failure: RenderFailure | undefined;
  readonly marked: MarkedOutput | undefined;
  /** The sources have been edited since the run. */
  readonly isStale: boolean;
  /** Part of the input, such as a remote base that is not fetched, was left out. */
  readonly isPartial: boolean;
}

/** The value that a field of a rendered document is to get. */
export interface NewValue extends Origin {
  readonly value: string | number;
}

/** An item to append to a top-level list of a source file, such as `patches`. */
export interface NewItem extends Origin {
  readonly item: DraftMap;
}

/** Returns a patch that sets some fields of one rendered object, or undefined if no patch can be written. */
export type Patcher = (values: readonly NewValue[]) => NewItem | undefined;

export interface Renderer<Settings = unknown, Found extends Discovery = Discovery> {
  readonly name: string;
  /** The noun for what is rendered, capitalised to start a sentence: "Charts". */
  readonly pluralName: string;
  /** The names of entry files, such as Chart.yaml, which mark a folder as renderable. The main name comes first. */
  readonly entryFileNames: readonly string[];
  /** The key with which a target in the config names a folder for this renderer. */
  readonly targetConfigKey?: string;
  /** Without a marked run, the tracer can only guess at sizes. Other renderers need markers only for unclear cases. */
  readonly requiresMarkers: boolean;
  /** Reduces a file to plain data, or to undefined if it is irrelevant. `discover` runs only if that data changes. */
  summarizeFile(entryFile: SourceFile): unknown;
  /** Whether a file other than an entry file may name further inputs, and must be summarised too. */
  mayNameInputs?(text: string): boolean;
  discover(inputs: DiscoveryInputs): Found;
  /** Returns every path that a file might name, even if the file does not parse. */
  guessNamedPaths?(file: string, text: string): string[];
  /** Returns the remote charts, bases and files that a render needs, whether or not they are fetched. */
  listRemotes(renderable: Renderable<Settings>): Remote[];
  /** Returns the fields of the entry in the config's `targets` that asks for this render. */
  toTargetFields?(renderable: Renderable<Settings>, toConfigPath: (path: string) => string): TargetFields;
  /** Returns the values of each release that a render leaves out because a chart is not fetched. */
  listUnfetchedValues?(renderable: Renderable<Settings>, files: FileView): UnfetchedValues[];
  findValuesSources?(renderable: Renderable<Settings>): ValuesSources;
  /** Whether a source is a template. A partial object in any other source is a patch. */
  isTemplate?(renderable: Renderable<Settings>, path: string): boolean;
  /** Returns the name of the template that a rendered document came from, if the document says so. */
  findTemplateName?(document: string): string | undefined;
  /** Matches the files in a render's folders that belong to other renders. Nothing is traced to such files. */
  matchIgnoredFiles?(renderable: Renderable<Settings>): (path: string) => boolean;
  /** Whether a source may change objects other than those that it holds or names. */
  mayAffectAnyObject?(renderable: Renderable<Settings>, path: string): boolean;
  /** Returns the commands to run and the files to stage. */
  createRecipe(renderable: Renderable<Settings>, files: FileView, request: RenderRequest): Recipe;
  createTracer(renderable: Renderable<Settings>, run: RunView): Tracer;
  findUnusedValues(renderable: Renderable<Settings>, run: RunView, trace: Tracer, files: FileView): ValueReferences;
  /** Finds where the values that a run has rejected are written. */
  locateViolations?(
    renderable: Renderable<Settings>,
    violations: readonly SchemaViolation[],
    sources: Pick<RunView, 'getFile' | 'memo' | 'resolveAddress'>,
  ): RejectedValue[];
  /** Predicts the namespace of the output without rendering it. Returns undefined if there may be several. */
  predictNamespace?(renderable: Renderable<Settings>, deployedTo: string | undefined): string | undefined;
  /** Creates patches that change this render alone, for fields that none of `ownFiles` has a place for. */
  createPatcher?(renderable: Renderable<Settings>, run: RunView, trace: Tracer): Patcher;
  /** Whether a source refers to a field of another source by its path, so that the field must not be removed. */
  refersTo?(sourceText: string, path: FieldPath): boolean;
  /** Whether a source turns the bare number at a path in the values into a quantity, as in `{{ .Values.size }}Mi`. */
  appendsUnitSuffix?(sourceText: string, path: FieldPath): boolean;
}

export type TargetFields = Readonly<Record<string, string | readonly string[] | undefined>>;

export function createRenderId(...parts: string[]): RenderId {
  return parts.join('\0') as RenderId;
}

/** Returns the workspace file that a render belongs to. Its entry file may be fetched or generated instead. */
export function getHomeFile({ deployment, file }: Renderable): string {
  return deployment?.home ?? file;
}

/** Lists the documents outside a render's sources that configure it: its deployer, ConfigMaps, or the config. */
export function listConfiguringDocuments({ deployment, configured }: Renderable): Address[] {
  return [
    ...(deployment?.by ? [deployment.by.address, ...(deployment.takesFrom ?? [])] : []),
    ...(deployment?.writtenPins ?? []).map(({ address }) => address),
    ...(configured?.set ? [{ file: configured.file, index: 0, path: [] }] : []),
  ];
}

/** Returns a text that is equal for two renderables if the same files give them the same output. */
export function serializeSettings(renderable: Renderable): string {
  // The location of a value does not affect the output, and the kustomizations in `closure` are compared as files.
  const omitIrrelevant = (key: string, value: unknown): unknown =>
    (key === 'address' && typeof value === 'object') || key === 'sourceMap' || key === 'closure' ? undefined : value;
  const { settings, deployment, configured } = renderable;
  return JSON.stringify([settings, deployment?.namespace, configured?.namespace], omitIrrelevant);
}
