import { availableParallelism } from 'node:os';
import { relative } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { diagnose } from '../analysis/diagnostics/diagnose';
import { Engine } from '../analysis/engine';
import { isConfigFile } from '../analysis/workspace/project-index';
import { ancestorsOf, folderOf, isInside } from '../base/paths';
import { finish } from '../base/task';
import { listFiles, projectRootAbove, statOf } from '../host/disk';
import { Indexer } from '../host/indexer';
import { resolveArgument, toEnginePath, toSystemPath } from '../host/paths';
import { DEFAULT_TIMEOUT_SECONDS, render } from '../host/render';
import { invalidConfig } from '../rules/engine-rules';
import { UsageError, type Selection } from './arguments';
import { clearProgress, complain, showProgress } from './terminal';

const STDIN_NAME = '<stdin>';
const MOST_RENDERERS = 4;

/** One run of the command: the files asked about, and all around them that the editor would see. */
export class Session {
  /** Something was not checked, or checked wrongly. */
  hasFailed = false;
  readonly engine = new Engine((where, error) => {
    this.fail(`internal error. ${where}: ${error instanceof Error ? error.message : String(error)}`);
  });
  readonly cwd = resolveArgument('.');
  /** In order. */
  files: string[] = [];
  folders: string[] = [];
  private readonly indexer = new Indexer(this.engine.workspace);

  private constructor(private readonly selection: Selection) {}

  static async open(selection: Selection): Promise<Session> {
    const session = new Session(selection);
    await session.index();
    session.requireValidConfigs();
    await session.render();
    return session;
  }

  readonly nameOf = (path: string): string =>
    path === `${this.cwd}/${STDIN_NAME}` ? STDIN_NAME : toEnginePath(relative(toSystemPath(this.cwd), path));

  fail(message: string): void {
    this.hasFailed = true;
    complain(message);
  }

  async reload(paths: readonly string[]): Promise<void> {
    await this.indexer.update(new Map(paths.map((path) => [path, { created: false }])));
    await this.render();
  }

  private async index(): Promise<void> {
    const { workspace } = this.engine;
    const named = this.selection.paths.filter((path) => path !== '-').map(entryOf);
    const hasStdin = this.selection.paths.includes('-');
    this.folders = named.filter(({ isFolder }) => isFolder).map(({ path }) => path);
    const files = named.filter(({ isFolder }) => !isFolder).map(({ path }) => path);
    const roots = [...new Set([...this.folders, ...files.map(folderOf)].map((folder) => this.rootOf(folder)))];
    workspace.structure.setRoots(hasStdin ? [...roots, this.rootOf(this.cwd)] : roots);
    await this.indexer.scan(roots, (done, total) => {
      showProgress(() => `Reading ${done} of ${total} files`);
    });
    // What the user names is checked even where git ignores it.
    const unseen = this.folders.filter((folder) => !this.indexer.isInView(`${folder}/`) && !roots.includes(folder));
    const inUnseen = await Promise.all(unseen.map((folder) => listFiles(folder)));
    finish(
      this.indexer.load([
        ...files,
        ...inUnseen.flat(),
        ...(hasStdin ? await this.indexer.settingsAbove(this.cwd) : []),
      ]),
    );
    if (hasStdin) {
      files.push(`${this.cwd}/${STDIN_NAME}`);
      workspace.setBuffer(`${this.cwd}/${STDIN_NAME}`, { text: await readAll(process.stdin) });
    }
    const folders = new Set(this.folders);
    const inFolders = [...workspace.disk.keys()].filter((path) =>
      [...ancestorsOf(folderOf(path))].some((folder) => folders.has(folder)),
    );
    this.files = [...new Set([...files, ...inFolders])].sort();
    workspace.refresh();
    clearProgress();
  }

  private rootOf(folder: string): string {
    return projectRootAbove(folder) ?? (isInside(folder, this.cwd) ? this.cwd : folder);
  }

  private requireValidConfigs(): void {
    const { workspace } = this.engine;
    const roots = new Set(this.files.map((path) => workspace.structure.projectOf(path).root));
    for (const path of [...workspace.disk.keys()].filter((one) => isConfigFile(one) && roots.has(folderOf(one)))) {
      const refusal = workspace.refusalOf(path);
      if (refusal) throw new UsageError(`${this.nameOf(path)} ${refusal}.`);
      const lines = diagnose(this.engine, path)
        .filter(({ rule }) => rule === invalidConfig)
        .map(
          ({ range: { start }, message }) =>
            `${this.nameOf(path)}:${start.line + 1}:${start.character + 1}: ${message}`,
        );
      const last = lines.pop();
      lines.forEach(complain);
      if (last) throw new UsageError(last);
    }
  }

  private async render(): Promise<void> {
    const { renders } = this.engine.workspace;
    const due = this.selection.render ? renders.dueFor(this.files) : [];
    const queue = due.entries();
    const work = async (): Promise<void> => {
      for (const [index, renderable] of queue) {
        showProgress(() => `Rendering ${index + 1} of ${due.length}: ${this.nameOf(renderable.folder)}`);
        const job = renders.begin(renderable);
        finish(renders.complete(job, await render(job, this.selection.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS)));
      }
    };
    await Promise.all(Array.from({ length: Math.min(MOST_RENDERERS, availableParallelism()) }, work));
    clearProgress();
  }
}

function entryOf(argument: string): { path: string; isFolder: boolean } {
  const path = resolveArgument(argument);
  const stats = statOf(path);
  if (!stats) throw new UsageError(`${argument}: no such file or folder.`);
  if (!stats.isFile() && !stats.isDirectory())
    throw new UsageError(`${argument} is not a regular file. Pipe it to - instead.`);
  return { path, isFolder: stats.isDirectory() };
}
