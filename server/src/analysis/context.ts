import { getOrCreate } from '../base/collections';
import type { Memo } from '../base/memo';
import { SharedTask, type OnFailure, type Task } from '../base/task';
import { Capacity } from '../capacity/capacity';
import type { Rule } from '../rules/rule';
import type { Workspace } from './workspace/workspace';

/** What outlasts any one version of the workspace. */
export interface Services {
  readonly rules: readonly Rule[];
  readonly memo: Memo;
  readonly onFailure: OnFailure;
}

/** One version of the workspace, with the means to answer questions about it. */
export class AnalysisContext {
  readonly capacity: Capacity;
  private readonly answers = new Map<unknown, Map<unknown, unknown>>();

  constructor(
    readonly workspace: Workspace,
    readonly services: Services,
  ) {
    this.capacity = new Capacity(workspace.objects, services.memo);
  }

  /** Answers a question once for this version, however many ask. */
  once<K, V>(answer: (context: AnalysisContext, key: K) => V, key: K): V {
    return this.remembered(answer, key, () => answer(this, key));
  }

  /** The same, for an answer that may pause. */
  onceInSteps<K, V>(answer: (context: AnalysisContext, key: K) => Task<V>, key: K): Task<V> {
    return this.remembered(answer, key, () => new SharedTask(answer(this, key))).result();
  }

  /** The same workspace, for trying things out. What is worked out from here on is kept in a fork of the memo. */
  fork(): AnalysisContext {
    return new AnalysisContext(this.workspace, { ...this.services, memo: this.services.memo.fork() });
  }

  private remembered<V>(question: unknown, key: unknown, answer: () => V): V {
    const byKey = getOrCreate(this.answers, question, () => new Map<unknown, unknown>());
    return getOrCreate(byKey, key, answer) as V;
  }
}
