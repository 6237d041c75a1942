// A setting is an object that configures a deployment tool itself, such as a cluster Secret of Argo CD. One repository
// may describe several installations of a tool, so this file decides which settings belong to which root.
import { getOrCreate } from '../base/collections';
import { getFolder, selectNearest } from '../base/paths';
import type { WorkspaceFiles } from './sources';
import type { Declaration, Setting } from './tool';

export interface FoundSetting {
  readonly declaration: Declaration;
  /** The workspace file that holds the setting, or that leads to the render which produces it. */
  readonly home: string;
  /** The folder of the root (the top-level deployer) that deploys the setting, if any does. */
  readonly rootFolder?: string | undefined;
}

interface Places extends Pick<WorkspaceFiles, 'findProject'> {
  findExampleFolder(path: string): string | undefined;
}

export class SettingsIndex {
  private readonly views = new Map<string, Setting[]>();

  /** `kindsByRoot` has the kinds of the deployers that each root leads to, by the root's folder. */
  constructor(
    readonly found: readonly FoundSetting[],
    private readonly kindsByRoot: ReadonlyMap<string, ReadonlySet<string>>,
    private readonly workspace: Places,
  ) {}

  /** Returns the settings of a project, as a deployer of some kind under a root sees them. */
  list(rootFolder: string, kind: string): readonly Setting[] {
    return this.found.length === 0
      ? []
      : getOrCreate(this.views, `${rootFolder}\0${kind}`, () => this.createView(rootFolder, kind));
  }

  private createView(rootFolder: string, kind: string): Setting[] {
    const project = this.workspace.findProject(`${rootFolder}/`);
    const examples = this.workspace.findExampleFolder(`${rootFolder}/`);
    const inProject = this.found.filter(
      ({ home, rootFolder: deployedFrom }) =>
        this.workspace.findProject(home).root === project.root &&
        (deployedFrom === rootFolder || (this.workspace.findExampleFolder(home) ?? examples) === examples),
    );
    // Build options hold for the whole project, and say nothing about who has which clusters.
    const found = inProject.filter(({ declaration }) => !declaration.buildOptions);
    const rootFolders = [...this.kindsByRoot.keys()];
    const own = found.filter((setting) => setting.rootFolder === rootFolder);
    const undeployed = found.filter((setting) => setting.rootFolder === undefined);
    const nearby = undeployed.filter(({ home }) =>
      selectNearest(getFolder(home), rootFolders, (folder) => folder).includes(rootFolder),
    );
    // A root without deployers of this kind cannot have deployed its settings for its own use.
    const spare = found.filter((setting) => !this.kindsByRoot.get(setting.rootFolder ?? '')?.has(kind));
    const shared = new Set(
      own.length + nearby.length > 0 ? nearby : selectNearest(rootFolder, spare, ({ home }) => getFolder(home)),
    );
    return inProject.map((setting) => ({
      declaration: setting.declaration,
      reach: setting.rootFolder === rootFolder ? 'own' : shared.has(setting) ? 'shared' : 'foreign',
    }));
  }
}
