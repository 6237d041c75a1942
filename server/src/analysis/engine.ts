import { Memo } from '../base/memo';
import { SharedTask, type OnFailure, type Task } from '../base/task';
import { isSameJob, type RenderJob, type RenderResult } from '../render/job';
import { RULES } from '../rules/registry';
import type { Rule } from '../rules/rule';
import { Analysis } from './analysis';
import { AnalysisContext, type Services } from './context';
import { applyChange, isUnsaved, NO_INPUTS, type InputChange } from './inputs';
import { ProjectIndex } from './workspace/project-index';
import { updateWorkspace } from './workspace/update';
import { EMPTY_WORKSPACE, type Workspace } from './workspace/workspace';

/** Takes changes from the server, the CLI or a test, and returns immutable analyses. The engine does no I/O. */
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

  /** Returns an engine with this one's results and no open documents. The caller applies the commit's files. */
  *forkForBaseline(): Task<Engine> {
    const workspace = yield* this.getCurrentWorkspace();
    const { onFailure, rules, memo } = this.services;
    const fork = new Engine(onFailure, rules, memo.fork());
    [fork.workspace, fork.inputs] = [workspace, workspace.inputs];
    fork.apply({ isBaseline: true, buffers: workspace.inputs.buffers.keys().map((path) => [path, undefined]) });
    return fork;
  }

  /** Returns the result of an equal job, if the engine has one. */
  findResult(job: RenderJob): RenderResult | undefined {
    const result = this.inputs.renders.get(job.id);
    return result && isSameJob(result.job, job) ? { job, outcome: result.outcome } : undefined;
  }

  /** Records a change, which the next analysis will include. */
  apply(change: InputChange): void {
    this.inputs = applyChange(this.inputs, change);
  }

  /** Drops the result of every render. Returns whether there were any. */
  forgetRenders(): boolean {
    const results = this.inputs.renders.values();
    if (results.length > 0) this.apply({ renders: results.map(({ job }) => [job.id, undefined]) });
    return results.length > 0;
  }

  /** Like `apply`, but parses the change first. Until then, questions are answered from the current workspace. */
  *load(change: InputChange): Task {
    for (let draft: Workspace | undefined; ;) {
      const current = yield* this.getCurrentWorkspace();
      draft = yield* updateWorkspace(draft ?? current, applyChange(current.inputs, change), this.services, current);
      // If other changes arrived meanwhile, the draft is updated again to include them.
      if (this.workspace !== current || this.inputs !== current.inputs || this.updating) continue;
      this.inputs = draft.inputs;
      this.publish(draft);
      return;
    }
  }

  isUnsaved(path: string): boolean {
    return isUnsaved(this.inputs, path);
  }

  /** Returns the analysis of everything that has been applied. */
  *analysis(): Task<Analysis> {
    const workspace = yield* this.getCurrentWorkspace();
    return (this.latest ??= new Analysis(new AnalysisContext(workspace, this.services)));
  }

  private *getCurrentWorkspace(): Task<Workspace> {
    while (this.updating ?? this.workspace.inputs !== this.inputs)
      yield* (this.updating ??= new SharedTask(this.update())).result();
    return this.workspace;
  }

  private *update(): Task {
    try {
      this.publish(yield* updateWorkspace(this.workspace, this.inputs, this.services));
    } finally {
      this.updating = undefined;
    }
  }

  private publish(workspace: Workspace): void {
    if (workspace !== this.workspace) [this.workspace, this.latest] = [workspace, undefined];
  }
}
