import { compareText, getOrCreate, MultiMap } from '../base/collections';
import { ancestorsOf, folderOf, isInside, nameOf, relativeTo } from '../base/paths';
import type { FileRole, FluxLink } from '../manifest/manifest';
import type { NamedTarget, Project } from '../targets/project';
import { isKustomizationFile, type Kustomization } from './kustomize/kustomization';

export const CHART_FILE = 'Chart.yaml';
const VALUES_NAME = /^(?:values.*|.*[-._]values)\.ya?ml$/;

/** Something that one run of kustomize or helm turns into objects. */
export interface Renderable {
  readonly id: string;
  readonly tool: 'kustomize' | 'helm';
  readonly folder: string;
  /** The kustomization or Chart.yaml. */
  readonly file: string;
  /** For a chart, all that is inside its folder counts too. */
  readonly sources: ReadonlySet<string>;
  readonly configured: NamedTarget | undefined;
  /** From Flux, which overrides every namespace in the output. */
  readonly targetNamespace: string | undefined;
  readonly obstacle: string | undefined;
}

export interface LayoutInput {
  readonly kustomizations: readonly Kustomization[];
  /** Each chart's folder, and whether it can be installed. */
  readonly charts: ReadonlyMap<string, boolean>;
  /** With absolute paths. */
  readonly fluxLinks: readonly FluxLink[];
  readonly projects: readonly Project[];
}

/** What each file is for: a resource of a kustomization, a patch, a template, values, or plain. */
export class Layout {
  readonly renderables: readonly Renderable[];
  private readonly byFolder = new Map<string, Kustomization>();
  private readonly listers = new MultiMap<string, Kustomization>();
  private readonly fragments = new Set<string>();
  private readonly fluxNamespaces = new MultiMap<string, string>();
  private readonly bySource = new MultiMap<string, Renderable>();
  private readonly byChart = new MultiMap<string, Renderable>();
  private readonly chartOfFolder = new Map<string, string | null>();

  constructor(private readonly input: LayoutInput) {
    for (const { path, namespace } of input.fluxLinks) if (namespace) this.fluxNamespaces.toggle(path, namespace, true);
    for (const kustomization of input.kustomizations) {
      this.byFolder.set(kustomization.folder, kustomization);
      for (const path of kustomization.resources) this.listers.toggle(path, kustomization, true);
      for (const path of kustomization.patches) this.fragments.add(path);
    }
    this.renderables = [...this.kustomizeRoots(), ...this.chartTargets()];
    for (const renderable of this.renderables) {
      for (const path of renderable.sources) this.bySource.toggle(path, renderable, true);
      if (renderable.tool === 'kustomize') continue;
      this.byChart.toggle(renderable.folder, renderable, true);
      for (const path of renderable.sources) this.fragments.add(path);
    }
  }

  roleOf(path: string): FileRole {
    const listers = this.listersOf(path);
    if (listers.length > 0) return listers.some((one) => this.mayBeRewritten(one)) ? 'base' : 'manifest';
    if (isKustomizationFile(path) || this.fragments.has(path)) return 'fragment';
    const chart = this.chartOf(folderOf(path));
    const isValues = VALUES_NAME.test(nameOf(path));
    const plain = this.byFolder.has(folderOf(path)) ? 'unlisted' : 'manifest';
    if (chart === undefined) return isValues ? 'values' : plain;
    const inChart = relativeTo(chart, path);
    if (inChart.startsWith('templates/') || inChart === CHART_FILE || (isValues && !inChart.includes('/')))
      return 'fragment';
    return isValues || /^(?:ci\/)?[^/]+\.ya?ml$/.test(inChart) ? 'values' : 'manifest';
  }

  listersOf(path: string): Kustomization[] {
    return this.listers.get(path);
  }

  /** The targets whose output depends on a file. */
  holding(path: string): Renderable[] {
    const charts =
      this.byChart.size === 0 ? [] : [...ancestorsOf(folderOf(path))].flatMap((folder) => this.byChart.get(folder));
    return [...new Set([...this.bySource.get(path), ...charts])];
  }

  /** The nearest chart around a folder. */
  chartOf(folder: string): string | undefined {
    const find = (): string | null => [...ancestorsOf(folder)].find((one) => this.input.charts.has(one)) ?? null;
    return this.input.charts.size === 0 ? undefined : (getOrCreate(this.chartOfFolder, folder, find) ?? undefined);
  }

