import { relative } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import type { Analysis } from '../analysis/analysis';
import type { ChangeOptions } from '../analysis/change-model';
import { Engine } from '../analysis/engine';
import type { Diagnostic, NotCounted } from '../analysis/results';
import { getOrCreate } from '../base/collections';
import { folderOf, isBelowAny, isInside, toEnginePath, toSystemPath } from '../base/paths';
import { finish, type OnFailure, type Task } from '../base/task';
import { isConfigFile, type Preferences } from '../config/config';
import { Baseline } from '../host/baseline';
import {
  filesBelow,
  isIndexable,
  projectRootAbove,
  REAL_DISK,
  resolveArgument,
  settingsAbove,
} from '../host/files/disk';
import { PastDisk } from '../host/git/past-disk';
import type { TreeChanges } from '../host/git/tree-changes';
import { Indexer } from '../host/indexing/indexer';
import { paced } from '../host/pace';
import { DEFAULT_TIMEOUT_SECONDS } from '../host/rendering/render';
import { RenderQueue, type RenderListener } from '../host/rendering/render-queue';
import { today } from '../host/today';
import type { RenderId } from '../kubernetes/objects/origin';
import type { RenderJob } from '../render/job';
import { invalidConfig } from '../rules/engine-rules';
import { UsageError, type Selection } from './arguments';
import { clearProgress, complain, showProgress } from './terminal';

export const STDIN_NAME = '<stdin>';

export interface Past extends ChangeOptions {
  readonly analysis: Analysis;
}

/** One run of the command: the files asked about, and all around them that the editor would see. */
export class Session {
  /** Something was not checked, or checked wrongly. */
  hasFailed = false;
  private readonly onFailure: OnFailure = (where, error) => {
    this.fail(`internal error. ${where}: ${error instanceof Error ? error.message : String(error)}`);
  };
  private readonly engine = new Engine(this.onFailure);
  readonly cwd = resolveArgument('.');
  /** In order. */
  files: string[] = [];
  folders: string[] = [];
  /** The workspace folders. */
  roots: string[] = [];
  private readonly indexer = new Indexer(this.engine);
  /** What the deployers named when their files were last read. */
  private followed: unknown;

  private readonly namedRenders = new WeakMap<Analysis, ReadonlySet<RenderId>>();

  private constructor(private readonly selection: Selection) {}

  static async open(selection: Selection, preferences: Preferences = {}): Promise<Session> {
    const session = new Session(selection);
    session.engine.apply({ preferences, rendering: selection.render ? 'on' : 'off', today: today() });
    await session.index();
    session.requireValidConfigs();
    await session.render();
    return session;
  }

  get analysis(): Analysis {
    return finish(this.engine.analysis());
  }

  /**
   * A link is spared what is reported under another of these paths. A file that was not named, such as the base of a
   * named overlay, has only the findings of the renders that the named files lead to.
   */
  diagnosticsOf(path: string, among?: ReadonlySet<string>): readonly Diagnostic[] {
    const { analysis } = this;
    const all = finish(analysis.diagnostics(path, (other) => among?.has(other) === true));
    if (among?.has(path) !== false || all.length === 0) return all;
    const named = getOrCreate(
      this.namedRenders,
      analysis,
      () => new Set(this.files.flatMap((file) => analysis.rendersOf(file)).map(({ id }) => id)),
    );
    return all.filter(({ renders = [] }) => renders.length === 0 || renders.some((id) => named.has(id)));
  }

  readonly nameOf = (path: string): string =>
    path === `${this.cwd}/${STDIN_NAME}` ? STDIN_NAME : toEnginePath(relative(toSystemPath(this.cwd), path));

  notCounted(): NotCounted[] {
    return this.analysis.notCounted(this.files);
  }

  /**
   * The same files as they were before some changes, rendered. `paths` are those to compare: these, any `more`, and
   * those that have changed, since what was in them may have moved here.
   */
  async past(changes: readonly TreeChanges[], more: readonly string[] = []): Promise<Past> {
    const disk = await PastDisk.before(changes);
    const baseline = await paced(Baseline.of(this.engine, this.indexer, disk));
    const present = new Set(this.analysis.paths());
    const gone = (await baseline.analysis()).paths().filter((path) => !present.has(path));
    const files = [...this.files, ...gone];
    if (this.selection.render) await baseline.render((analysis) => this.findDueRenders(analysis), this.listener());
    clearProgress();
    return {
      analysis: await baseline.analysis(),
      paths: [...new Set([...files, ...more, ...[...disk.changed].filter((path) => present.has(path))])].sort(),
      changed: disk.changed,
      unreadable: disk.unreadable,
    };
  }

