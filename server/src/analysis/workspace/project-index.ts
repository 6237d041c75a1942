import { compareText, isDeepEqual } from '../../base/collections';
import { ancestorsOf, folderOf, isInside } from '../../base/paths';
import { isConfigFile, NO_CONFIG, readConfig, type Config } from '../../config/config';
import { fetchedFolderOf, findLocalCopy, type RemoteLocator } from '../../render/remotes';
import type { Rule } from '../../rules/rule';
import type { Project } from '../../targets/project';

interface Configured {
  readonly text: string;
  readonly config: Config;
  readonly project: Project;
}

/** The projects of a workspace: its folders, and each folder that has a config file. */
export class ProjectIndex {
  static readonly EMPTY = new ProjectIndex([]);

  constructor(
    /** The rules whose ids a config may name. */
    private readonly rules: readonly Rule[],
    /** The deepest first. */
    private readonly roots: readonly Project[] = [],
    private readonly configs: ReadonlyMap<string, Configured> = new Map(),
  ) {}

  /** The very same index if nothing differs. `texts` are those of the config files that may have changed. */
  with(roots: readonly string[], texts: ReadonlyMap<string, string | undefined>): ProjectIndex {
    const sorted = roots.toSorted((left, right) => right.length - left.length);
    const changed = [...texts].filter(([path, text]) => this.configs.get(folderOf(path))?.text !== text);
    const currentRoots = this.roots.map(({ root }) => root);
    if (changed.length === 0 && isDeepEqual(sorted, currentRoots)) return this;
    const configs = new Map(this.configs);
    for (const [path, text] of changed) {
      if (text === undefined) configs.delete(folderOf(path));
      else configs.set(folderOf(path), reread(path, text, this.rules, configs.get(folderOf(path))));
    }
    return new ProjectIndex(
      this.rules,
      sorted.map((root) => this.roots.find((one) => one.root === root) ?? withoutConfig(root)),
      configs,
    );
  }

  /** In order. */
  configured(): Project[] {
    return [...this.configs.values()]
      .map(({ project }) => project)
      .sort((left, right) => compareText(left.root, right.root));
  }

  /** A file outside every workspace folder is a project of its own. */
  projectOf(path: string): Project {
    return this.configuredAt(path)?.project ?? this.folderAround(path) ?? withoutConfig(path);
  }

  configOf(path: string): Config {
    return this.configuredAt(path)?.config ?? NO_CONFIG;
  }

  isIgnored(path: string): boolean {
    return !isConfigFile(path) && this.configOf(path).ignores(path);
  }

  /** Outside a git checkout, where the paths that Argo CD and Flux name start. */
  repositoryOf(path: string): string {
    return (this.folderAround(path) ?? this.projectOf(path)).root;
  }

  private folderAround(path: string): Project | undefined {
    return this.roots.find(({ root }) => isInside(path, root));
  }

  private configuredAt(path: string): Configured | undefined {
    for (const folder of this.configs.size > 0 ? ancestorsOf(folderOf(path)) : []) {
      const configured = this.configs.get(folder);
      if (configured) return configured;
    }
    return undefined;
  }
}

function withoutConfig(root: string): Project {
  return { root, grouping: NO_CONFIG.grouping };
}

/** The parts that say what they said stay the very same, so that a comment or a severity costs no parse and no prediction. */
function reread(path: string, text: string, rules: readonly Rule[], previous: Configured | undefined): Configured {
  const read = readConfig(path, text, rules);
  const { customKinds } =
    [previous?.config, NO_CONFIG].find((one) => isDeepEqual(one?.customKinds, read.customKinds)) ?? read;
  const isGroupedAlike = previous && isDeepEqual(previous.config.writtenGrouping, read.writtenGrouping);
  const project = isGroupedAlike ? previous.project : { root: folderOf(path), grouping: read.grouping };
  return { text, project, config: { ...read, customKinds } };
}

/** Returns a function that finds the folder of a remote: its local copy in the config, or else its place in `cache`. */
export function locatorOf(projects: ProjectIndex, cache: string): RemoteLocator {
  return (remote, namedIn) => {
    const own = projects.projectOf(namedIn);
    // A copy outside the workspace has no config of its own, and may name further remotes.
    const sources = (own.root === namedIn ? projects.configured() : [own]).flatMap(({ grouping }) => grouping.sources);
    const folder = findLocalCopy(remote, sources);
    return { folder: folder ?? fetchedFolderOf(cache, remote), isMapped: folder !== undefined };
  };
}
