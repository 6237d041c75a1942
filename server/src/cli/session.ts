import { text as readAll } from 'node:stream/consumers';
import type { Analysis } from '../analysis/analysis';
import type { ChangeOptions } from '../analysis/change-model';
import type { Diagnostic, NotCounted, RenderScope } from '../analysis/results';
import { getOrCreate } from '../base/collections';
import { getFolder, isBelowAny, isInside, toRelativePath } from '../base/paths';
import { finish } from '../base/task';
import { isConfigFile, type Preferences } from '../config/config';
import { REAL_DISK, resolveArgument } from '../host/files/disk';
import { findProjectRoot, isIndexable, listFilesBelow, listSettingsFiles } from '../host/files/workspace-files';
import { CommitDisk } from '../host/git/commit-disk';
import type { TreeChanges } from '../host/git/tree-changes';
import { DEFAULT_TIMEOUT_SECONDS } from '../host/rendering/render';
import { getToday } from '../host/today';
import { WorkspaceHost } from '../host/workspace-host';
import type { RenderId } from '../kubernetes/objects/origin';
import type { RenderJob } from '../render/job';
import { invalidConfig } from '../rules/engine-rules';
import { UsageError, type Selection } from './arguments';
import { clearProgress, printError, showProgress } from './terminal';

export const STDIN_NAME = '<stdin>';

export interface BaselineComparison extends ChangeOptions {
  readonly analysis: Analysis;
}

/** One run of the command: the files that the user named, within the workspace that the editor would see. */
export class Session {
  /** Whether something could not be checked, or an internal error occurred. */
  hasFailed = false;
  readonly cwd = resolveArgument('.');
  /** The sorted paths of the named files, and of the files in the named folders. */
  files: string[] = [];
  folders: string[] = [];
  private readonly host = new WorkspaceHost({
    getScope: (analysis) => this.getScope(analysis, this.selection.traced),
    getTimeoutSeconds: () => this.selection.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
    getUserFolder: () => this.cwd,
    onFailure: (where, error) => {
      this.fail(`internal error. ${where}: ${error instanceof Error ? error.message : String(error)}`);
    },
  });
  private readonly namedRenders = new WeakMap<Analysis, ReadonlySet<RenderId>>();

  private constructor(private readonly selection: Selection) {}

  static async open(selection: Selection, preferences: Preferences = {}): Promise<Session> {
    const session = new Session(selection);
    session.host.engine.apply({ preferences, rendering: selection.render ? 'on' : 'off', today: getToday() });
    await session.index();
    session.requireValidConfigs();
    await session.render(session.host);
    return session;
  }

  get roots(): readonly string[] {
    return this.host.roots;
  }

  get analysis(): Analysis {
    return finish(this.host.engine.analysis());
  }

  /**
   * Returns a file's diagnostics. A link omits those that are reported under another of `checkedPaths`. A file outside
   * `checkedPaths`, such as the base of a named overlay, gets only the findings of the renders that the named files
   * affect.
   */
  listDiagnostics(path: string, checkedPaths?: ReadonlySet<string>): readonly Diagnostic[] {
    const { analysis } = this;
    const diagnostics = finish(analysis.diagnostics(path, (alias) => checkedPaths?.has(alias) === true));
    if (checkedPaths?.has(path) !== false || diagnostics.length === 0) return diagnostics;
    const listIds = (): RenderId[] =>
      this.files.flatMap((file) => analysis.listAffectedRenders(file)).map(({ id }) => id);
    const named = getOrCreate(this.namedRenders, analysis, () => new Set(listIds()));
    return diagnostics.filter(({ renders = [] }) => renders.length === 0 || renders.some((id) => named.has(id)));
  }

  readonly toDisplayName = (path: string): string =>
    path === `${this.cwd}/${STDIN_NAME}` ? STDIN_NAME : toRelativePath(this.cwd, path);

  listNotCounted(): NotCounted[] {
    return this.analysis.listNotCounted(this.files);
  }

  /**
   * Renders the workspace as it was before some changes. The paths to compare include every changed file, because an
   * object may have moved from there into a named file.
   */
  async loadBaseline(changes: readonly TreeChanges[], extraPaths: readonly string[] = []): Promise<BaselineComparison> {
    const disk = await CommitDisk.create(changes);
    const baseline = await this.host.forkBaseline(disk, (analysis) => this.getScope(analysis));
    const present = new Set(this.analysis.paths());
    const gone = (await baseline.analysis()).paths().filter((path) => !present.has(path));
    await this.render(baseline);
    const { changed, unreadable } = disk;
    const paths = new Set([...this.files, ...gone, ...extraPaths, ...[...changed].filter((path) => present.has(path))]);
    return { analysis: await baseline.analysis(), paths: [...paths].sort(), changed, unreadableSubmodules: unreadable };
  }

