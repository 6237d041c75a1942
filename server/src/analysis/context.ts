import { getOrCreate } from '../base/collections';
import type { Memo } from '../base/memo';
import { SharedTask, type OnFailure, type Task } from '../base/task';
import { Capacity } from '../capacity/capacity';
import type { Rule } from '../rules/rule';
import type { Workspace } from './workspace/workspace';

/** The objects that all versions of the workspace share. */
export interface Services {
  readonly rules: readonly Rule[];
  readonly memo: Memo;
  readonly onFailure: OnFailure;
}

/** One version of the workspace, with the services and the cached answers that belong to it. */
export class AnalysisContext {
  readonly capacity: Capacity;
  private readonly answers = new Map<unknown, Map<unknown, unknown>>();

  constructor(
    readonly workspace: Workspace,
    readonly services: Services,
  ) {
    this.capacity = new Capacity(workspace.objects, services.memo);
  }

  /** Returns `answer(this, key)`, which is computed only once for this version of the workspace. */
  once<K, V>(answer: (context: AnalysisContext, key: K) => V, key: K): V {
    return this.remember(answer, key, () => answer(this, key));
  }

  /** Like `once`, for an answer that is computed by a task. */
  onceInSteps<K, V>(answer: (context: AnalysisContext, key: K) => Task<V>, key: K): Task<V> {
    return this.remember(answer, key, () => new SharedTask(answer(this, key))).result();
  }

  /** Returns a context for validating fixes, whose results go to a fork of the memo and replace no live ones. */
  fork(): AnalysisContext {
    return new AnalysisContext(this.workspace, { ...this.services, memo: this.services.memo.fork() });
  }

  private remember<V>(question: unknown, key: unknown, answer: () => V): V {
    const byKey = getOrCreate(this.answers, question, () => new Map<unknown, unknown>());
    return getOrCreate(byKey, key, answer) as V;
  }
}
