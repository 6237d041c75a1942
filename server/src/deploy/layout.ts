import { getOrCreate, groupByEach } from '../base/collections';
import { ancestorsOf, folderOf, nameOf } from '../base/paths';
import type { RenderId } from '../kubernetes/objects/origin';
import type { FileRole, Manifest } from '../manifest/manifest';
import type { Deployment } from '../render/deployment';
import type { Build } from '../render/kustomize/build';
import { addressesOf, type Renderable, type RenderInputs, type ResolvedReference } from '../render/renderer';
import type { Catalog } from '../render/renderers';
import type { FileLookup } from '../render/trace';
import type { Lister, Surroundings } from '../targets/bindings';
import { fluxFoldersAround } from './flux/flux';
import { SOURCE_IGNORE_FILE } from './flux/source-ignore';
import type { Plan } from './plan';

/** What each file is for, and which renders read it: all that the renderers, Argo CD and Flux make of a workspace. */
export class Layout implements Surroundings {
  readonly renderables: ReadonlyMap<RenderId, Renderable>;
  private readonly bySource: (path: string) => Renderable[];
  private readonly byData: (path: string) => Renderable[];
  /** By the file or the render that holds their deployer, or values for them. */
  private readonly byUpstream: ReadonlyMap<string, Renderable[]>;
  private readonly generatedListers: ReadonlyMap<string, Renderable[]>;
  private readonly valuesFiles: ReadonlySet<string>;
  private readonly downstream = new Map<string, Renderable[]>();

  constructor(
    readonly catalog: Catalog,
    readonly plan: Plan,
  ) {
    const all = plan.renderables;
    this.renderables = new Map(all.map((renderable) => [renderable.id, renderable]));
    this.bySource = indexed(all, 'sources');
    this.byData = indexed(all, 'data');
    this.byUpstream = groupByEach(all, (one) => addressesOf(one).map(({ render, file }) => render ?? file));
    this.generatedListers = groupByEach(all, ({ settings }) => (settings as Partial<Build>).generated ?? []);
    this.valuesFiles = new Set([
      ...all.flatMap(({ renderer, sources }) => (renderer.sourcesAreValues ? sources.files : [])),
      // A generator's file, or one that overrides a source, is traced to like any values.
      ...plan.reads.sources.files.filter(
        (path) =>
          nameOf(path) !== SOURCE_IGNORE_FILE &&
          !plan.placements.has(path) &&
          !catalog.builds.roleOf(path) &&
          !catalog.charts.roleOf(path),
      ),
    ]);
  }

  roleOf(path: string): FileRole {
    const { builds, charts } = this.catalog;
    const known = builds.roleOf(path) ?? charts.roleOf(path);
    if (this.valuesFiles.has(path) && known !== 'fragment' && known !== 'base') return 'values';
    if (this.generatedListers.has(path) && this.isRewrittenByFlux(folderOf(path))) return 'base';
    return known ?? builds.likelyRoleOf(path) ?? 'manifest';
  }

  listersOf(path: string): readonly Lister[] {
    const written = this.catalog.builds.listersOf(path);
    const generated = this.generatedListers.get(path)?.[0];
    return generated ? [...written, { file: path, folder: generated.folder, namespace: undefined }] : written;
  }

  placementsOf(path: string): readonly Deployment[] {
    return this.plan.placements.get(path) ?? [];
  }

  deployedNamespaceOf(folder: string): string | undefined {
    const names = fluxFoldersAround(this.plan.fluxFolders, folder).find(
      ({ namespaces }) => namespaces.length > 0,
    )?.namespaces;
    return names?.length === 1 ? names[0] : undefined;
  }

  isRewrittenByFlux(folder: string): boolean {
    return fluxFoldersAround(this.plan.fluxFolders, folder).some(({ rewrites }) => rewrites);
  }

  namedBy(entryFile: string): RenderInputs | undefined {
    return this.catalog.builds.namedBy(entryFile) ?? this.catalog.charts.namedBy(entryFile);
  }

  referenceAt(template: Manifest, offset: number, fileAt: FileLookup): ResolvedReference | undefined {
    return this.catalog.charts.referenceAt(template, offset, fileAt);
  }

  /** The renders that have a file among their sources. */
  withSource(path: string): Renderable[] {
    return this.bySource(path).filter((one) => !one.renderer.ignores?.(one)(path));
  }

  /** The renders whose output may change with a file. */
  withInput(path: string): Renderable[] {
    return [...new Set([...this.bySource(path), ...this.byData(path)])];
  }

  /** The renders whose deployer, or whose values, are in a file or in the output of a render. */
  orderedIn(source: string): readonly Renderable[] {
    return this.byUpstream.get(source) ?? [];
  }

  /** Every render whose findings may be traced to a file, through any number of deployers. */
  fedBy(path: string): readonly Renderable[] {
    if (this.byUpstream.size === 0) return this.withSource(path);
    return getOrCreate(this.downstream, path, () => {
      const all = new Set([...this.withSource(path), ...this.orderedIn(path)]);
      for (const { id } of all) for (const child of this.orderedIn(id)) all.add(child);
      return [...all];
    });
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
