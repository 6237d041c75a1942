// The table of renderers. A new renderer is a folder beside `helm` and `kustomize`, and a row here.
import { groupBy } from '../base/collections';
import { getBaseName, getFolder } from '../base/paths';
import type { FileRole, Manifest } from '../manifest/manifest';
import type { Includer } from '../targets/bindings';
import { helm } from './helm/renderer';
import { kustomize } from './kustomize/renderer';
import { openshift } from './openshift/renderer';
import type { Discovery, DiscoveryInputs, Renderable, Renderer, RenderInputs, ResolvedReference } from './renderer';
import type { FileLookup } from './trace';

// Of all renders, only a Helm release has values that can be read while its source is missing.
export { readUnfetchedValues } from './helm/unfetched-values';

/** Where two renderers know the same file, the earlier row decides its role. */
export const RENDERERS: readonly Renderer[] = [kustomize, helm, openshift];

/** What a renderer has read from one file. */
export interface FileSummary {
  readonly path: string;
  readonly renderer: Renderer;
  readonly data: unknown;
}

/** Returns the renderer that has a file as its entry file, going by the file's name. */
export function findRendererByEntryFile(path: string): Renderer | undefined {
  const name = getBaseName(path);
  return RENDERERS.find(({ entryFileNames }) => entryFileNames.includes(name));
}

/** All that can be rendered in a workspace. The methods combine the answers of each renderer's `Discovery`. */
export class Catalog {
  readonly renderables: readonly Renderable[];
  readonly defaultValuesFiles: readonly string[];
  private readonly discoveries: readonly Discovery[];

  /** `summaries` must be sorted by path. */
  constructor(summaries: readonly FileSummary[], inputs: Omit<DiscoveryInputs, 'renderer' | 'summaries'>) {
    const byRenderer = groupBy(summaries, ({ renderer }) => renderer);
    this.discoveries = RENDERERS.map((renderer) => {
      const entries = byRenderer.get(renderer)?.map(({ path, data }) => [path, data] as const);
      return renderer.discover({ ...inputs, renderer, summaries: new Map(entries) });
    });
    this.renderables = this.discoveries.flatMap(({ renderables }) => renderables);
    this.defaultValuesFiles = this.discoveries.flatMap(({ defaultValuesFiles = [] }) => defaultValuesFiles);
  }

  /** Returns what one renderer has found, for a deployment tool that asks for that renderer. */
  get<Found extends Discovery>(renderer: Renderer<unknown, Found>): Found {
    return this.discoveries[RENDERERS.indexOf(renderer)] as Found;
  }

  getRole(path: string): FileRole | undefined {
    return this.findFirst((discovery) => discovery.getRole(path));
  }

  guessRole(path: string): FileRole | undefined {
    return this.findFirst((discovery) => discovery.guessRole?.(path));
  }

  isSource(path: string): boolean {
    return this.discoveries.some((discovery) => discovery.isSource(path));
  }

  /** Lists the folders that a deployer could name to deploy a file, also through one render inside another. */
  listFoldersDeploying(path: string): string[] {
    const rendered = this.discoveries.flatMap((inner) => {
      const outers = this.discoveries.filter((discovery) => discovery !== inner);
      const folders = inner.listFoldersReading(path);
      return [...folders, ...outers.flatMap((outer) => folders.flatMap((folder) => outer.listFoldersReading(folder)))];
    });
    return this.ownsFolder(getFolder(path)) ? rendered : [...rendered, getFolder(path)];
  }

  ownsFolder(folder: string): boolean {
    return this.discoveries.some((discovery) => discovery.ownsFolder(folder));
  }

  findIncluders(path: string): readonly Includer[] {
    return this.discoveries.flatMap((discovery) => discovery.findIncluders?.(path) ?? []);
  }

  isRewrittenByIncluders(path: string): boolean {
    return this.discoveries.some((discovery) => discovery.isRewrittenByIncluders?.(path));
  }

  listNamedInputs(entryFile: string): RenderInputs | undefined {
    return this.findFirst((discovery) => discovery.listNamedInputs(entryFile));
  }

  findReference(template: Manifest, offset: number, getFile: FileLookup): ResolvedReference | undefined {
    return this.findFirst((discovery) => discovery.findReference?.(template, offset, getFile));
  }

  private findFirst<T>(ask: (discovery: Discovery) => T | undefined): T | undefined {
    return this.discoveries.reduce<T | undefined>((answer, discovery) => answer ?? ask(discovery), undefined);
  }
}
