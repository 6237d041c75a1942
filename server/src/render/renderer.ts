// Kustomize and Helm are the real programs. This is all that the rest of the engine knows of either.
import { getOrCreate } from '../base/collections';
import type { FieldPath, Origin, RenderId } from '../kubernetes/objects/origin';
import type { FileRole, Manifest } from '../manifest/manifest';
import type { SourceFile } from '../manifest/source-file';
import type { DraftMap } from '../syntax/edit/draft';
import type { TreeNode } from '../syntax/tree';
import type { Lister, RenderedSource } from '../targets/bindings';
import type { Address, AddressLookup } from './address';
import type { Deployment } from './deployment';
import type { ValuesReference } from './helm/references';
import type { Usage } from './idle';
import type { Recipe, RenderDestination, RenderFailure } from './job';
import type { Marked } from './markers';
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

/** What one renderer makes of a workspace. */
export interface Discovery {
  /** What would be rendered if nothing deployed it. */
  readonly renderables: readonly Renderable[];
  /** Undefined for a file that is nothing to this renderer. */
  roleOf(path: string): FileRole | undefined;
  /** For a file that no renderer knows. */
  likelyRoleOf?(path: string): FileRole | undefined;
  listersOf?(path: string): readonly Lister[];
  /** What an entry file names itself. It is read even where git ignores it. */
  namedBy(entryFile: string): RenderInputs | undefined;
  /** The reference to a value, such as `.Values.resources`, at an offset in a template. */
  referenceAt?(template: Manifest, offset: number, fileAt: FileLookup): ResolvedReference | undefined;
}

export interface ResolvedReference extends ValuesReference {
  /** The folder of the chart. */
  readonly folder: string;
  readonly definitions: readonly { readonly origin: Origin; readonly node: TreeNode }[];
}

/** The files that a recipe is made from, as the user sees them. */
export interface FileView {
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
export interface RunView extends Pick<FileView, 'fileAt'> {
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

export interface Renderer<Settings = unknown> {
  readonly name: string;
  /** What it renders, to start a sentence: "Charts". */
  readonly pluralName: string;
  /** The names of the files that say what there is to render. */
  readonly entryNames: readonly string[];
  /** Without markers, its tracer may pick a wrong place, rather than none. */
  readonly guessesWithoutMarkers: boolean;
  /** The files that a run is given by name are Helm values. */
  readonly sourcesAreValues: boolean;
  /** Plain data, so that an edit which leaves it equal changes nothing else. Undefined if the file is no entry after all. */
  summarise(entryFile: SourceFile): unknown;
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

const settingsTexts = new WeakMap<Renderable, string>();

/** Equal for two that are rendered alike from the same files. */
export function settingsTextOf(renderable: Renderable): string {
  // Where a value is written has no bearing on the output, and a kustomization is among the files.
  const bearing = (key: string, value: unknown): unknown =>
    (key === 'address' && typeof value === 'object') || key === 'closure' ? undefined : value;
  const { settings, deployment, configured } = renderable;
  return getOrCreate(settingsTexts, renderable, () =>
    JSON.stringify([settings, deployment?.namespace, configured?.namespace], bearing),
  );
}