  fail(message: string): void {
    this.hasFailed = true;
    printError(message);
  }

  async reload(paths: readonly string[]): Promise<void> {
    await this.host.index((indexer) => indexer.update(new Map(paths.map((path) => [path, 'written']))));
    await this.render(this.host);
  }

  private async index(): Promise<void> {
    const named = this.selection.paths.filter((path) => path !== '-').map(resolveEntry);
    const hasStdin = this.selection.paths.includes('-');
    this.folders = named.filter(({ isFolder }) => isFolder).map(({ path }) => path);
    const files = named.filter(({ isFolder }) => !isFolder).map(({ path }) => path);
    const roots = [...new Set([...this.folders, ...files.map(getFolder)].map((folder) => this.findRoot(folder)))];
    this.host.setRoots(roots);
    if (hasStdin) this.host.engine.apply({ roots: [...roots, this.findRoot(this.cwd)] });
    await this.host.scan((done, total) => {
      showProgress(() => `Reading ${done} of ${total} files`);
    });
    // A file or a folder that the user names is checked even if git ignores it.
    await this.host.index((indexer) => {
      const ignoredFolders = this.folders.filter(
        (folder) => !indexer.isVisible(`${folder}/`) && !roots.includes(folder),
      );
      const ignoredFiles = ignoredFolders.flatMap((folder) => finish(listFilesBelow(folder)).filter(isIndexable));
      return indexer.include([...files, ...ignoredFiles, ...(hasStdin ? finish(listSettingsFiles(this.cwd)) : [])]);
    });
    const folders = new Set(this.folders);
    const inFolders = this.analysis.paths().filter((path) => isBelowAny(path, folders));
    if (hasStdin) {
      files.push(`${this.cwd}/${STDIN_NAME}`);
      this.host.engine.apply({ buffers: [[`${this.cwd}/${STDIN_NAME}`, { text: await readAll(process.stdin) }]] });
    }
    this.files = [...new Set([...files, ...inFolders])].sort();
    clearProgress();
  }

  private findRoot(folder: string): string {
    return findProjectRoot(folder) ?? (isInside(folder, this.cwd) ? this.cwd : folder);
  }

  private requireValidConfigs(): void {
    const { analysis } = this;
    const roots = new Set(this.files.map((path) => analysis.getProjectRoot(path)));
    for (const path of analysis
      .paths()
      .filter((candidate) => isConfigFile(candidate) && roots.has(getFolder(candidate)))) {
      const [name, reason] = [this.toDisplayName(path), analysis.describeUnreadable(path)];
      if (reason) throw new UsageError(`${name} ${reason}.`);
      const lines = this.listDiagnostics(path)
        .filter(({ rule }) => rule === invalidConfig)
        .map(({ range, message }) => `${name}:${range.start.line + 1}:${range.start.character + 1}: ${message}`);
      const last = lines.pop();
      lines.forEach(printError);
      if (last) throw new UsageError(last);
    }
  }

  private async render(host: WorkspaceHost): Promise<void> {
    if (!this.selection.render) return;
    const onStarted = ({ folder }: RenderJob, position: number, total: number): void => {
      showProgress(() => `Rendering ${position} of ${total}: ${this.toDisplayName(folder)}`);
    };
    host.events.on('started', onStarted);
    await host.render();
    host.events.off('started', onStarted);
    clearProgress();
  }

  /** The scope does not depend on which files are named, so neither do the findings and the fixes in a file. */
  private getScope(analysis: Analysis, open: readonly string[] = []): RenderScope {
    const tracesFindings = this.selection.name === 'check' || this.selection.name === 'diff';
    return { traced: tracesFindings ? analysis.paths() : [], open, countsSizes: this.selection.name === 'report' };
  }
}

function resolveEntry(argument: string): { path: string; isFolder: boolean } {
  const path = resolveArgument(argument);
  const stats = REAL_DISK.stat(path);
  if (!stats) throw new UsageError(`${argument}: no such file or folder.`);
  if (!stats.isFile() && !stats.isDirectory())
    throw new UsageError(`${argument} is not a regular file. Pipe its content to standard input and pass - instead.`);
  return { path, isFolder: stats.isDirectory() };
}
