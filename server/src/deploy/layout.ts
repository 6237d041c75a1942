import { getOrCreate, groupBy, groupByEach } from '../base/collections';
import { getFolder, listAncestors } from '../base/paths';
import type { RenderId } from '../kubernetes/objects/origin';
import type { FileRole } from '../manifest/manifest';
import type { Deployment } from '../render/deployment';
import type { Build } from '../render/kustomize/build';
import { listConfiguringDocuments, type Renderable, type RenderInputs } from '../render/renderer';
import type { Catalog } from '../render/renderers';
import type { FileNeighborhood, Includer } from '../targets/bindings';
import type { Project } from '../targets/project';
import type { NotDeployedReason } from '../targets/target-object';
import { findExampleFolder } from './examples';
import type { Plan } from './plan';
import type { DeployedFolder } from './tool';

/** Answers what each file is for and which renders read it, from the catalog of the renderers and from the plan. */
export class Layout implements FileNeighborhood {
  readonly renderables: ReadonlyMap<RenderId, Renderable>;
  private readonly bySource: (path: string) => Renderable[];
  private readonly byData: (path: string) => Renderable[];
  /** The renders by each file or render that holds their deployer, or values for them. */
  private readonly byUpstream: ReadonlyMap<string, Renderable[]>;
  /** The renders by each file that their generated kustomization lists. */
  private readonly byGeneratedResource: ReadonlyMap<string, Renderable[]>;
  private readonly valuesFiles: ReadonlySet<string>;
  readonly parameterFiles: ReadonlySet<string>;
  private readonly deployedFolders: ReadonlyMap<string, readonly DeployedFolder[]>;
  private readonly byFolder: ReadonlyMap<string, readonly Renderable[]>;
  private readonly exampleFolders: ReadonlySet<string>;
  private readonly appliedFolders: ReadonlySet<string>;
  private readonly downstream = new Map<string, Renderable[]>();

  constructor(
    readonly catalog: Catalog,
    readonly plan: Plan,
  ) {
    const { renderables } = plan;
    this.renderables = new Map(renderables.map((renderable) => [renderable.id, renderable]));
    this.bySource = indexByPath(renderables, 'sources');
    this.byData = indexByPath(renderables, 'data');
    this.byUpstream = groupByEach(renderables, (render) =>
      listConfiguringDocuments(render).map((at) => at.render ?? at.file),
    );
    this.byGeneratedResource = groupByEach(renderables, ({ settings }) => (settings as Partial<Build>).generated ?? []);
    this.valuesFiles = new Set([
      ...renderables.flatMap((render) => render.renderer.findValuesSources?.(render).files ?? []),
      ...plan.valuesFiles.filter((path) => !plan.placements.has(path) && !catalog.getRole(path)),
    ]);
    this.parameterFiles = new Set(plan.templates.parameterFiles);
    this.byFolder = groupBy(renderables, ({ folder }) => folder);
    this.exampleFolders = new Set(plan.exampleFolders);
    this.appliedFolders = new Set(plan.appliedFolders);
    this.deployedFolders = groupBy(plan.deployedFolders, ({ folder }) => folder);
  }

  getRole(path: string): FileRole {
    if (this.parameterFiles.has(path)) return 'parameters';
    const role = this.catalog.getRole(path);
    if (this.valuesFiles.has(path) && role !== 'fragment' && role !== 'base') return 'values';
    if (this.byGeneratedResource.has(path) && this.findRewriteNotice(getFolder(path)) !== undefined) return 'base';
    return role ?? this.catalog.guessRole(path) ?? 'manifest';
  }

  findIncluders(path: string): readonly Includer[] {
    const written = this.catalog.findIncluders(path);
    const generated = this.byGeneratedResource.get(path)?.[0];
    return generated ? [...written, { file: path, folder: generated.folder, namespace: undefined }] : written;
  }

  getPlacements(path: string): readonly Deployment[] {
    return this.plan.placements.get(path) ?? [];
  }

  /** Returns the namespace that the deployers of the nearest folder force on its objects, if they agree on one. */
  findDeployedNamespace(folder: string): string | undefined {
    const forcing = this.listDeployedFolders(folder).filter(({ namespace }) => namespace !== undefined);
    const nearest = forcing.filter((entry) => entry.folder === forcing[0]?.folder).map(({ namespace }) => namespace);
    return new Set(nearest).size === 1 ? nearest[0] : undefined;
  }

  findNotDeployed(kind: 'plain' | 'listed', folder: string, { root }: Project): NotDeployedReason | undefined {
    const builds = kind === 'listed' ? (this.byFolder.get(folder) ?? []) : [];
    const reasons = builds.map(({ notDeployed, deployment }) => notDeployed ?? deployment?.notDeployed);
    if (reasons.length > 0) return reasons.every(Boolean) ? reasons[0] : undefined;
    if (findExampleFolder(folder, root, this.exampleFolders) !== undefined) return 'example';
    if (kind === 'listed') return 'base';
    return this.plan.describedProjects.includes(root) && !this.appliedFolders.has(folder) ? 'unreached' : undefined;
  }

  /** If a deployer may change the sizes in a folder's files, returns the sentence that says so. */
  findRewriteNotice(folder: string): string | undefined {
    return this.listDeployedFolders(folder).find(({ rewriteNotice }) => rewriteNotice)?.rewriteNotice;
  }

  /** Returns the renders that have a file among their sources. */
  listRendersWithSource(path: string): Renderable[] {
    return this.bySource(path).filter((render) => !render.renderer.matchIgnoredFiles?.(render)(path));
  }

  /** Returns the renders whose output may change with a file. */
  listRendersWithInput(path: string): Renderable[] {
    return [...new Set([...this.bySource(path), ...this.byData(path)])];
  }

  /** Returns the renders whose deployer, or whose values, are in a file or in the output of a render. */
  listRendersDeclaredIn(source: string): readonly Renderable[] {
    return this.byUpstream.get(source) ?? [];
  }

  /** Returns every render whose findings may be traced to a file, through any number of deployers. */
  listDownstreamRenders(path: string): readonly Renderable[] {
    if (this.byUpstream.size === 0) return this.listRendersWithSource(path);
    return getOrCreate(this.downstream, path, () => {
      const renders = new Set([...this.listRendersWithSource(path), ...this.listRendersDeclaredIn(path)]);
      for (const { id } of renders) for (const child of this.listRendersDeclaredIn(id)) renders.add(child);
      return [...renders];
    });
  }

  /** Returns what deployers do to a folder and to the folders above it, nearest first. */
  private listDeployedFolders(folder: string): DeployedFolder[] {
    if (this.deployedFolders.size === 0) return [];
    return [...listAncestors(folder)].flatMap((ancestor) => this.deployedFolders.get(ancestor) ?? []);
  }
}

function indexByPath(renderables: readonly Renderable[], inputs: keyof RenderInputs): (path: string) => Renderable[] {
  const byFile = groupByEach(renderables, (render) => render[inputs].files);
  const byFolder = groupByEach(renderables, (render) => render[inputs].folders);
  return (path) => {
    const named = byFile.get(path) ?? [];
    if (byFolder.size === 0) return named;
    const enclosing = [...listAncestors(getFolder(path))].flatMap((folder) => byFolder.get(folder) ?? []);
    return [...new Set([...named, ...enclosing])];
  };
}