  /** The namespace that Flux gives the files of a folder, if all its Kustomizations agree. */
  fluxNamespaceOf(folder: string): string | undefined {
    if (this.fluxNamespaces.size === 0) return undefined;
    const nearest = [...ancestorsOf(folder)]
      .map((one) => this.fluxNamespaces.get(one))
      .find((names) => names.length > 0);
    return nearest?.length === 1 ? nearest[0] : undefined;
  }

  isRewrittenByFlux(folder: string): boolean {
    return this.input.fluxLinks.some(({ path, rewrites }) => rewrites && isInside(folder, path));
  }

  /** What the kustomizations name that is not a kustomization in view. It may be a file or a folder. */
  referencedPaths(): string[] {
    const named = this.input.kustomizations.flatMap(({ resources, patches, inputs }) => [
      ...resources,
      ...patches,
      ...inputs,
    ]);
    return [...named, ...this.fragments].filter((path) => !this.byFolder.has(path));
  }

  private mayBeRewritten({ rewrites, component, folder }: Kustomization): boolean {
    return rewrites || component || this.listersOf(folder).length > 0;
  }

  private *kustomizeRoots(): Generator<Renderable> {
    const isIncluded = ({ folder }: Kustomization): boolean => this.listersOf(folder).length > 0;
    const steering = new Set(this.input.kustomizations.flatMap(({ inputs }) => inputs));
    const candidates = this.input.kustomizations
      .filter(({ component, folder }) => !component && !steering.has(folder))
      .sort(
        (left, right) => Number(isIncluded(left)) - Number(isIncluded(right)) || compareText(left.file, right.file),
      );
    const reached = new Set<Kustomization>();
    for (const root of candidates) {
      const closure = this.closureOf(root);
      // An included kustomization is a root only as the first of a cycle, so that the cycle gets reported.
      const isCycle = [...closure].some(({ resources }) => resources.includes(root.folder));
      if (reached.has(root) || (isIncluded(root) && !isCycle)) continue;
      for (const member of closure) reached.add(member);
      const sources = new Set(
        [...closure].flatMap(({ file, resources, patches, inputs }) => [file, ...resources, ...patches, ...inputs]),
      );
      const obstacle = [...closure].find((one) => one.obstacle)?.obstacle;
      yield* this.perNamespace({
        id: root.folder,
        tool: 'kustomize',
        folder: root.folder,
        file: root.file,
        sources,
        configured: undefined,
        obstacle,
      });
    }
  }

  private closureOf(root: Kustomization): Set<Kustomization> {
    const closure = new Set([root]);
    for (const { resources, inputs } of closure) {
      for (const path of [...resources, ...inputs]) {
        const included = this.byFolder.get(path);
        if (included) closure.add(included);
      }
    }
    return closure;
  }

  private *chartTargets(): Generator<Renderable> {
    const named = this.input.projects.flatMap(({ grouping }) => grouping.targets);
    for (const [folder, installable] of [...this.input.charts].sort(([left], [right]) => compareText(left, right))) {
      const sets = named.filter(({ chart }) => chart === folder);
      const parent = this.chartOf(folderOf(folder));
      const isSubchart = parent !== undefined && isInside(folder, `${parent}/charts`);
      if (!installable || (isSubchart && sets.length === 0)) continue;
      for (const configured of sets.length > 0 ? sets : [undefined]) {
        const id = `${folder}\0helm ${configured?.name ?? ''}`;
        const sources = new Set(configured?.valuesFiles);
        yield* this.perNamespace({
          id,
          tool: 'helm',
          folder,
          file: `${folder}/${CHART_FILE}`,
          sources,
          configured,
          obstacle: undefined,
        });
      }
    }
  }

  private perNamespace(renderable: Omit<Renderable, 'targetNamespace'>): Renderable[] {
    const namespaces = renderable.configured?.namespace ? [] : this.fluxNamespaces.get(renderable.folder).sort();
    if (namespaces.length === 0) return [{ ...renderable, targetNamespace: undefined }];
    return namespaces.map((targetNamespace) => ({
      ...renderable,
      id: `${renderable.id}\0${targetNamespace}`,
      targetNamespace,
    }));
  }
}