  fail(message: string): void {
    this.hasFailed = true;
    complain(message);
  }

  async reload(paths: readonly string[]): Promise<void> {
    finish(this.indexer.update(new Map(paths.map((path) => [path, 'written']))));
    await this.render();
  }

  private async index(): Promise<void> {
    const named = this.selection.paths.filter((path) => path !== '-').map(entryOf);
    const hasStdin = this.selection.paths.includes('-');
    this.folders = named.filter(({ isFolder }) => isFolder).map(({ path }) => path);
    const files = named.filter(({ isFolder }) => !isFolder).map(({ path }) => path);
    const roots = [...new Set([...this.folders, ...files.map(folderOf)].map((folder) => this.rootOf(folder)))];
    this.roots = roots;
    this.engine.apply({ roots: hasStdin ? [...roots, this.rootOf(this.cwd)] : roots });
    await paced(
      this.indexer.scan(roots, (done, total) => {
        showProgress(() => `Reading ${done} of ${total} files`);
      }),
    );
    // What the user names is checked even where git ignores it.
    const unseen = this.folders.filter((folder) => !this.indexer.isInView(`${folder}/`) && !roots.includes(folder));
    const inUnseen = unseen.flatMap((folder) => finish(filesBelow(folder)).filter(isIndexable));
    finish(this.indexer.include([...files, ...inUnseen, ...(hasStdin ? finish(settingsAbove(this.cwd)) : [])]));
    const folders = new Set(this.folders);
    const inFolders = this.analysis.paths().filter((path) => isBelowAny(path, folders));
    if (hasStdin) {
      files.push(`${this.cwd}/${STDIN_NAME}`);
      this.engine.apply({ buffers: [[`${this.cwd}/${STDIN_NAME}`, { text: await readAll(process.stdin) }]] });
    }
    this.files = [...new Set([...files, ...inFolders])].sort();
    clearProgress();
  }

  private rootOf(folder: string): string {
    return projectRootAbove(folder) ?? (isInside(folder, this.cwd) ? this.cwd : folder);
  }

  private requireValidConfigs(): void {
    const { analysis } = this;
    const roots = new Set(this.files.map((path) => analysis.projectRootOf(path)));
    for (const path of analysis.paths().filter((one) => isConfigFile(one) && roots.has(folderOf(one)))) {
      const refusal = analysis.refusalOf(path);
      if (refusal) throw new UsageError(`${this.nameOf(path)} ${refusal}.`);
      const lines = this.diagnosticsOf(path)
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
    if (!this.selection.render) return;
    const furtherJobs = async (): Promise<RenderJob[]> => {
      // What was rendered may deploy files that are not read yet.
      const deployed = this.analysis.inputsOfDeployments();
      if (deployed !== this.followed) await paced(this.indexer.followNames());
      this.followed = deployed;
      return finish(this.findDueRenders(this.analysis, this.selection.traced));
    };
    const queue = new RenderQueue(this.engine, { ...this.listener(), furtherJobs });
    this.followed = this.analysis.inputsOfDeployments();
    queue.replace(await furtherJobs());
    await queue.whenIdle();
    clearProgress();
  }

  /** The same runs whichever files are named, so that the findings and the fixes in a file are the same too. */
  private findDueRenders(analysis: Analysis, open: readonly string[] = []): Task<RenderJob[]> {
    const paths = analysis.paths();
    const tracesFindings = this.selection.name === 'check' || this.selection.name === 'diff';
    return analysis.rendersDue(paths, { shown: tracesFindings ? paths : [], open });
  }

  private listener(): Omit<RenderListener, 'furtherJobs'> {
    return {
      timeoutSeconds: () => this.selection.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
      userFolderOf: () => this.cwd,
      onStart: ({ folder }, position, total) => {
        showProgress(() => `Rendering ${position} of ${total}: ${this.nameOf(folder)}`);
      },
      onFailure: this.onFailure,
    };
  }
}

function entryOf(argument: string): { path: string; isFolder: boolean } {
  const path = resolveArgument(argument);
  const stats = REAL_DISK.stat(path);
  if (!stats) throw new UsageError(`${argument}: no such file or folder.`);
  if (!stats.isFile() && !stats.isDirectory())
    throw new UsageError(`${argument} is not a regular file. Pipe it to - instead.`);
  return { path, isFolder: stats.isDirectory() };
}
