// Kustomize and Helm are the real programs. This is all that the rest of the engine knows of either.
import type { FieldPath, Origin, RenderId } from '../kubernetes/objects/origin';
import type { FileRole, Manifest } from '../manifest/manifest';
import type { SourceFile } from '../manifest/source-file';
import type { TreeNode } from '../syntax/tree';
import type { Lister, RenderedSource } from '../targets/bindings';
import type { Project } from '../targets/project';
import type { ValuesReference } from './helm/references';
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
export interface Renderable extends RenderedSource, RenderInputs {
  readonly renderer: Renderer;
  /** The sources that belong to its environment, unlike a base or a chart, which others may use. */
  readonly ownFiles: readonly string[];
  /** The inputs may be incomplete, so any change on disk calls for another run. */
  readonly mayReadMore?: boolean;
  /** Why it cannot be rendered without the network or a plugin. */
  readonly obstacle: string | undefined;
}

/** What one renderer makes of a workspace. */
export interface Discovery {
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

export interface Command {
  readonly program: string;
  readonly args: readonly string[];
}

export interface Renderer<Summary = unknown> {
  readonly name: string;
  /** What it renders, to start a sentence: "Charts". */
  readonly pluralName: string;
  /** The names of the files that make a folder one of those. */
  readonly entryNames: readonly string[];
  /** Plain data, so that an edit which leaves it equal changes nothing else. Undefined if the file is no entry after all. */
  summarise(entryFile: SourceFile): Summary | undefined;
  /** `summaries` are by path, in order. */
  discover(summaries: ReadonlyMap<string, Summary>, projects: readonly Project[]): Discovery;
  /** What the host runs: the first whose program is installed. None may enable plugins, fetching or writing. */
  commandsFor(renderable: Renderable, namespace: string | undefined): Command[];
  tracerOf(renderable: Renderable, fileAt: FileLookup): Tracer;
  /** Whether a source names a field of another by its path, and so needs it to stay there. */
  refersTo?(sourceText: string, path: FieldPath): boolean;
  /** Whether a source makes a quantity from the bare number at this path of the values. */
  addsUnit?(sourceText: string, path: FieldPath): boolean;
}

export function renderIdOf(...parts: string[]): RenderId {
  return parts.join('\0') as RenderId;
}
