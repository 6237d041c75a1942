import { Memo } from '../base/memo';
import { SharedTask, type OnFailure, type Task } from '../base/task';
import { isSameJob, type RenderJob, type RenderResult } from '../render/job';
import { RULES } from '../rules/registry';
import type { Rule } from '../rules/rule';
import { Analysis } from './analysis';
import { AnalysisContext, type Services } from './context';
import { isUnsaved, NO_INPUTS, withChange, type Change } from './inputs';
import { ProjectIndex } from './workspace/project-index';
import { updated } from './workspace/update';
import { EMPTY_WORKSPACE, type Workspace } from './workspace/workspace';

/**
 * The one engine behind the editor, the command and the tests. The host tells it of changes, and asks it for an
 * analysis, which never changes. It does no I/O.
 */
export class Engine {
  private inputs = NO_INPUTS;
  private workspace: Workspace;
  private updating: SharedTask<void> | undefined;
  private latest: Analysis | undefined;
  private readonly services: Services;

  constructor(
    onFailure: OnFailure,
    readonly rules: readonly Rule[] = RULES,
    memo = new Memo(),
  ) {
    this.services = { onFailure, rules, memo };
    this.workspace = { ...EMPTY_WORKSPACE, projects: new ProjectIndex(rules) };
  }

  /** An engine that shares all that this one has worked out, and has no open documents. It is to be told what differed at a commit. */
  *forkForPast(): Task<Engine> {
    const workspace = yield* this.upToDate();
    const { onFailure, rules, memo } = this.services;
    const fork = new Engine(onFailure, rules, memo.fork());
    [fork.workspace, fork.inputs] = [workspace, workspace.inputs];
    fork.apply({ isPast: true, buffers: workspace.inputs.buffers.keys().map((path) => [path, undefined]) });
    return fork;
  }

  /** Of a run from the same files. */
  findResult(job: RenderJob): RenderResult | undefined {
    const result = this.inputs.renders.get(job.id);
    return result && isSameJob(result.job, job) ? { job, outcome: result.outcome } : undefined;
  }

  /** Takes effect at once: the next analysis has it. */
  apply(change: Change): void {
    this.inputs = withChange(this.inputs, change);
  }

  /** Drops the result of every run. Returns whether there were any. */
  forgetRenders(): boolean {
    const results = this.inputs.renders.values();
    if (results.length > 0) this.apply({ renders: results.map(({ job }) => [job.id, undefined]) });
    return results.length > 0;
  }

  /** Like `apply`, but parses the change first. Until then, questions are answered from the current workspace. */
  *load(change: Change): Task {
    for (let draft: Workspace | undefined; ;) {
      const live = yield* this.upToDate();
      draft = yield* updated(draft ?? live, withChange(live.inputs, change), this.services, live);
      // If anything came in meanwhile, the draft is brought up to date with that too.
      if (this.workspace !== live || this.inputs !== live.inputs || this.updating) continue;
      this.inputs = draft.inputs;
      this.publish(draft);
      return;
    }
  }

  isUnsaved(path: string): boolean {
    return isUnsaved(this.inputs, path);
  }

  /** The analysis of all that has been applied. */
  *analysis(): Task<Analysis> {
    const workspace = yield* this.upToDate();
    return (this.latest ??= new Analysis(new AnalysisContext(workspace, this.services)));
  }

  private *upToDate(): Task<Workspace> {
    while (this.updating ?? this.workspace.inputs !== this.inputs)
      yield* (this.updating ??= new SharedTask(this.update())).result();
    return this.workspace;
  }

  private *update(): Task {
    try {
      this.publish(yield* updated(this.workspace, this.inputs, this.services));
    } finally {
      this.updating = undefined;
    }
  }

  private publish(workspace: Workspace): void {
    if (workspace !== this.workspace) [this.workspace, this.latest] = [workspace, undefined];
  }
}
