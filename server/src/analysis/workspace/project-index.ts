import { compareText, isDeepEqual } from '../../base/collections';
import { getFolder, isInside, listAncestors } from '../../base/paths';
import { isConfigFile, NO_CONFIG, readConfig, type Config } from '../../config/config';
import { findLocalCopy, getFetchedFolder, type RemoteLocator } from '../../render/remotes';
import type { Rule } from '../../rules/rule';
import { toWorkingTree } from '../../targets/pins';
import type { Project } from '../../targets/project';

interface Configured {
  readonly text: string;
  readonly config: Config;
  readonly project: Project;
}

/**
 * The projects of a workspace: its folders, and each folder that has a config file. A file of a pinned commit has the
 * project and the config of the same path in the working tree.
 */
export class ProjectIndex {
  static readonly EMPTY = new ProjectIndex([]);

  constructor(
    /** The rules whose ids a config may name. */
    private readonly rules: readonly Rule[],
    /** The workspace folders, deepest first. */
    private readonly roots: readonly Project[] = [],
    private readonly configs: ReadonlyMap<string, Configured> = new Map(),
  ) {}

  /**
   * Returns the updated index, or this index if nothing differs. `texts` has the config files that may have changed.
   */
  with(roots: readonly string[], texts: ReadonlyMap<string, string | undefined>): ProjectIndex {
    const sorted = roots.toSorted((left, right) => right.length - left.length);
    const changed = [...texts].filter(([path, text]) => this.configs.get(getFolder(path))?.text !== text);
    const currentRoots = this.roots.map(({ root }) => root);
    if (changed.length === 0 && isDeepEqual(sorted, currentRoots)) return this;
    const configs = new Map(this.configs);
    for (const [path, text] of changed) {
      if (text === undefined) configs.delete(getFolder(path));
      else configs.set(getFolder(path), rereadConfig(path, text, this.rules, configs.get(getFolder(path))));
    }
    return new ProjectIndex(
      this.rules,
      sorted.map((root) => this.roots.find((project) => project.root === root) ?? createPlainProject(root)),
      configs,
    );
  }

  /** Lists the projects that have a config file, sorted by root. */
  listConfigured(): Project[] {
    return [...this.configs.values()]
      .map(({ project }) => project)
      .sort((left, right) => compareText(left.root, right.root));
  }

  /** A file outside every workspace folder is a project of its own. */
  getProject(path: string): Project {
    return this.findConfigured(path)?.project ?? this.findWorkspaceFolder(path) ?? createPlainProject(path);
  }

  getConfig(path: string): Config {
    return this.findConfigured(path)?.config ?? NO_CONFIG;
  }

  isIgnored(path: string): boolean {
    return !isConfigFile(path) && this.getConfig(path).ignores(toWorkingTree(path));
  }

  /** Returns the folder that an Argo CD or Flux source path is relative to, if the file is not in a git checkout. */
  getRepositoryRoot(path: string): string {
    return (this.findWorkspaceFolder(path) ?? this.getProject(path)).root;
  }

  private findWorkspaceFolder(path: string): Project | undefined {
    return this.roots.find(({ root }) => isInside(toWorkingTree(path), root));
  }

  private findConfigured(path: string): Configured | undefined {
    for (const folder of this.configs.size > 0 ? listAncestors(getFolder(toWorkingTree(path))) : []) {
      const configured = this.configs.get(folder);
      if (configured) return configured;
    }
    return undefined;
  }
}

function createPlainProject(root: string): Project {
  return { root, grouping: NO_CONFIG.grouping };
}

/** Reads a config and reuses its unchanged parts, so that editing a comment or a severity invalidates nothing. */
function rereadConfig(
  path: string,
  text: string,
  rules: readonly Rule[],
  previous: Configured | undefined,
): Configured {
  const read = readConfig(path, text, rules);
  const { customKinds } =
    [previous?.config, NO_CONFIG].find((config) => isDeepEqual(config?.customKinds, read.customKinds)) ?? read;
  const hasSameGrouping = previous && isDeepEqual(previous.config.writtenGrouping, read.writtenGrouping);
  const project = hasSameGrouping ? previous.project : { root: getFolder(path), grouping: read.grouping };
  return { text, project, config: { ...read, customKinds } };
}

/** Returns a function that finds the folder of a remote: its local copy in the config, or else its place in `cache`. */
export function createLocator(projects: ProjectIndex, cache: string): RemoteLocator {
  return (remote, namedIn) => {
    const project = projects.getProject(namedIn);
    // A copy outside the workspace is its own project and has no config, so the remotes that it names use every config.
    const sources = (project.root === namedIn ? projects.listConfigured() : [project]).flatMap(
      ({ grouping }) => grouping.sources,
    );
    const folder = findLocalCopy(remote, sources);
    return { folder: folder ?? getFetchedFolder(cache, remote), isMapped: folder !== undefined };
  };
}
