import { groupByEach } from '../base/collections';
import { ancestorsOf, folderOf } from '../base/paths';
import type { RenderId } from '../kubernetes/objects/origin';
import type { FileRole, Manifest } from '../manifest/manifest';
import type { Lister, Surroundings } from '../targets/bindings';
import type { FluxLinks } from './flux';
import type { Discovery, Renderable, RenderInputs, ResolvedReference } from './renderer';
import type { FileLookup } from './trace';

/** What each file is for, and which renders read it: all that the renderers and Flux make of a workspace. */
export class Layout implements Surroundings {
  readonly renderables: ReadonlyMap<RenderId, Renderable>;
  private readonly bySource: (path: string) => Renderable[];
  private readonly byData: (path: string) => Renderable[];

  constructor(
    readonly discoveries: readonly Discovery[],
    readonly flux: FluxLinks,
    isIgnored: (path: string) => boolean,
  ) {
    const all = discoveries
      .flatMap(({ renderables }) => renderables)
      .filter(({ file }) => !isIgnored(file))
      .flatMap((one) => flux.perNamespace(one));
    this.renderables = new Map(all.map((renderable) => [renderable.id, renderable]));
    this.bySource = indexed(all, 'sources');
    this.byData = indexed(all, 'data');
  }

  roleOf(path: string): FileRole {
    return (
      this.firstAnswer((one) => one.roleOf(path)) ?? this.firstAnswer((one) => one.likelyRoleOf?.(path)) ?? 'manifest'
    );
  }

  listersOf(path: string): readonly Lister[] {
    return this.firstAnswer((one) => one.listersOf?.(path)) ?? [];
  }

  deployedNamespaceOf(folder: string): string | undefined {
    return this.flux.namespaceOf(folder);
  }

  namedBy(entryFile: string): RenderInputs | undefined {
    return this.firstAnswer((one) => one.namedBy(entryFile));
  }

  referenceAt(template: Manifest, offset: number, fileAt: FileLookup): ResolvedReference | undefined {
    return this.firstAnswer((one) => one.referenceAt?.(template, offset, fileAt));
  }

  /** The renders that have a file among their sources. */
  withSource(path: string): Renderable[] {
    return this.bySource(path);
  }

  /** The renders whose output may change with a file. */
  withInput(path: string): Renderable[] {
    return [...new Set([...this.bySource(path), ...this.byData(path)])];
  }

  private firstAnswer<T>(ask: (discovery: Discovery) => T | undefined): T | undefined {
    return this.discoveries.reduce<T | undefined>((answer, discovery) => answer ?? ask(discovery), undefined);
  }
}

function indexed(renderables: readonly Renderable[], inputs: keyof RenderInputs): (path: string) => Renderable[] {
  const byFile = groupByEach(renderables, (one) => one[inputs].files);
  const byFolder = groupByEach(renderables, (one) => one[inputs].folders);
  return (path) => {
    const named = byFile.get(path) ?? [];
    if (byFolder.size === 0) return named;
    return [
      ...new Set([...named, ...[...ancestorsOf(folderOf(path))].flatMap((folder) => byFolder.get(folder) ?? [])]),
    ];
  };
}
