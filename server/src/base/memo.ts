import { getOrCreate } from './collections';
import { SharedTask, type Task } from './task';

/** What `Memo.update` passes to its function besides the inputs. */
export interface Earlier<V> {
  readonly memo: Memo;
  /** The last result in this slot, whatever its inputs were. */
  readonly previous: V | undefined;
}

interface Entry {
  inputs: object;
  readonly value: unknown;
}

interface SlotRun<V> {
  readonly task: SharedTask<V>;
  /** Shared by all runs in one slot, since an older run may be the first to end. */
  readonly latest: { value: V | undefined };
}

/**
 * Caches derived results from one version of the workspace to the next.
 *
 * A result is reused if the same function is given the same inputs, which are compared by identity, and arrays item by
 * item. The function must be declared at module level, so that it can read nothing but those inputs. Each result is
 * stored under a slot, which is any object, and is garbage collected with that object.
 */
export class Memo {
  private readonly entries = new Map<unknown, WeakMap<object, Entry>>();
  private readonly slots = new WeakMap<object, Map<string, object>>();

  constructor(private readonly parent?: Memo) {}

  /** Returns a memo that reuses the results of this memo, but stores new results separately. */
  fork(): Memo {
    return new Memo(this);
  }

  /** Returns the slot for a key. The slot lasts as long as `owner`. */
  slot(owner: object, key: string): object {
    const existing = this.slots.get(owner)?.get(key) ?? this.parent?.slots.get(owner)?.get(key);
    if (existing) return existing;
    const slot = {};
    getOrCreate(this.slots, owner, () => new Map<string, object>()).set(key, slot);
    return slot;
  }

  /** Returns `derive(inputs)`, or the slot's last result if that came from the same inputs. */
  get<I extends object, V>(slot: object, derive: (inputs: I, memo: Memo) => V, inputs: I): V {
    const entry = this.find(slot, derive, inputs);
    return entry ? (entry.value as V) : this.keep(slot, derive, inputs, derive(inputs, this));
  }

  /** Returns `derive(value)`, which is computed once for as long as the immutable `value` lives. */
  once<K extends object, V>(derive: (value: K) => V, value: K): V {
    const entry = this.entries.get(derive)?.get(value) ?? this.parent?.entries.get(derive)?.get(value);
    return entry ? (entry.value as V) : this.keep(value, derive, value, derive(value));
  }

  /** Like `get`, for a result that is slow to compute from scratch but quick to compute from the previous result. */
  update<I extends object, V>(slot: object, derive: (inputs: I, earlier: Earlier<V>) => Task<V>, inputs: I): Task<V> {
    const entry = this.find(slot, derive, inputs);
    if (entry) return (entry.value as SlotRun<V>).task.result();
    const [localLatest, parentLatest] = [this, this.parent].map(
      (memo) => (memo?.entries.get(derive)?.get(slot)?.value as SlotRun<V> | undefined)?.latest,
    );
    // A fork starts from its parent's last result, but never overwrites it.
    const latest = localLatest ?? { value: parentLatest?.value };
    const task = new SharedTask(recordResult(latest, derive(inputs, { memo: this, previous: latest.value })));
    return this.keep(slot, derive, inputs, { task, latest }).task.result();
  }

  private find(slot: object, derive: unknown, inputs: object): Entry | undefined {
    const entry = this.entries.get(derive)?.get(slot);
    // Keep the caller's arrays, so that the next comparison succeeds by identity.
    if (entry && areSameInputs(entry.inputs, inputs)) return Object.assign(entry, { inputs });
    const inherited = this.parent?.entries.get(derive)?.get(slot);
    return inherited && areSameInputs(inherited.inputs, inputs) ? inherited : undefined;
  }

  private keep<V>(slot: object, derive: unknown, inputs: object, value: V): V {
    getOrCreate(this.entries, derive, () => new WeakMap<object, Entry>()).set(slot, { inputs, value });
    return value;
  }
}

export function areSameInputs<I extends object>(left: I, right: I): boolean {
  for (const name in right) if (left[name] !== right[name] && !haveSameItems(left[name], right[name])) return false;
  return true;
}

function haveSameItems(left: unknown, right: unknown): boolean {
  if (!Array.isArray(left) || !Array.isArray(right)) return false;
  return left.length === right.length && left.every((item, index) => item === right[index]);
}

function* recordResult<V>(latest: { value: V | undefined }, task: Task<V>): Task<V> {
  return (latest.value = yield* task);
}
