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

interface Running<V> {
  readonly task: SharedTask<V>;
  /** Shared by all runs in one slot, since an older run may be the first to end. */
  readonly latest: { value: V | undefined };
}

/**
 * Keeps derived results from one workspace to the next, and decides which are still valid.
 *
 * A result is reused when the function that made it is given the same inputs: each the very same immutable value, or an
 * array of the same ones. The function must stand at the top of a module, so that it can read nothing but those inputs.
 * A result is kept in a slot, which is any object, and goes when that object does.
 */
export class Memo {
  private readonly entries = new Map<unknown, WeakMap<object, Entry>>();
  private readonly slots = new WeakMap<object, Map<string, object>>();

  constructor(private readonly parent?: Memo) {}

  /** A memo that reuses this one's results, and keeps its own to itself. */
  fork(): Memo {
    return new Memo(this);
  }

  /** One of many slots that last as long as their owner. */
  slot(owner: object, key: string): object {
    const known = this.slots.get(owner)?.get(key) ?? this.parent?.slots.get(owner)?.get(key);
    if (known) return known;
    const slot = {};
    getOrCreate(this.slots, owner, () => new Map<string, object>()).set(key, slot);
    return slot;
  }

  get<I extends object, V>(slot: object, derive: (inputs: I, memo: Memo) => V, inputs: I): V {
    const known = this.find(slot, derive, inputs);
    return known ? (known.value as V) : this.keep(slot, derive, inputs, derive(inputs, this));
  }

  /** Returns `derive(value)`, which is computed once for as long as the immutable `value` lives. */
  once<K extends object, V>(derive: (value: K) => V, value: K): V {
    const entry = this.entries.get(derive)?.get(value) ?? this.parent?.entries.get(derive)?.get(value);
    return entry ? (entry.value as V) : this.keep(value, derive, value, derive(value));
  }

  /** For a result that takes long to make from nothing, and is quickly made from the previous one. */
  update<I extends object, V>(slot: object, derive: (inputs: I, earlier: Earlier<V>) => Task<V>, inputs: I): Task<V> {
    const known = this.find(slot, derive, inputs);
    if (known) return (known.value as Running<V>).task.result();
    const [own, inherited] = [this, this.parent].map(
      (memo) => (memo?.entries.get(derive)?.get(slot)?.value as Running<V> | undefined)?.latest,
    );
    const latest = own ?? { value: inherited?.value };
    const task = new SharedTask(recordedIn(latest, derive(inputs, { memo: this, previous: latest.value })));
    return this.keep(slot, derive, inputs, { task, latest }).task.result();
  }

  private find(slot: object, derive: unknown, inputs: object): Entry | undefined {
    const own = this.entries.get(derive)?.get(slot);
    // Keep the caller's arrays, so that the next comparison succeeds by identity.
    if (own && areSameInputs(own.inputs, inputs)) return Object.assign(own, { inputs });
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

function* recordedIn<V>(latest: { value: V | undefined }, task: Task<V>): Task<V> {
  return (latest.value = yield* task);
}
